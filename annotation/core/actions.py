"""What a person does: label, flag, skip and undo."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from annotation.core import queue
from annotation.core.access import Access
from annotation.core.decisions import decide, lock_units, standing
from annotation.core.models import TRUSTED, Action, Box, Decision, Item, Label, Skip, Source, State
from annotation.core.workflow import workflow_of


@dataclass(frozen=True)
class Press:
    id: UUID
    kind: str
    items: Sequence[int] = ()
    label: str = ""
    label_id: int | None = None  # in place of the name, which an admin may change at any moment
    boxes: Sequence[Box] | None = None  # None keeps those that the item has
    comment: str = ""
    undoes: UUID | None = None


@transaction.atomic
def perform(access: Access, press: Press) -> bool:
    """Save a press. False if it had been saved before; ValidationError if it cannot be."""
    action, new = Action.objects.get_or_create(
        id=press.id,
        defaults={
            "project": access.project,
            "user": access.user,
            "kind": press.kind,
            "comment": press.comment,
        },
    )
    if not new:
        if (action.user_id, action.project_id) != (access.user.pk, access.project.pk):
            raise ValidationError("That id belongs to another action.")
        return False
    if press.kind == Action.Kind.UNDO:
        _undo(access, action, press.undoes)
        return True
    items = Item.objects.filter(pk__in=press.items)
    units = lock_units(items)
    # Checked here rather than in the query, which SQLite would answer by scanning the project.
    projects = list(items.values_list("project", flat=True))
    if not projects or projects != [access.project.pk] * len(set(press.items)):
        raise ValidationError("Name one or more items of this project.")
    if press.kind == Action.Kind.SKIP:
        Skip.objects.bulk_create(
            Skip(unit_id=unit, user=access.user, action=action) for unit in units
        )
        queue.release(access, units)
    else:
        _decide(access, action, press)
        queue.release_finished(units)
    return True


def _decide(access: Access, action: Action, press: Press) -> None:
    if press.boxes:
        workflow_of(access.project).check_boxes(press.items, press.boxes)
    before = dict(Item.objects.filter(pk__in=press.items).values_list("pk", "boxes"))

    def decision(item: int, state: State, label: Label | None = None) -> Decision:
        boxes = before[item] if press.boxes is None else press.boxes
        return Decision(
            item_id=item,
            action=action,
            state=state,
            label=label,
            boxes=[] if label and label.background else boxes,
            source=Source.PERSON,
        )

    if press.kind == Action.Kind.FLAG:
        decide([decision(item, State.FLAGGED) for item in set(press.items)])
        return
    which = Q(name=press.label) if press.label_id is None else Q(number=press.label_id)
    label = access.project.labels.filter(which).first()
    if label is None:
        names = ", ".join(access.project.labels.values_list("name", flat=True))
        raise ValidationError(f"{press.label!r} is not one of the classes: {names}.")
    decisions = [decision(item, State.LABELLED, label) for item in set(press.items)]
    # Only a reviewer overrules another person. Anyone else's label, even one that arrives long
    # after its lease ran out, is kept in the log, and the disagreement goes to a reviewer.
    overrules = access.review or workflow_of(access.project).shared_units
    others = {} if overrules else standing(press.items, ignoring=access.user)
    for item, theirs in others.items():
        if theirs.source in TRUSTED and theirs.label_id != label.pk:
            who, said = (
                (theirs.action.user, theirs.action.comment) if theirs.action else ("an import", "")
            )
            chose = f"chose {theirs.label.name}" if theirs.label else "flagged it"
            action.comment = f"Chose {label.name}, but {who} {chose}. {said}".strip()
            action.save(update_fields=["comment"])
            decisions.append(decision(item, State.FLAGGED))
    decide(decisions)


def _undo(access: Access, action: Action, target_id: UUID | None) -> None:
    target = Action.objects.filter(id=target_id or action.id, user=access.user).first()
    if target is None or target.project_id != action.project_id or target.kind == Action.Kind.UNDO:
        raise ValidationError("You have no such action to undo.")
    item_ids = list(target.decisions.values_list("item", flat=True))
    units = lock_units(Item.objects.filter(pk__in=item_ids))
    if Action.objects.filter(undoes=target).exists():
        return
    action.undoes = target
    action.save(update_fields=["undoes"])
    units += target.skips.values_list("unit", flat=True)
    target.skips.all().delete()
    before, undecided = standing(item_ids), Decision(state=State.WAITING)
    decide(
        [
            Decision(
                item_id=item,
                action=action,
                state=was.state,
                label_id=was.label_id,
                boxes=was.boxes,
                source=was.source,
            )
            for item in item_ids
            for was in [before.get(item, undecided)]
        ]
    )
    # The unit is back on its owner's screen, so nobody else may be given it.
    if not workflow_of(access.project).shared_units and queue.hold(access, units) != units:
        raise ValidationError("Someone else has taken that item since, so it cannot be undone.")
