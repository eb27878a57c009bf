"""Ordering items by likeness, and grouping copies. Both use what `index` has described so far."""

from collections import defaultdict
from collections.abc import Sequence

from annotation.core.models import Project


def most_like(project: Project, item_id: int, among: Sequence[int]) -> list[int]:
    """`among`, most like the item first, and those not described last, in their own order."""
    import numpy as np

    from annotation.similarity import blocks
    from labeling.likeness.distances import distances_from

    wanted = np.asarray(among, np.int64)
    ids, looks = blocks.read(project, "looks")
    apart = np.full(len(wanted), np.inf, np.float32)
    if (own := np.flatnonzero(ids == item_id)).size:
        order = np.argsort(ids, kind="stable")
        places = order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
        described = ids[places] == wanted
        apart[described] = distances_from(looks[own[0]], looks, blocks.LOOK_STEPS)[
            places[described]
        ]
    apart[wanted == item_id] = -1
    return list(wanted[np.argsort(apart, kind="stable")].tolist())


def copies(project: Project, among: Sequence[int]) -> list[list[int]]:
    """Groups of two or more near-duplicates. Groups and their items keep the order of `among`."""
    firsts = copies_and_firsts(project)
    firsts |= {first: first for first in firsts.values()}
    groups = defaultdict(list)
    for item in dict.fromkeys(among):
        if item in firsts:
            groups[firsts[item]].append(item)
    return [group for group in groups.values() if len(group) > 1]


def copies_and_firsts(project: Project) -> dict[int, int]:
    rows = project.prints.filter(first__isnull=False).values_list("pk", "first")
    return dict(rows)  # type: ignore[arg-type]
