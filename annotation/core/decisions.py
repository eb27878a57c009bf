"""The decision log: the one place where an item is made, and where its label changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.accounts.models import User
from annotation.core import tally
from annotation.core.among import Ids
from annotation.core.models import Action, Box, Decision, Item, Source, State, Unit
from labeling.batches import batches

TAKING_BACK = (Action.Kind.UNDO, Action.Kind.REVERT)
INSERT = """INSERT INTO core_decision
    (item_id, action_id, state, label_id, boxes, source, by_id, comment, blind, created) VALUES """
ROW, ROWS_AN_INSERT = f"({', '.join(['%s'] * 10)})", 500


@transaction.atomic(savepoint=False)
def add_items(items: Iterable[Item]) -> list[Item]:
    """Save new items. They wait, and their first decision puts their units in the queue."""
    made = Item.objects.bulk_create(items)
    tally.add(Counter((item.project_id, State.WAITING, None, "") for item in made))
    return made


@transaction.atomic(savepoint=False)
def decide(decisions: Sequence[Decision]) -> None:
    """Append decisions and update their items. One with no action never overrides a person's."""
    if not decisions:
        return
    item_ids = [decision.item_id for decision in decisions]
    units, changes = lock_units(item_ids), Counter[tally.Kind]()
    items = Item.objects.filter(pk__among=Ids(item_ids))
    before = {
        pk: (project, state, label, source)
        for pk, project, state, label, source in items.values_list(
            "pk", "project", "state", "label", "source"
        )
    }
    taken = [d for d in decisions if d.action_id or before[d.item_id][-1] != Source.PERSON]
    _append(taken)
    alike = defaultdict(list)
    for item, last in {d.item_id: d for d in taken if not d.blind}.items():
        changes[before[item]] -= 1
        changes[before[item][0], last.state, last.label_id, last.source] += 1
        alike[last.state, last.label_id, last.source, last.by_id, _json(last.boxes)].append(item)
    for (state, label, source, by, boxes), ids in alike.items():
        Item.objects.filter(pk__among=Ids(ids)).update(
            state=state, label=label, source=source, by=by, boxes=json.loads(boxes)
        )
    tally.add(changes)
    waiting = Item.objects.filter(unit=OuterRef("pk"), state=State.WAITING)
    Unit.objects.filter(pk__among=Ids(units)).update(open=Exists(waiting))


def _append(decisions: Sequence[Decision]) -> None:
    # The ORM would spend ten seconds preparing a bulk label's values, and hold up every writer.
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    stored = Action._meta.pk.get_db_prep_value
    actions = {one: stored(one, connection) for one in {d.action_id for d in decisions}}
    with connection.cursor() as cursor:
        for batch in batches(decisions, ROWS_AN_INSERT):
            values: list[Any] = []
            for d in batch:
                values += d.item_id, actions[d.action_id], str(d.state), d.label_id, _json(d.boxes)
                values += str(d.source), d.by_id, d.comment, d.blind, now
            cursor.execute(INSERT + ", ".join([ROW] * len(batch)), values)


def _json(boxes: Sequence[Box]) -> str:
    return json.dumps(boxes) if boxes else "[]"


def lock_units(item_ids: Iterable[int]) -> list[int]:
    """Hold the items' units until commit, in id order, so that two writers cannot deadlock."""
    items = Item.objects.filter(pk__among=Ids(item_ids))
    units = Unit.objects.filter(pk__in=items.values("unit")).select_for_update(no_key=True)
    return list(units.order_by("pk").values_list("pk", flat=True))


def not_undone() -> QuerySet[Decision]:
    """What people and machines decided, and have not taken back."""
    return Decision.objects.filter(action__undone_by=None).exclude(action__kind__in=TAKING_BACK)


class Standing(NamedTuple):
    state: str = State.WAITING
    label_id: int | None = None
    boxes: Sequence[Box] = ()
    source: str = ""
    by_id: int | None = None
    comment: str = ""


def standing(item_ids: Iterable[int], ignoring: User | None = None) -> dict[int, Standing]:
    """Each item's decision in force: a person's latest that was not undone, else a machine's."""
    log = not_undone().filter(item__among=Ids(item_ids), blind=False)
    if ignoring:
        log = log.exclude(action__user=ignoring)
    ranked = (
        log.alias(personal=Q(action__isnull=False))
        .order_by("personal", "pk")
        .values_list("item", *Standing._fields)
    )
    return {item: Standing(*rest) for item, *rest in ranked}
