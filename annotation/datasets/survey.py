"""The slow part of a version's card: copies of one event in two splits, and the plots."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from annotation.core.models import Item
from annotation.core.workflow import workflow_of
from annotation.datasets import manifest
from annotation.datasets.manifest import Progress
from annotation.datasets.models import Dataset
from annotation.jobs.runner import Run
from annotation.similarity.index import describe_missing
from annotation.similarity.search import copies
from labeling.batches import batches

SAME_MOMENT = timedelta(seconds=1)  # a flash lasts about as long, and file names are no finer
KEPT_SETS, KEPT_ITEMS = 1000, 20  # of a set; the rest are only counted
REASONS = {
    "moment": "Taken within a second",
    "picture": "Near-duplicate pictures",
    "file": "Cut from the very same file",
}


def survey_version(run: Run) -> None:
    dataset = Dataset.objects.get(survey_job=run.job)
    found = straddling(dataset, lambda done: run.progress(done / 2))
    plots = workflow_of(dataset.project).plots(
        dataset.project, manifest.rows(dataset), lambda done: run.progress((1 + done) / 2)
    )
    with run.commit():
        dataset.survey = {"straddling": found, "plots": [asdict(plot) for plot in plots]}
        dataset.save(update_fields=["survey"])


def straddling(dataset: Dataset, progress: Progress) -> dict[str, Any]:
    """Sets of items that may show the same thing, and lie in more than one split."""
    project, workflow = dataset.project, workflow_of(dataset.project)
    background = {label["number"] for label in dataset.facts["classes"] if label["background"]}
    splits: dict[int, str] = {}
    by_file: defaultdict[str, dict[str, int]] = defaultdict(dict)  # an item of each split
    for row in manifest.rows(dataset):
        if not workflow.has_events:
            by_file[row["sha256"]].setdefault(row["split"], row["id"])
        elif row["label_id"] not in background:  # empty skies are all alike
            splits[row["id"]] = row["split"]
    untimed = unreadable = 0
    if workflow.has_events:
        describe_missing(project, splits, progress)
        alike = {"moment": list(_moments(splits)), "picture": copies(project, list(splits))}
        untimed = len(splits) - sum(map(len, alike["moment"]))
        unread = project.prints.filter(readable=False).values_list("pk", flat=True)
        unreadable = sum(pk in splits for pk in unread)
    else:
        splits = {pk: split for own in by_file.values() for split, pk in own.items()}
        alike = {"file": [list(own.values()) for own in by_file.values()]}
    reasons: defaultdict[tuple[int, ...], list[str]] = defaultdict(list)
    for reason, sets in alike.items():
        for items in sets:
            if len({splits[pk] for pk in items}) > 1:
                reasons[tuple(sorted(items))].append(reason)
    return {
        "looked_for": list(alike),
        "untimed": untimed,
        "unreadable": unreadable,
        "count": len(reasons),
        "items": len({pk for items in reasons for pk in items}),
        "sets": [
            {"reasons": reasons[items], "count": len(items), "items": _shown(items, splits)}
            for items in sorted(reasons)[:KEPT_SETS]
        ],
    }


def _moments(events: dict[int, str]) -> Iterator[list[int]]:
    """Runs of items, each taken soon after the one before."""
    times = sorted(
        (taken, pk)
        for batch in batches(events)
        for taken, pk in Item.objects.filter(pk__in=batch).values_list("taken", "pk")
        if taken
    )
    start = 0
    for end in range(1, len(times) + 1):
        if end == len(times) or times[end][0] - times[end - 1][0] > SAME_MOMENT:
            yield [pk for _, pk in times[start:end]]
            start = end


def _shown(items: tuple[int, ...], splits: dict[int, str]) -> list[dict[str, Any]]:
    one_of_each = {splits[pk]: pk for pk in reversed(items)}.values()
    chosen = list(dict.fromkeys([*one_of_each, *items]))[:KEPT_ITEMS]
    return [{"id": pk, "split": splits[pk]} for pk in sorted(chosen)]
