"""What every workflow shares. A machine proposes, a person confirms, and both are kept apart."""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import get_script_prefix
from django.utils import timezone

from annotation.accounts.models import User
from annotation.jobs.models import Job

Box = Sequence[int]  # x, y, width and height, in pixels of the picture as displayed


class Role(models.TextChoices):
    ADMIN = "admin"
    REVIEWER = "reviewer"
    ANNOTATOR = "annotator"
    OBSERVER = "observer"


class Source(models.TextChoices):
    PERSON = "person"
    RULE = "rule"
    MODEL = "model"
    IMPORT = "import"


TRUSTED = (Source.PERSON, Source.IMPORT)  # some person stands behind these


class State(models.TextChoices):
    WAITING = "waiting"
    LABELLED = "labelled"
    FLAGGED = "flagged"
    # The machine no longer proposes it. The row stays, since someone may have it on screen.
    WITHDRAWN = "withdrawn"


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    workflow = models.CharField(max_length=30)
    simulated = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    guidelines = models.TextField(blank=True, max_length=20_000)
    overlap_people = models.PositiveSmallIntegerField(
        default=2, validators=between(2, 10), help_text="How many label an item in the overlap."
    )
    overlap_percent = models.PositiveSmallIntegerField(
        default=0, validators=between(0, 100), help_text="The share of items in the overlap."
    )
    gold_percent = models.PositiveSmallIntegerField(
        default=5, validators=between(0, 50), help_text="Gold's share of a person's queue."
    )

    @property
    def api(self) -> str:
        """Its address in the API."""
        return f"{get_script_prefix()}api/v1/projects/{self.slug}/"

    def lock(self) -> None:
        """Make others who lock it wait until this transaction ends."""
        Project.objects.select_for_update(no_key=True).get(pk=self.pk)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role")]


class Label(models.Model):
    """A class. Its number never changes and is never reused, so exports stay comparable."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    number = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=50)
    description = models.CharField(max_length=300, blank=True)
    background = models.BooleanField(default=False, help_text="It means that there is no event.")
    retired = models.BooleanField(default=False, help_text="No longer offered, nor learned.")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_label_a_number"),
            models.UniqueConstraint(fields=["project", "name"], name="one_label_a_name"),
        ]


class Asset(models.Model):
    """An original file, known by its content. Skysift only ever reads it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="assets")
    sha256 = models.CharField(max_length=64)
    file = models.TextField(help_text="As the user knows it: its path, or an upload's name.")
    # Bytes, since a path need not be valid text. An upload's is relative to the home.
    location = models.BinaryField()
    size = models.BigIntegerField()
    modified_ns = models.BigIntegerField()
    zeros = models.BigIntegerField(
        default=0, help_text="Bytes at its end, if it was hashed in place."
    )
    added = models.DateTimeField(default=timezone.now)
    simulated = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_asset")]
        indexes = [models.Index(fields=["project", "file"])]

    @property
    def path(self) -> Path:
        return Path(settings.HOME, os.fsdecode(bytes(self.location)))

    @property
    def name(self) -> str:
        return Path(self.file).name

    @property
    def derived(self) -> Path:
        return Path(derived_folder(self.project_id, self.sha256))


def derived_folder(project_id: int, sha256: str) -> str:
    """Where what is made from an asset lies."""
    return f"{settings.HOME}/derived/{project_id}/{sha256[:2]}/{sha256}"


class Unit(models.Model):
    """What one person takes at once."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="units")
    open = models.BooleanField(default=False, help_text="It has an item that waits for a label.")
    priority = models.FloatField(default=0, help_text="Higher goes first.")

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "-priority", "id"], condition=models.Q(open=True), name="queue"
            )
        ]


def _index_if_set(field: str, *then: str) -> models.Index:
    is_set = models.Q((f"{field}__isnull", False))
    return models.Index(fields=["project", field, *then], condition=is_set, name=f"items_{field}")


class Item(models.Model):
    """What gets one label. `decisions.add_items` makes it, and `decisions.decide` changes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="items")
    unit = models.ForeignKey(Unit, models.CASCADE, related_name="items")
    asset = models.ForeignKey(Asset, models.PROTECT, related_name="items")
    group = models.CharField(max_length=100, help_text="Items of one group share a split.")
    # Copied here by its workflow, so that one filter serves all workflows without a join.
    camera = models.CharField(max_length=100, blank=True, help_text="Or its station.")
    taken = models.DateTimeField(null=True)
    # The decision in force.
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    label = models.ForeignKey(
        Label, models.PROTECT, null=True, related_name="items", db_index=False
    )
    boxes = models.JSONField(default=list)
    source = models.CharField(max_length=10, choices=Source, blank=True)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    # Its prediction, unless that is hidden. `proposals` keeps these.
    proposed = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    confidence = models.FloatField(null=True)

    class Meta:
        # One for each filter, so that a rare value is found without reading the whole project.
        indexes = [
            *(models.Index(fields=["project", one, "id"]) for one in ("state", "source", "camera")),
            *(_index_if_set(one, "id") for one in ("label", "by", "proposed")),
            _index_if_set("taken", "state", "camera"),
            _index_if_set("confidence", "state"),
        ]


class Tally(models.Model):
    """A change in how many items are alike. Writers only append, so none waits for another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tallies")
    state = models.CharField(max_length=10, choices=State)
    label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    source = models.CharField(max_length=10, choices=Source, blank=True)
    change = models.BigIntegerField()


class Action(models.Model):
    """One key press. The client makes its id, so an action sent twice is saved once."""

    class Kind(models.TextChoices):
        LABEL = "label"
        CONFIRM = "confirm"
        FLAG = "flag"
        SKIP = "skip"
        UNDO = "undo"
        REVERT = "revert"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="actions", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="actions", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    items = models.PositiveIntegerField(default=0, help_text="How many it decided.")
    disputes = models.PositiveIntegerField(default=0, help_text="Of them, sent to a reviewer.")
    undone_by = models.ForeignKey("self", models.CASCADE, null=True, related_name="undid")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["project", "user", "created"])]


class Decision(models.Model):
    """An item's new state. Append-only, and written by `decisions.decide` alone."""

    class Kind(models.TextChoices):
        PLAIN = ""
        VERDICT = "verdict"  # it overrules all before it
        BLIND = "blind"  # a second opinion
        GOLD = "gold"  # an answer that only tests its giver
        DERIVED = "derived"  # what the others come to, after a disagreement or an undo

    item = models.ForeignKey(Item, models.CASCADE, related_name="decisions")
    action = models.ForeignKey(Action, models.CASCADE, null=True, related_name="decisions")
    state = models.CharField(max_length=10, choices=State)
    label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    boxes = models.JSONField(default=list)
    source = models.CharField(max_length=10, choices=Source, blank=True)
    # Not its action's user when an undo brings back what someone else had decided.
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    comment = models.TextField(blank=True)
    kind = models.CharField(max_length=10, choices=Kind, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["item"], condition=models.Q(kind="blind"), name="answers")]


class Check(models.Model):
    """A labelled item that other people are to label too, without seeing that label."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="checked")
    project = models.ForeignKey(Project, models.CASCADE, related_name="checks", db_index=False)
    gold = models.BooleanField(default=False, help_text="Its label is right: it tests the people.")
    # It is gold only while it has this label, so nobody changes the answer but by marking it again.
    answer = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    open = models.BooleanField(default=True, help_text="More answers are wanted.")

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "gold", "item"], condition=models.Q(open=True), name="checks"
            )
        ]


class Question(models.Model):
    """A person was shown this item as though it were waiting, so their label will be blind."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="questions", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="questions", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_question")]


class Prediction(models.Model):
    """The latest proposal for an item. It never changes a decision."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="prediction")
    model = models.BigIntegerField(null=True, help_text="The id of the model, if Skysift's own.")
    outside = models.CharField(max_length=100, blank=True, help_text="Or an outside model's name.")
    label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+")
    confidence = models.FloatField(null=True, help_text="A rule has none.")
    scores = models.JSONField(default=dict, help_text="By label id.")
    box = models.JSONField(null=True)
    heat = models.BinaryField(null=True, help_text="Grad-CAM, as a small grey PNG.")
    hidden = models.BooleanField(default=False, help_text="The item is to be labelled blind.")


class Ticket(models.Model):
    """A lease on a unit. There is one per unit, so two people never hold the same."""

    unit = models.OneToOneField(Unit, models.CASCADE, related_name="ticket")
    holder = models.ForeignKey(User, models.CASCADE, related_name="tickets")
    page = models.CharField(max_length=32, blank=True, help_text="Which of the holder's tabs.")
    expires = models.DateTimeField()


class Skip(models.Model):
    """A unit that one person passed over. Others are still offered it."""

    unit = models.ForeignKey(Unit, models.CASCADE, related_name="skips")
    user = models.ForeignKey(User, models.CASCADE, related_name="skips")
    action = models.ForeignKey(Action, models.CASCADE, related_name="skips")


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
