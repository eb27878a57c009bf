"""Finding the earlier item that each newly described one is a copy of."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from django.db import transaction

from annotation.core.models import Project
from annotation.similarity import blocks
from annotation.similarity.describing import holds_composites
from annotation.similarity.models import Print
from annotation.similarity.search import copies_and_firsts
from labeling.batches import batches
from labeling.likeness.neighbours import earlier_neighbours
from labeling.likeness.prints import first_copy
from labeling.media.pixels import Pixels

BATCH = 500


def compare_new(project: Project, progress: Callable[[float], None]) -> None:
    waiting = list(project.prints.filter(compared=False).values_list("pk", flat=True))
    if not waiting:
        return
    ids, keys = blocks.read(project, "keys")
    # Items are compared in the order in which they were described.
    start = int(np.isin(ids, waiting).argmax())
    neighbours = earlier_neighbours(keys, start)
    firsts, composite = copies_and_firsts(project), holds_composites(project)
    for places in batches(range(start, len(ids)), BATCH):
        near = {
            int(ids[place]): [int(ids[at]) for at in neighbours[place - start] if at >= 0]
            for place in places
        }
        involved = {*near, *(other for others in near.values() for other in others)}
        cells = _cells({*involved, *(firsts.get(item, item) for item in involved)})
        groups = defaultdict(list)
        for item, others in near.items():
            candidates = list(dict.fromkeys(firsts.get(other, other) for other in others))
            at = first_copy(cells[item], [cells[other] for other in candidates], composite)
            if at is not None:
                firsts[item] = candidates[at]
                groups[candidates[at]].append(item)
        with transaction.atomic():
            project.lock()
            for first, items in groups.items():
                Print.objects.filter(pk__in=items).update(first=first)
            Print.objects.filter(pk__in=near).update(compared=True)
        progress((places[-1] + 1 - start) / len(neighbours))


def _cells(items: Iterable[int]) -> dict[int, Pixels]:
    return {
        item: np.frombuffer(cells, np.uint8)
        for batch in batches(items)
        for item, cells in Print.objects.filter(pk__in=batch).values_list("pk", "cells")
    }
