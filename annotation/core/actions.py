"""What a person does: label, confirm, flag, skip and undo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from annotation.core import checks, queue
from annotation.core.access import Access
from annotation.core.among import Ids
from annotation.core.decisions import decide, lock_units
from annotation.core.labels import finder
from annotation.core.models import (
    TRUSTED,
    Action,
    Box,
    Decision,
    Item,
    Label,
    Project,
    Skip,
    Source,
    State,
)
from annotation.core.standing import standing
from annotation.core.undoing import undo
from annotation.core.workflow import workflow_of
from labeling.batches import batches

MOST_AT_ONCE = 200_000  # items in the grid, and in one action

Kind = Decision.Kind


@dataclass(frozen=True)
class Press:
    id: UUID
    kind: str
    items: Sequence[int] = ()
    filter: Mapping[str, Any] | None = None  # in place of the items
    label: str = ""
    label_id: int | None = None  # in place of the name, which an admin may change at any moment
    proposals: Sequence[int] = ()  # to confirm: the class number that was shown for each item
    boxes: Sequence[Box] | None = None  # None keeps those that the item has
    comment: str = ""
    seen: bool = False  # the items' labels were on show, so this is no blind answer
    undoes: UUID | None = None


class Before(NamedTuple):
    """An item as a press finds it."""

    id: int
    project: int
    state: str
    source: str
    boxes: Sequence[Box]
    gold: bool | None  # None unless it is being checked, or has been
    proposed_box: Box | None


@transaction.atomic
def perform(access: Access, press: Press) -> tuple[Action, bool]:
    """Save a press. Returns its action, and whether that is new."""
    action = Action(id=press.id, project=access.project, user=access.user, kind=press.kind)
    try:
        with transaction.atomic():
            action.save(force_insert=True)
    except IntegrityError:
        action = Action.objects.get(id=press.id)
        if (action.user_id, action.project_id) != (access.user.pk, access.project.pk):
            raise ValidationError("That id belongs to another action.") from None
        return action, False
    if press.kind == Action.Kind.UNDO:
        undo(access, action, press.undoes, lease=not press.seen)
        return action, True
    ids = _named(access, press)
    units = lock_units(ids)
    items = _before(ids)
    # Checked here rather than in the query, which SQLite would answer by scanning the project.
    if not ids or [item.project for item in items] != [access.project.pk] * len(ids):
        raise ValidationError("Name one or more items of this project.")
    if press.kind == Action.Kind.SKIP:
        Skip.objects.bulk_create(
            Skip(unit_id=unit, user=access.user, action=action) for unit in units
        )
        queue.release(access, units)
    else:
        _decide(access, action, press, items)
        queue.release_finished(units)
        if workflow_of(access.project).shared_units:
            queue.release(access, units)  # such a unit may never be finished
    return action, True


def _named(access: Access, press: Press) -> list[int]:
    if press.filter is None:
        return sorted(set(press.items))
    if press.items:
        raise ValidationError("Give items or a filter, not both.")
    # Here, since it loads the REST framework, which would add a third to every command's start.
    from annotation.core.filters import matching

    found = matching(access.project, press.filter).filter(checks.unconcealed(access))
    ids = list(found.order_by("pk").values_list("pk", flat=True)[: MOST_AT_ONCE + 1])
    if len(ids) > MOST_AT_ONCE:
        raise ValidationError(
            f"One action takes at most {MOST_AT_ONCE:,} items. Narrow the filter."
        )
    if not ids:
        raise ValidationError("No item matches the filter.")
    return ids


def _before(ids: Sequence[int]) -> list[Before]:
    fields = "pk", "project", "state", "source", "boxes", "checked__gold", "prediction__box"
    return [Before(*row) for row in Item.objects.filter(pk__among=Ids(ids)).values_list(*fields)]


def _decide(access: Access, action: Action, press: Press, items: list[Before]) -> None:
    project = access.project
    if press.boxes:
        for batch in batches(item.id for item in items):
            workflow_of(project).check_boxes(batch, press.boxes)
    asked = _asked(access, press, items)
    if press.kind == Action.Kind.CONFIRM:
        # Someone who labelled one since the page was drawn knows better than a proposal.
        items = [item for item in items if item.source not in TRUSTED or item.id in asked]
    chosen = _chosen(project, press, items)
    # Only a reviewer overrules. Anyone else's label, even one that arrives long after its lease ran
    # out, is weighed against the others'.
    overrules = access.review or workflow_of(project).shared_units
    decisions = []
    for item in items:
        label = chosen.get(item.id)
        kind, boxes = Kind.VERDICT if label and overrules else Kind.PLAIN, item.boxes
        # A doubt about an item in the overlap is worth a reviewer's look, but gold stays.
        if item.id in asked and (label or item.gold):
            kind, boxes = Kind.GOLD if item.gold else Kind.BLIND, []  # its boxes were not shown
        if press.boxes is not None:
            boxes = press.boxes
        if press.kind == Action.Kind.CONFIRM and not boxes and item.proposed_box:
            boxes = [item.proposed_box]
        decisions.append(
            Decision(
                item_id=item.id,
                action_id=action.pk,
                state=State.LABELLED if label else State.FLAGGED,
                label_id=label.pk if label else None,
                boxes=[] if label and label.background else boxes,
                source=Source.PERSON,
                by_id=access.user.pk,
                comment=press.comment,
                kind=kind,
            )
        )
    decide(decisions)
    weighed = {
        item.id: one.kind
        for item, one in zip(items, decisions, strict=True)
        if item.source in TRUSTED and one.label_id and one.kind in (Kind.PLAIN, Kind.BLIND)
    }
    action.items, action.disputes = len(decisions), _weigh(action, weighed) if weighed else 0
    action.save(update_fields=["items", "disputes"])
    checks.draw(project, (item.id for item in items if chosen and item.source not in TRUSTED))
    if checked := [item.id for item in items if item.gold is not None]:
        checks.refresh(project, checked)


def _weigh(action: Action, kinds: dict[int, str]) -> int:
    """Set these labels against others'. Returns how many were flagged, but for blind ones."""
    now = Item.objects.filter(pk__among=Ids(kinds)).values_list("pk", "state", "label")
    results = standing(kinds)
    decide(
        [
            results[item].derived(item, action)
            for item, state, label in now
            if (results[item].state, results[item].label_id) != (state, label)
            or state == State.FLAGGED
        ]
    )
    return sum(
        results[item].state == State.FLAGGED for item, kind in kinds.items() if kind != Kind.BLIND
    )


def _chosen(project: Project, press: Press, items: list[Before]) -> dict[int, Label]:
    """Each item's class. A flag has none."""
    if press.kind == Action.Kind.FLAG:
        return {}
    labels = {label.number: label for label in project.labels.all()}
    if press.kind == Action.Kind.CONFIRM:
        if len(press.proposals) != len(press.items) or not labels.keys() >= {*press.proposals}:
            raise ValidationError("Give each item's proposal, as a class number.")
        if press.filter is not None:
            raise ValidationError("Confirm items that you have seen, not a filter.")
        return {item: labels[n] for item, n in zip(press.items, press.proposals, strict=True)}
    label = (
        finder(labels.values())(press.label)
        if press.label_id is None
        else labels.get(press.label_id)
    )
    if label is None:
        raise ValidationError(f"No class has the id {press.label_id}.")
    return {item.id: label for item in items}


def _asked(access: Access, press: Press, items: list[Before]) -> set[int]:
    """The items that this person was shown without the label that they have."""
    labelled = [item.id for item in items if item.source in TRUSTED]
    if press.seen or press.filter is not None or not labelled:
        return set()
    questions = access.user.questions.filter(item__among=Ids(labelled))
    return set(questions.values_list("item", flat=True))
