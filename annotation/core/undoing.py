"""Taking actions back: a person's own undo, and an admin's revert of someone's work."""

from datetime import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from annotation.core import checks, queue
from annotation.core.access import Access
from annotation.core.decisions import TAKING_BACK, Standing, decide, lock_units, standing
from annotation.core.models import Action, Decision, Project, Skip
from annotation.core.workflow import workflow_of


def undo(access: Access, action: Action, target_id: UUID | None, *, lease: bool) -> None:
    """With `lease`, its unit is back on its owner's screen, so nobody else may be given it."""
    target = access.project.actions.filter(id=target_id or action.id).first()
    reverting = target is not None and target.kind == Action.Kind.REVERT
    allowed = target and (access.manage if reverting else target.user_id == access.user.pk)
    if target is None or not allowed or target.kind == Action.Kind.UNDO:
        raise ValidationError("You have no such action to undo.")
    items = _items_of(Action.objects.filter(pk=target.pk))
    units = lock_units(items) + list(target.skips.values_list("unit", flat=True))
    if not Action.objects.filter(pk=target.pk, undone_by=None).update(undone_by=action):
        return
    target.undid.update(undone_by=None)
    target.skips.all().delete()
    _restore(action, items)
    lease &= len(units) == 1 and not (reverting or workflow_of(access.project).shared_units)
    if lease and not queue.hold(access, units):
        raise ValidationError("Someone else has taken that item since, so it cannot be undone.")


def revertible(project: Project, user: int, since: datetime, until: datetime) -> QuerySet[Action]:
    done = project.actions.filter(user=user, created__range=(since, until), undone_by=None)
    return done.exclude(kind__in=TAKING_BACK)


@transaction.atomic
def revert(access: Access, id: UUID, actions: QuerySet[Action]) -> Action:
    """Take these actions back as one, which can itself be undone. Later work by others stays."""
    action, new = Action.objects.get_or_create(
        id=id, defaults={"project": access.project, "user": access.user, "kind": Action.Kind.REVERT}
    )
    if (action.project_id, action.kind) != (access.project.pk, Action.Kind.REVERT):
        raise ValidationError("That id belongs to another action.")
    if new:
        if not actions.update(undone_by=action):
            raise ValidationError("That person did nothing here in that time.")
        items = _items_of(action.undid.all())
        lock_units(items)
        Skip.objects.filter(action__undone_by=action).delete()
        _restore(action, items)
    return action


def _items_of(actions: QuerySet[Action]) -> list[int]:
    return sorted(set(Decision.objects.filter(action__in=actions).values_list("item", flat=True)))


def _restore(action: Action, item_ids: list[int]) -> None:
    before, undecided = standing(item_ids), Standing()
    decide(
        [
            Decision(item_id=item, action_id=action.pk, **before.get(item, undecided)._asdict())
            for item in item_ids
        ]
    )
    action.items = len(item_ids)
    action.save(update_fields=["items"])
    checks.refresh(action.project, item_ids)
