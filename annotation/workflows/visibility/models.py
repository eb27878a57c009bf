import uuid
from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from annotation.accounts.models import User
from annotation.core import file_names
from annotation.core.models import Asset, Item, Project, Unit, between
from annotation.jobs.models import Job
from labeling.visibility import records
from labeling.visibility.groups import statute_miles
from labeling.visibility.records import OBSCURED, VISIBLE
from labeling.visibility.settings import METHODS
from labeling.visibility.sun import LIGHTS, light_at

CLASS_OF = {VISIBLE: "Visible", OBSCURED: "Obscured"}
STATE_OF = {name: state for state, name in CLASS_OF.items()}
CNN = "cnn"
PATCH_PIXELS = 256  # the side of what the paper's CNN sees round a landmark


class Station(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="stations")
    name = models.CharField(max_length=60)
    latitude = models.FloatField(null=True, blank=True, validators=between(-90, 90))
    longitude = models.FloatField(null=True, blank=True, validators=between(-180, 180))
    interval_minutes = models.PositiveSmallIntegerField(
        default=5, validators=between(1, 1440), help_text="From one rotation to the next."
    )
    name_pattern = models.CharField(
        max_length=100, blank=True, validators=[file_names.validate_pattern]
    )
    time_zone = models.CharField(
        max_length=64, default="UTC", validators=[file_names.validate_zone]
    )
    units = models.CharField(
        max_length=6, choices=[("metres", "Metres"), ("miles", "Statute miles")], default="metres"
    )
    method = models.CharField(
        max_length=10, choices=[(m, m) for m in (*METHODS, CNN)], default=METHODS[0]
    )
    thresholds = models.JSONField(default=dict, blank=True, help_text="Fitted ones, by method.")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_station")]

    @property
    def interval(self) -> timedelta:
        return timedelta(minutes=self.interval_minutes)

    def light(self, time: datetime) -> str | None:
        """None without a position. Then every landmark counts."""
        if self.latitude is None or self.longitude is None:
            return None
        return light_at(self.latitude, self.longitude, time)


class View(models.Model):
    """A direction in which the camera stops."""

    station = models.ForeignKey(Station, models.CASCADE, related_name="views")
    direction = models.CharField(max_length=20)
    azimuth = models.FloatField(validators=between(0, 360))
    # Of its first picture. Landmarks are in these pixels.
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["azimuth"]
        constraints = [models.UniqueConstraint(fields=["station", "direction"], name="one_view")]

    @property
    def removable(self) -> bool:
        return not Sighting.objects.filter(landmark__view=self).exists()


class Landmark(models.Model):
    """It never changes: a moved one is retired and replaced, so that old scans stay true."""

    view = models.ForeignKey(View, models.CASCADE, related_name="landmarks")
    name = models.TextField()
    distance = models.FloatField(help_text="In metres.")
    box = models.JSONField(null=True)
    use = models.CharField(max_length=5, default="both")
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["distance", "pk"]

    def plain(self, direction: str) -> records.Landmark:
        box = (self.box[0], self.box[1], self.box[2], self.box[3]) if self.box else None
        return records.Landmark(self.name, self.distance, box, direction, self.use)


class Reference(models.Model):
    """A clear picture of a view."""

    view = models.ForeignKey(View, models.CASCADE, related_name="references")
    asset = models.ForeignKey(Asset, models.PROTECT, related_name="+")
    light = models.CharField(max_length=8, blank=True, choices=[(light, light) for light in LIGHTS])

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["view", "asset"], name="one_reference")]


class Scan(models.Model):
    """One rotation. It is known by station and time, since a frozen camera repeats its files."""

    unit = models.OneToOneField(Unit, models.CASCADE, primary_key=True, related_name="scan")
    station = models.ForeignKey(Station, models.CASCADE, related_name="scans")
    time = models.DateTimeField()
    received = models.DateTimeField(default=timezone.now)
    sources = models.ManyToManyField(Asset, related_name="+", help_text="Copies of its XML.")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="scan")
    # What its labels and proposals came to when it was pre-labelled. This is no report.
    proposed_metar = models.CharField(max_length=20, blank=True)
    proposed_prevailing = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["station", "time"], name="one_scan")]

    @property
    def proposed(self) -> str:
        """In its station's units."""
        if self.station.units == "miles" and self.proposed_prevailing is not None:
            return statute_miles(self.proposed_prevailing)
        return self.proposed_metar


class ScanImage(models.Model):
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="images")
    view = models.ForeignKey(View, models.CASCADE, related_name="images")
    taken = models.DateTimeField()
    asset = models.ForeignKey(Asset, models.PROTECT, null=True, related_name="+")
    awaited = models.TextField(blank=True, db_index=True, help_text="A file that its XML named.")
    late = models.BooleanField(default=False)
    repeats = models.JSONField(default=list, help_text="Hashes of other pictures sent for it.")
    stated_fault = models.CharField(max_length=20, blank=True, help_text="Its quality, by its XML.")
    unusable = models.BooleanField(default=False, help_text="An observer struck it out.")
    # From pre-labelling.
    sighted = models.BooleanField(default=False)
    outdated = models.BooleanField(default=False, help_text="Its view has been set up anew.")
    quality = models.CharField(max_length=20, default="good")
    note = models.TextField(blank=True, help_text="Why it has no proposals.")
    shift = models.JSONField(default=list)
    clarity = models.FloatField(null=True)
    reference = models.ForeignKey(Asset, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "view"], name="one_picture_a_view")]
        indexes = [models.Index(fields=["view", "taken"])]


class Sighting(models.Model):
    """One landmark in one scan, with what a rule made of it. A model's proposal is a Prediction."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="sighting")
    image = models.ForeignKey(ScanImage, models.CASCADE, related_name="sightings")
    landmark = models.ForeignKey(Landmark, models.PROTECT, related_name="sightings")
    method = models.CharField(max_length=10, blank=True)
    score = models.FloatField(null=True)
    proposed = models.CharField(max_length=8, blank=True)
    doubtful = models.BooleanField(default=False)


class Report(models.Model):
    """What a person published. An amendment is a further version, and none is ever changed."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="reports")
    version = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    published = models.DateTimeField(default=timezone.now)
    metar = models.CharField(max_length=20)
    prevailing = models.PositiveIntegerField(null=True)
    statute_miles = models.CharField(max_length=12)
    reason = models.TextField(blank=True, help_text="Given only with an override.")
    computed = models.JSONField(help_text="What the rules made of the landmarks.")

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint(fields=["scan", "version"], name="one_version")]

    @property
    def shown(self) -> str:
        """In its station's units."""
        return self.statute_miles if self.scan.station.units == "miles" else self.metar
