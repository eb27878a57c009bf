"""The decision log: the one place where an item is made, and where its label changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotation.core import tally
from annotation.core.among import Ids
from annotation.core.models import Action, Box, Decision, Item, Source, State, Unit
from labeling.batches import batches

ANSWERS = (Decision.Kind.BLIND, Decision.Kind.GOLD)  # they change no item by themselves
INSERT = """INSERT INTO core_decision
    (item_id, action_id, state, label_id, boxes, source, by_id, comment, kind, created) VALUES """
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
    before: dict[int, tally.Kind] = {
        pk: (project, state, label, source)
        for pk, project, state, label, source in items.values_list(
            "pk", "project", "state", "label", "source"
        )
    }
    taken = [d for d in decisions if _applies(d, before)]
    # An import's label is kept behind a person's, and stands if theirs is taken back.
    behind = [d for d in decisions if d.source == Source.IMPORT and not _applies(d, before)]
    _append(taken + behind)
    alike = defaultdict(list)
    for item, last in {d.item_id: d for d in taken if d.kind not in ANSWERS}.items():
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


def _applies(decision: Decision, before: dict[int, tally.Kind]) -> bool:
    return bool(decision.action_id) or before[decision.item_id][-1] != Source.PERSON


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
                values += str(d.source), d.by_id, d.comment, str(d.kind), now
            cursor.execute(INSERT + ", ".join([ROW] * len(batch)), values)


def _json(boxes: Sequence[Box]) -> str:
    return json.dumps(boxes) if boxes else "[]"


def lock_units(item_ids: Iterable[int]) -> list[int]:
    """Hold the items' units until commit, in id order, so that two writers cannot deadlock."""
    items = Item.objects.filter(pk__among=Ids(item_ids))
    units = Unit.objects.filter(pk__in=items.values("unit")).select_for_update(no_key=True)
    return list(units.order_by("pk").values_list("pk", flat=True))
