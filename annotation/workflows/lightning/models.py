import hashlib
from dataclasses import astuple
from datetime import datetime, timedelta
from pathlib import Path

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotation.core import file_names
from annotation.core.models import Asset, Item, Project
from annotation.jobs.models import Job
from labeling.lightning.settings import DEFAULT_THRESHOLDS, METHODS, Options, Thresholds


class Camera(models.Model):
    DEFAULT = "default"

    project = models.ForeignKey(Project, models.CASCADE, related_name="cameras")
    name = models.CharField(max_length=100)
    name_pattern = models.CharField(
        max_length=100, blank=True, validators=[file_names.validate_pattern]
    )
    time_zone = models.CharField(
        max_length=64, default="UTC", validators=[file_names.validate_zone]
    )
    method = models.CharField(max_length=10, choices=[(m, m) for m in METHODS], default=METHODS[0])
    mask = models.JSONField(default=list, blank=True, help_text="Polygons to ignore.")
    merge_to_fps = models.FloatField(null=True, blank=True, validators=[MinValueValidator(1)])
    # By method, since each scores on its own scale. A method that is absent has its defaults.
    tuned = models.JSONField(default=dict, blank=True)
    audit_percent = models.FloatField(
        default=2,
        validators=[MinValueValidator(0), MaxValueValidator(100)],
        help_text="The chance that a near miss is shown to a person anyway.",
    )

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_camera")]

    def __str__(self) -> str:
        return self.name

    @property
    def options(self) -> Options:
        mask = tuple(tuple((x, y) for x, y in polygon) for polygon in self.mask)
        return Options(self.method, mask, self.merge_to_fps)

    @property
    def options_digest(self) -> str:
        return hashlib.sha256(repr(astuple(self.options)).encode()).hexdigest()[:16]

    @property
    def thresholds(self) -> Thresholds:
        return self.thresholds_for(self.method)

    def thresholds_for(self, method: str) -> Thresholds:
        tuned = self.tuned.get(method)
        return Thresholds(**tuned) if tuned else DEFAULT_THRESHOLDS[method]

    def start_in(self, name: str) -> datetime | None:
        return file_names.time_in(name, self.name_pattern, self.time_zone)


class Video(models.Model):
    class Verdict(models.TextChoices):
        STATIC = "static"
        QUIET = "quiet"
        REVIEW = "review"

    project = models.ForeignKey(Project, models.CASCADE, related_name="videos")
    asset = models.OneToOneField(Asset, models.PROTECT, related_name="video")
    camera = models.ForeignKey(Camera, models.PROTECT, related_name="videos")
    job = models.OneToOneField(Job, models.PROTECT, related_name="video")
    named_start = models.DateTimeField(null=True, help_text="From the file's name.")
    imported_labels = models.JSONField(default=dict, help_text="Label ids by frame number.")

    # The rest is empty until the video has been screened.
    tagged_start = models.DateTimeField(null=True, help_text="From the file's metadata.")
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    pulses = models.PositiveIntegerField(default=0)
    frames = models.PositiveIntegerField(default=0)
    fps = models.FloatField(default=0)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    warnings = models.JSONField(default=list)
    method = models.CharField(max_length=10, blank=True)
    measured_with = models.CharField(max_length=16, blank=True, help_text="A digest of options.")
    audit_percent = models.FloatField(default=0)
    # Copied from the measures file, so that tuning need not open one per video.
    fq1 = models.FloatField(default=0)
    fq2 = models.FloatField(default=0)
    candidates = models.JSONField(default=list, help_text="[first, last, score] of each.")

    class Meta:
        indexes = [models.Index(fields=["project", "verdict", "pulses"])]

    @property
    def started(self) -> datetime | None:
        return self.named_start or self.tagged_start

    def time_of(self, seconds: float) -> datetime | None:
        return self.started and self.started + timedelta(seconds=seconds)

    def date_items(self) -> None:
        """Carry a change of its start to its items."""
        for item, seconds in self.samples.values_list("item", "seconds"):
            Item.objects.filter(pk=item).update(taken=self.time_of(seconds))

    @property
    def measures_path(self) -> Path:
        return self.asset.derived / f"measures-{self.measured_with}.npz"

    @property
    def pictures(self) -> str:
        """The address under which its pictures lie. It holds the hash, so they cache for good."""
        return f"{self.project.api}pictures/{self.asset.sha256}/"


class Sample(models.Model):
    """One frame of a video, with its two neighbours."""

    class Kind(models.TextChoices):
        PULSE = "pulse"
        BACKGROUND = "background"  # drawn far from any pulse, and labelled None by rule
        AUDIT = "audit"  # passed over by screening, and drawn at random for a person to check
        ADDED = "added"  # a flash that a person found
        IMPORTED = "imported"  # a frame that a labels table named

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="sample")
    video = models.ForeignKey(Video, models.CASCADE, related_name="samples")
    kind = models.CharField(max_length=10, choices=Kind, db_index=True)
    frame = models.PositiveIntegerField()
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    seconds = models.FloatField(help_text="From the video's first frame.")
    score = models.FloatField(null=True)
    box = models.JSONField(null=True)
    found = models.BooleanField(default=False, help_text="Screening, as now set, has a pulse here.")
    chance = models.FloatField(null=True, help_text="An audit sample's chance of being drawn.")
    trace = models.JSONField(help_text="Brightness around the pulse, ready to plot.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["video", "frame"], name="one_sample")]


class StoredFunnel(models.Model):
    """A large project's funnel, which takes too long to count while a page waits."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    figures = models.JSONField()
    counted = models.DateTimeField()
    due = models.DateTimeField(help_text="When it is worth counting again.")


def time_at(started: datetime | None, seconds: float) -> str | None:
    return (
        (started + timedelta(seconds=seconds)).isoformat("T", "milliseconds") if started else None
    )
