"""Taking actions back: a person's own undo, and an admin's revert of someone's work."""

from datetime import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from annotation.core import checks, queue
from annotation.core.access import Access
from annotation.core.decisions import decide, lock_units
from annotation.core.models import Action, Decision, Project, Skip
from annotation.core.standing import standing
from annotation.core.workflow import workflow_of
from labeling.batches import batches


def undo(access: Access, action: Action, target_id: UUID | None, *, lease: bool) -> None:
    """With `lease`, its unit is back on its owner's screen, so nobody else may be given it."""
    target = access.project.actions.filter(id=target_id or action.id).first()
    reverting = target is not None and target.kind == Action.Kind.REVERT
    allowed = target and (access.manage if reverting else target.user_id == access.user.pk)
    if target is None or not allowed or target.kind == Action.Kind.UNDO:
        raise ValidationError("You have no such action to undo.")
    items = _items_of([target.pk])
    units = lock_units(items) + list(target.skips.values_list("unit", flat=True))
    if not Action.objects.filter(pk=target.pk, undone_by=None).update(undone_by=action):
        return
    target.undid.update(undone_by=None)
    target.skips.all().delete()
    _restore(action, items)
    lease &= len(units) == 1 and not (reverting or workflow_of(access.project).shared_units)
    if lease and not queue.reclaim(access, units[0]):
        raise ValidationError("Someone else has taken that item since, so it cannot be undone.")


def revertible(project: Project, user: int, since: datetime, until: datetime) -> QuerySet[Action]:
    done = project.actions.filter(user=user, created__range=(since, until), undone_by=None)
    return done.exclude(kind__in=(Action.Kind.UNDO, Action.Kind.REVERT))


@transaction.atomic
def revert(access: Access, id: UUID, actions: QuerySet[Action]) -> Action:
    """Take these actions back as one, which can itself be undone. Later work by others stays."""
    action, new = Action.objects.get_or_create(
        id=id, defaults={"project": access.project, "user": access.user, "kind": Action.Kind.REVERT}
    )
    if (action.project_id, action.kind) != (access.project.pk, Action.Kind.REVERT):
        raise ValidationError("That id belongs to another action.")
    if new:
        # Units before actions, as an undo takes them. What was saved meanwhile is left out.
        chosen = list(actions.values_list("pk", flat=True))
        items = sorted({item for ids in batches(chosen) for item in _items_of(ids)})
        lock_units(items)
        if not sum(actions.filter(pk__in=ids).update(undone_by=action) for ids in batches(chosen)):
            raise ValidationError("That person did nothing here in that time.")
        Skip.objects.filter(action__undone_by=action).delete()
        _restore(action, items)
    return action


def _items_of(actions: list[UUID]) -> list[int]:
    return sorted(set(Decision.objects.filter(action__in=actions).values_list("item", flat=True)))


def _restore(action: Action, item_ids: list[int]) -> None:
    decide([one.derived(item, action) for item, one in standing(item_ids).items()])
    action.items = len(item_ids)
    action.save(update_fields=["items"])
    checks.refresh(action.project, item_ids)
