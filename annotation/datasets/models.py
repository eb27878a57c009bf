from pathlib import Path

from django.conf import settings
from django.db import models

from annotation.core.models import Project
from annotation.jobs.models import Job


class GroupSplit(models.Model):
    """A group keeps its split, so that test data never turns into training data."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="splits")
    group = models.CharField(max_length=100)
    split = models.CharField(max_length=5)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "group"], name="one_split")]


class Export(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    format = models.CharField(max_length=20)
    job = models.OneToOneField(Job, models.PROTECT, related_name="export")
    items = models.PositiveIntegerField(null=True)
    size = models.BigIntegerField(null=True)

    @property
    def suffix(self) -> str:
        return f".{self.format}" if self.format in ("csv", "jsonl") else ".zip"

    @property
    def path(self) -> Path:
        return Path(settings.HOME, "exports", f"{self.pk}{self.suffix}")
