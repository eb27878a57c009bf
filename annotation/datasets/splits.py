"""Splitting by group, so that near-copies never lie on both sides."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotation.core.models import Project
from annotation.datasets.models import GroupSplit

SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}


def assign_splits(project: Project, labelled: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The split of each group among these (group, class) pairs. Known groups keep theirs."""
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for group, label in labelled:
        groups[group][label] += 1
    known = dict(project.splits.values_list("group", "split"))
    GroupSplit.objects.bulk_create(
        (
            GroupSplit(project=project, group=group, split=split)
            for group, split in balance(groups, known).items()
        ),
        ignore_conflicts=True,  # an export running beside this one got there first
    )
    return dict(project.splits.values_list("group", "split"))


def balance(groups: dict[str, Counter[str]], known: dict[str, str]) -> dict[str, str]:
    """Place each new group in the split that most lacks its classes."""
    totals, placed = Counter[str](), {split: Counter[str]() for split in SHARES}
    for group, classes in groups.items():
        totals.update(classes)
        if group in known:
            placed[known[group]].update(classes)

    def weight(group: str) -> float:
        return sum(count / totals[label] for label, count in groups[group].items())

    def lack(group: str, split: str) -> float:
        # Relative to each class's size, so that rare classes count as much as common ones.
        return sum(
            count / totals[label] * (SHARES[split] - placed[split][label] / totals[label])
            for label, count in groups[group].items()
        )

    new = {}
    for group in sorted(groups.keys() - known.keys(), key=lambda group: (-weight(group), group)):
        new[group] = split = max(SHARES, key=lambda split: lack(group, split))
        placed[split].update(groups[group])
    return new
