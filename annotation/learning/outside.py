"""Proposals from models that Skysift did not train. They are never auto-accepted."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core import proposals
from annotation.core.labels import finder
from annotation.core.models import Box, Item, Prediction, Project
from annotation.core.workflow import workflow_of
from annotation.learning.loop import locked_loop, request_prelabelling

MOST_AT_ONCE = 5000


@dataclass(frozen=True)
class Proposal:
    item: int
    label: str
    confidence: float | None
    box: Box | None


def propose(project: Project, model: str, sent: Sequence[Proposal]) -> int:
    """Each replaces its item's proposal, and one fault refuses all. Returns how many were kept."""
    find = finder(project.labels.filter(retired=False))
    items = Item.objects.filter(pk__in=[one.item for one in sent])
    known = {pk: rest for pk, *rest in items.values_list("pk", "project", "draw__blind")}
    rows = {}
    for one in sent:
        owner, blind = known.get(one.item, (None, None))
        if owner != project.pk:
            raise ValidationError(f"This project has no item {one.item}.")
        label = find(one.label)
        if one.box:
            workflow_of(project).check_boxes([one.item], [one.box])
        if blind:
            continue  # its hidden proposal calibrates auto-accept
        rows[one.item] = Prediction(
            item_id=one.item,
            outside=model,
            label=label,
            confidence=one.confidence,
            scores={} if one.confidence is None else {label.pk: one.confidence},
            box=one.box,
        )
    proposals.propose(list(rows.values()))
    return len(rows)


def withdraw(project: Project) -> None:
    proposals.remove(Prediction.objects.filter(item__project=project, outside__gt=""))
    with transaction.atomic():
        request_prelabelling(locked_loop(project))
