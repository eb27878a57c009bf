import os
from pathlib import Path

from django.db import models
from django.utils import timezone

from annotation.core.assets import as_text
from annotation.core.models import Project
from annotation.jobs.models import Job


class Folder(models.Model):
    """A folder that workers watch for one camera or station."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="folders")
    path = models.CharField(max_length=2000, help_text="On the server, under a watch root.")
    feed = models.CharField(max_length=100, blank=True, help_text="Its camera or station.")
    # Queued again for each look. Only one process can hold it, so none takes another's file.
    job = models.OneToOneField(Job, models.PROTECT, related_name="folder")
    due = models.DateTimeField(default=timezone.now)
    thorough_due = models.DateTimeField(default=timezone.now)
    looked = models.DateTimeField(null=True)
    problem = models.TextField(blank=True, help_text="Why the last look saw nothing.")
    added = models.BigIntegerField(default=0)
    duplicate = models.BigIntegerField(default=0)
    ignored = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_folder")]

    @property
    def trouble(self) -> str:
        """A look that fails is soon queued again, and its job keeps the cause until one ends."""
        return f"The last look failed: {self.job.error}" if self.job.error else self.problem


class Directory(models.Model):
    """The watched folder itself, or one inside it."""

    folder = models.ForeignKey(Folder, models.CASCADE, related_name="directories")
    location = models.BinaryField()  # bytes, since a path need not be valid text
    modified_ns = models.BigIntegerField(null=True, help_text="Until it changes, no file is new.")


class Entry(models.Model):
    """A file as it was last seen. While its size and time stay the same, it is not read again."""

    class State(models.TextChoices):
        SETTLING = "settling"
        TAKEN = "taken"
        REFUSED = "refused"

    folder = models.ForeignKey(Folder, models.CASCADE, related_name="entries", db_index=False)
    directory = models.ForeignKey(Directory, models.CASCADE, related_name="entries")
    name = models.BinaryField()
    size = models.BigIntegerField()
    modified_ns = models.BigIntegerField()
    noticed = models.DateTimeField(default=timezone.now, help_text="At this size and time.")
    state = models.CharField(max_length=10, choices=State, default=State.SETTLING)
    tries = models.PositiveSmallIntegerField(default=0, help_text="Readings that never ended.")
    error = models.TextField(blank=True)
    # The work on it, which may yet refuse it.
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["folder", "state", "id"])]

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(bytes(self.directory.location)), os.fsdecode(bytes(self.name)))

    @property
    def file(self) -> str:
        return as_text(self.path)

    @property
    def cause(self) -> str:
        return self.error or (self.job.error if self.job else "")


class Search(models.Model):
    """A search of one folder for a project's originals that are no longer where they were."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="searches")
    path = models.CharField(max_length=2000, help_text="On the server, under a watch root.")
    job = models.OneToOneField(Job, models.PROTECT, related_name="search")
    missing = models.BigIntegerField(null=True, help_text="Originals that were missing.")
    found = models.BigIntegerField(null=True, help_text="Of them, those found in this folder.")
