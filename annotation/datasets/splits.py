"""Splitting by group, so that near-copies never lie on both sides."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db import connection, transaction

from annotation.core.models import Project
from annotation.datasets.models import GroupSplit
from labeling.batches import batches

SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}
# Every picture may be a group, and making a model of each would take longer than its export.
INSERT = f"""
    INSERT INTO {GroupSplit._meta.db_table} (project_id, "group", split) VALUES (%s, %s, %s)
    ON CONFLICT DO NOTHING
"""


def assign_splits(project: Project, labelled: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The split of each group among these (group, class) pairs. Known groups keep theirs."""
    groups: dict[str, dict[str, int]] = {}
    for group, label in labelled:
        classes = groups.setdefault(group, {})
        classes[label] = classes.get(label, 0) + 1
    stored = project.splits.values_list("group", "split")
    known = dict(stored.iterator())
    new = balance(groups, known)
    for batch in batches(sorted(new)):  # in order, so that two writers cannot deadlock
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(INSERT, [(project.pk, group, new[group]) for group in batch])
    # Read again, since an export running beside this one may have got there first.
    return dict(stored.iterator()) if new else known


def balance(groups: Mapping[str, Mapping[str, int]], known: dict[str, str]) -> dict[str, str]:
    """Place each new group in the split that most lacks its classes."""
    totals, placed = Counter[str](), {split: Counter[str]() for split in SHARES}
    for group, classes in groups.items():
        for label, count in classes.items():
            totals[label] += count
            if group in known:
                placed[known[group]][label] += count

    def weight(group: str) -> float:
        return sum([count / totals[label] for label, count in groups[group].items()])

    new = {}
    for group in sorted(groups.keys() - known.keys(), key=lambda group: (-weight(group), group)):
        lack = dict.fromkeys(SHARES, 0.0)
        for label, count in groups[group].items():
            # Relative to each class's size, so that rare classes count as much as common ones.
            total = totals[label]
            for split, share in SHARES.items():
                lack[split] += count / total * (share - placed[split][label] / total)
        new[group] = split = max(lack, key=lack.__getitem__)
        for label, count in groups[group].items():
            placed[split][label] += count
    return new
