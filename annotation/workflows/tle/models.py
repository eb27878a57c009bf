from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.core.models import Asset, Item, Project
from annotation.jobs.models import Job


class TleImage(models.Model):
    """Its boxes are part of its item's decision, so that undo and the log cover them too."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="image")
    asset = models.OneToOneField(Asset, models.PROTECT, related_name="image")
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # Empty unless any reader would show the file as Skysift does: upright, and 8 bits deep.
    plain_suffix = models.CharField(max_length=4, blank=True)
    station = models.CharField(max_length=100, blank=True)
    time = models.DateTimeField(null=True)


class Upload(models.Model):
    """Files sent one by one and then imported together, since tables and XML go with images."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    created = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="upload")
    counts = models.JSONField(default=dict, help_text="Files by outcome.")
    remarks = models.JSONField(default=list, help_text="The first refusals and warnings.")

    @property
    def folder(self) -> Path:
        return Path(settings.HOME, "scratch", f"upload-{self.pk}")
