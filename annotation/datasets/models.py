from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.core.models import Project
from annotation.jobs.models import Job


class GroupSplit(models.Model):
    """A group keeps its split, so that test data never turns into training data."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="splits")
    group = models.CharField(max_length=100)
    split = models.CharField(max_length=5)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "group"], name="one_split")]


class Dataset(models.Model):
    """A named version. Its rows are in its manifest, and never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=100)
    filter = models.JSONField(default=dict, blank=True)
    balance = models.CharField(max_length=20, blank=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, models.PROTECT, related_name="dataset")
    # Frozen with the rows.
    items = models.PositiveIntegerField(null=True, blank=True, help_text="None until it is frozen.")
    checksum = models.CharField(max_length=64, blank=True, help_text="Of its JSON Lines export.")
    facts = models.JSONField(default=dict, blank=True)
    # The rest of its card needs the pictures, so it comes later and no export holds it.
    survey_job = models.OneToOneField(
        Job, models.PROTECT, null=True, blank=True, related_name="surveyed"
    )
    survey = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_dataset")]

    @property
    def frozen(self) -> bool:
        return self.items is not None

    @cached_property
    def folder(self) -> Path:
        return Path(settings.HOME, "datasets", str(self.pk))


class Export(models.Model):
    """Of a version, or else of the labelled items that pass a filter when its job runs."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="exports")
    filter = models.JSONField(default=dict)
    format = models.CharField(max_length=20)
    job = models.OneToOneField(Job, models.PROTECT, related_name="export")
    items = models.PositiveIntegerField(null=True)
    left_out = models.PositiveIntegerField(default=0, help_text="Items that it cannot hold.")
    size = models.BigIntegerField(null=True)

    @property
    def suffix(self) -> str:
        return f".{self.format}" if self.format in ("csv", "jsonl") else ".zip"

    @property
    def path(self) -> Path:
        return Path(settings.HOME, "exports", f"{self.pk}{self.suffix}")
