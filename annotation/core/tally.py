"""Counts of items by state, class and source, which take as long at a million as at ten."""

from collections import Counter
from collections.abc import Mapping

from django.db.models import Sum

from annotation.core.among import Ids
from annotation.core.models import Project, Tally

Kind = tuple[int, str, int | None, str]  # project, state, label and source

FOLD_EVERY = 500  # rows


def add(changes: Mapping[Kind, int]) -> None:
    """Call it in the transaction that changes the items."""
    if any(row.pk % FOLD_EVERY == 0 for row in _append(changes)):
        _fold()


def counts(project: Project) -> list[tuple[str, int | None, str, int]]:
    """Each state, label id and source that some items have, with their number."""
    sums = project.tallies.values_list("state", "label", "source").annotate(count=Sum("change"))
    return [row for row in sums if row[-1]]


def count(project: Project, **alike: str) -> int:
    return int(project.tallies.filter(**alike).aggregate(count=Sum("change"))["count"] or 0)


def _append(changes: Mapping[Kind, int]) -> list[Tally]:
    return Tally.objects.bulk_create(
        Tally(project_id=project, state=state, label_id=label, source=source, change=change)
        for (project, state, label, source), change in changes.items()
        if change
    )


def _fold() -> None:
    # Rows that another writer is folding are left to it.
    rows = list(Tally.objects.select_for_update(skip_locked=True))
    sums = Counter[Kind]()
    for row in rows:
        sums[row.project_id, row.state, row.label_id, row.source] += row.change
    _append(sums)
    Tally.objects.filter(pk__among=Ids(row.pk for row in rows)).delete()
