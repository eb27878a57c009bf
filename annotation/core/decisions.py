"""The decision log: the one place where an item is made, and where its label changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.accounts.models import User
from annotation.core import tally
from annotation.core.batches import batches
from annotation.core.models import Action, Decision, Item, Source, State, Unit

TAKING_BACK = (Action.Kind.UNDO, Action.Kind.REVERT)


@transaction.atomic(savepoint=False)
def add_items(items: Iterable[Item]) -> list[Item]:
    """Save new items. They wait, and their first decision puts their units in the queue."""
    made = Item.objects.bulk_create(items)
    tally.add(Counter((item.project_id, State.WAITING, None, "") for item in made))
    return made


@transaction.atomic(savepoint=False)
def decide(decisions: Sequence[Decision]) -> None:
    """Append decisions and update their items. One with no action never overrides a person's."""
    units = lock_units(decision.item_id for decision in decisions)
    changes = Counter[tally.Kind]()
    for batch in batches(decisions):
        _apply(batch, changes)
    tally.add(changes)
    waiting = Item.objects.filter(unit=OuterRef("pk"), state=State.WAITING)
    for ids in batches(units):
        Unit.objects.filter(pk__in=ids).update(open=Exists(waiting))


def _apply(decisions: list[Decision], changes: Counter[tally.Kind]) -> None:
    items = Item.objects.filter(pk__in=[decision.item_id for decision in decisions])
    before = {
        pk: (project, state, label, source)
        for pk, project, state, label, source in items.values_list(
            "pk", "project", "state", "label", "source"
        )
    }
    taken = [d for d in decisions if d.action_id or before[d.item_id][-1] != Source.PERSON]
    Decision.objects.bulk_create(taken)
    alike = defaultdict(list)
    for item, last in {d.item_id: d for d in taken if not d.blind}.items():
        changes[before[item]] -= 1
        changes[before[item][0], last.state, last.label_id, last.source] += 1
        alike[last.state, last.label_id, last.source, last.by_id, json.dumps(last.boxes)].append(
            item
        )
    for (state, label, source, by, boxes), ids in alike.items():
        Item.objects.filter(pk__in=ids).update(
            state=state, label=label, source=source, by=by, boxes=json.loads(boxes)
        )


def lock_units(item_ids: Iterable[int]) -> list[int]:
    """Hold the items' units until commit, in id order, so that two writers cannot deadlock."""
    units: set[int] = set()
    for batch in batches(item_ids):
        units.update(Item.objects.filter(pk__in=batch).values_list("unit", flat=True))
    ordered = sorted(units)
    # SQLite has no row locks: its one writer holds everything.
    if transaction.get_connection().features.has_select_for_update:
        for batch in batches(ordered):
            locking = Unit.objects.filter(pk__in=batch).select_for_update(no_key=True)
            list(locking.order_by("pk").values_list("pk"))
    return ordered


def not_undone() -> QuerySet[Decision]:
    """What people and machines decided, and have not taken back."""
    return Decision.objects.filter(action__undone_by=None).exclude(action__kind__in=TAKING_BACK)


def standing(item_ids: Iterable[int], ignoring: User | None = None) -> dict[int, Decision]:
    """Each item's decision in force: a person's latest that was not undone, else a machine's."""
    log = not_undone().filter(blind=False).defer("created")
    if ignoring:
        log = log.exclude(action__user=ignoring)
    found = [decision for batch in batches(item_ids) for decision in log.filter(item__in=batch)]
    found.sort(key=lambda decision: (decision.action_id is not None, decision.pk))
    return {decision.item_id: decision for decision in found}
