import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from annotation.core.models import Project
from annotation.datasets.models import Dataset
from annotation.jobs.dispatch import cancel
from annotation.jobs.models import Job


class Experiment(models.Model):
    """The study of its project's workflow, on one version. Asking again goes on with it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="experiments")
    quick = models.BooleanField()
    all_sky = models.JSONField(default=list, help_text="The cameras that it takes as all-sky.")
    job = models.OneToOneField(Job, models.PROTECT, related_name="experiment")
    measured = models.PositiveIntegerField(
        null=True, help_text="Cells. None until it has a report."
    )
    unmeasured = models.JSONField(default=dict, help_text="The other cells, each with its reason.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "quick"], name="one_experiment")]

    @property
    def folder(self) -> Path:
        return Path(settings.HOME, "experiments", str(self.pk))

    @property
    def report_path(self) -> Path:
        return self.folder / "report.html"

    @property
    def numbers_path(self) -> Path:
        return self.folder / "numbers.csv"

    @property
    def stem(self) -> str:
        """For the names of its files."""
        return f"{self.project.slug}-experiment{'-quick' * self.quick}"


@receiver(post_delete, sender=Experiment)
def _clear_away(instance: Experiment, **_: Any) -> None:
    """A signal, since deleting a version deletes its experiments too."""
    cancel(instance.job)
    folder = instance.folder
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
