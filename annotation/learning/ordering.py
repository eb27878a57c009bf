"""Putting first in the queue what a person's time is best spent on."""

import random
from collections import Counter, defaultdict

from django.db import transaction

from annotation.core import tally
from annotation.core.models import State, Unit
from annotation.learning.models import Loop
from labeling.batches import batches

STEPS = 100  # priorities are rounded, so that a retrained model moves few rows
BLIND_FIRST = 2  # above any other priority
BATCH = 500


def reorder(loop: Loop) -> None:
    """A unit takes the highest priority among its waiting items."""
    project = loop.project
    counts = Counter[str]()
    for _, label, _, count in tally.counts(project):
        counts[str(label)] += count
    del counts["None"]  # the unlabelled
    rarest = min(counts.values(), default=1)
    wanted: dict[int, float] = {}
    waiting = project.items.filter(state=State.WAITING)
    for item, unit, confidence, scores, blind in waiting.values_list(
        "pk", "unit", "prediction__confidence", "prediction__scores", "draw__blind"
    ):
        if blind and loop.budget_percent:
            # They unlock auto-accept. In random order, so that any number of them is a fair sample.
            priority = BLIND_FIRST + random.Random(item).random()
        elif not scores or loop.order == Loop.Order.OLDEST:
            priority = 0
        elif loop.order == Loop.Order.UNCERTAIN:
            priority = 1 - (confidence or 0)
        else:
            priority = sum(p * rarest / counts.get(label, rarest) for label, p in scores.items())
        wanted[unit] = max(wanted.get(unit, 0), round(priority * STEPS) / STEPS)
    moves = defaultdict(list)
    for unit, priority in project.units.filter(open=True).values_list("pk", "priority"):
        if wanted.get(unit, priority) != priority:
            moves[wanted[unit]].append(unit)
    for priority, units in moves.items():
        for ids in batches(units, BATCH):
            with transaction.atomic():
                batch = Unit.objects.filter(pk__in=ids)
                # Locked in the order that saves take them.
                list(batch.order_by("pk").select_for_update(no_key=True))
                batch.update(priority=priority)
