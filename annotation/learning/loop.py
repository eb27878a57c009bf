"""What an admin does with models: start training, choose one, and set how it is used."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.core.decisions import decide
from annotation.core.models import Decision, Project, Source, State
from annotation.core.workflow import workflow_of
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.learning.models import Loop, ModelVersion
from inference.recipes import recipe_for

BATCH = 500


def loop_of(project: Project) -> Loop:
    # Where every unit brings a hundred labels, training is for an admin to ask for.
    retrain = not workflow_of(project).shared_units
    return Loop.objects.get_or_create(project=project, defaults={"retrain": retrain})[0]


def locked_loop(project: Project) -> Loop:
    return Loop.objects.select_for_update().get(pk=loop_of(project).pk)


def last_decision() -> int:
    return int(Decision.objects.aggregate(last=Max("pk"))["last"] or 0)


@transaction.atomic
def start_training(
    project: Project, recipe: str | None = None, *, automatic: bool = False, **changes: Any
) -> ModelVersion:
    try:
        chosen = recipe_for(project.workflow, recipe, **changes)
    except ValueError as error:
        raise ValidationError(str(error)) from error
    return ModelVersion.objects.create(
        project=project,
        job=enqueue("annotation.learning.training.train_version", queue=Job.Queue.GPU),
        recipe_fields=asdict(chosen),
        automatic=automatic,
        last_decision=last_decision(),
    )


@transaction.atomic
def make_current(version: ModelVersion) -> None:
    if not version.can_propose:
        raise ValidationError("Only a finished model of the project's own classes can propose.")
    loop = locked_loop(version.project)
    loop.current, loop.calibration = version, []
    request_prelabelling(loop)


@transaction.atomic
def change_loop(project: Project, changes: Mapping[str, Any]) -> Loop:
    if changes.get("budget_percent") and workflow_of(project).shared_units:
        raise ValidationError("In this workflow only people give labels.")
    loop = locked_loop(project)
    if changes.get("budget_percent", loop.budget_percent) != loop.budget_percent:
        loop.budget_set, loop.breach, loop.calibration = timezone.now(), "", []
    if changes.get("retrain") and not loop.retrain:
        loop.last_decision = 0  # so that upkeep looks at the labels so far
    for field, value in changes.items():
        setattr(loop, field, value)
    request_prelabelling(loop)
    return loop


def request_prelabelling(loop: Loop) -> None:
    """Save a locked loop, and have its proposals, order and auto-accept brought up to date."""
    if loop.current_id and not (loop.job and loop.job.state == Job.State.QUEUED):
        kind = "annotation.learning.prelabelling.prelabel"
        loop.job = enqueue(kind, queue=Job.Queue.GPU, project=loop.pk)
    loop.save()


def take_back_accepted(project: Project) -> None:
    """Switch auto-accept off, and return every label that a model gave to the queue."""
    change_loop(project, {"budget_percent": None})
    accepted = project.items.filter(state=State.LABELLED, source=Source.MODEL)
    while ids := list(accepted.values_list("pk", flat=True)[:BATCH]):
        decide([Decision(item_id=item, state=State.WAITING) for item in ids])
