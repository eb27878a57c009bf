"""The decision log: the one place where an item's label changes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.accounts.models import User
from annotation.core.models import Action, Decision, Item, Source, State, Unit


@transaction.atomic(savepoint=False)
def decide(decisions: Sequence[Decision]) -> None:
    """Append decisions and update their items. One with no action never overrides a person's."""
    if not decisions:
        return
    items = Item.objects.filter(pk__in=[decision.item_id for decision in decisions])
    units = lock_units(items)
    personal = set(items.filter(source=Source.PERSON).values_list("pk", flat=True))
    taken = [d for d in decisions if d.action_id or d.item_id not in personal]
    Decision.objects.bulk_create(taken)
    alike = defaultdict(list)
    for decision in {decision.item_id: decision for decision in taken}.values():
        key = decision.state, decision.label_id, decision.source, json.dumps(decision.boxes)
        alike[key].append(decision.item_id)
    for (state, label_id, source, boxes), ids in alike.items():
        Item.objects.filter(pk__in=ids).update(
            state=state, label=label_id, source=source, boxes=json.loads(boxes)
        )
    waiting = Item.objects.filter(unit=OuterRef("pk"), state=State.WAITING)
    Unit.objects.filter(pk__in=units).update(open=Exists(waiting))


def lock_units(items: QuerySet[Item]) -> list[int]:
    """Hold the items' units until commit, in id order, so that two writers cannot deadlock."""
    units = (
        Unit.objects.filter(pk__in=items.values("unit"))
        .order_by("pk")
        .select_for_update(no_key=True)
    )
    return list(units.values_list("pk", flat=True))


def standing(item_ids: Iterable[int], ignoring: User | None = None) -> dict[int, Decision]:
    """Each item's decision in force: a person's latest that was not undone, else a machine's."""
    log = (
        Decision.objects.filter(item__in=item_ids, action__undone_by=None)
        .exclude(action__kind=Action.Kind.UNDO)
        .select_related("action__user", "label")
    )
    if ignoring:
        log = log.exclude(action__user=ignoring)
    ranked = sorted(log, key=lambda decision: (decision.action_id is not None, decision.pk))
    return {decision.item_id: decision for decision in ranked}
