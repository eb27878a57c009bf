from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.core.models import Item, Label, Project
from annotation.jobs.models import Job
from inference.recipes import Recipe


class ModelVersion(models.Model):
    """A training run and, once its job is done, the model that it made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    job = models.OneToOneField(Job, models.PROTECT, related_name="version")
    recipe_fields = models.JSONField(
        help_text="The whole recipe, so that later releases cannot alter it."
    )
    automatic = models.BooleanField(default=False)
    last_decision = models.BigIntegerField(default=0, help_text="Later ones are news to it.")
    label_ids = models.JSONField(default=dict, help_text="By the name that each had in training.")
    counts = models.JSONField(default=dict, help_text="Examples by split.")
    epochs = models.JSONField(default=list)
    report = models.JSONField(null=True, help_text="On the test split.")
    note = models.TextField(blank=True, help_text="Why it did or did not become current.")
    discarded = models.BooleanField(default=False, help_text="Its weights have been deleted.")

    @property
    def recipe(self) -> Recipe:
        return Recipe(**self.recipe_fields)

    @property
    def folder(self) -> Path:
        return Path(settings.HOME, "models", str(self.pk))

    @property
    def can_propose(self) -> bool:
        """A model of a binary task has classes that the project lacks."""
        ready = self.job.state == Job.State.DONE and not self.discarded
        return ready and self.recipe.task == "classes"


def feature_cache() -> Path:
    return Path(settings.HOME, "features")


class Loop(models.Model):
    """How a project learns from its labels."""

    class Order(models.TextChoices):
        OLDEST = "oldest", "Oldest first"
        UNCERTAIN = "uncertain", "Most uncertain first"
        RARE = "rare", "Likely rare classes first"

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="loop")
    current = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")
    retrain = models.BooleanField(default=True, help_text="Train again as labels accumulate.")
    order = models.CharField(max_length=10, choices=Order, default=Order.OLDEST)
    budget_percent = models.FloatField(null=True, help_text="Auto-accept is off without one.")
    budget_set = models.DateTimeField(default=timezone.now, help_text="The audit begins here.")
    breach = models.TextField(blank=True, help_text="Why the audit switched auto-accept off.")
    calibration = models.JSONField(default=list, help_text="Each class's threshold, as last found.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    last_decision = models.BigIntegerField(default=0, help_text="The last that has been acted on.")


class Draw(models.Model):
    """An item's lot. The blind ones calibrate and audit auto-accept; only others are accepted."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="draw")
    blind = models.BooleanField()
    # What auto-accept would have labelled a blind item, noted before a person saw it.
    would_accept = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+")
    noted = models.DateTimeField(null=True)
