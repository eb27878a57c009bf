"""Writing down the labelled items that pass a filter, as they are at one moment."""

import pickle
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.db.models import QuerySet

from annotation.core.filters import matching
from annotation.core.models import Item, Project, Source, State
from annotation.core.workflow import Row, workflow_of
from annotation.datasets import manifest
from annotation.datasets.balancing import Draw
from annotation.datasets.manifest import AT_ONCE, Progress
from annotation.datasets.models import Dataset
from annotation.datasets.splits import SHARES, assign_splits
from annotation.teams.agreement import agreement, independent_labels
from labeling.batches import batches

READING = 0.6  # of the time that freezing takes


def labelled(project: Project, filter: dict[str, Any]) -> QuerySet[Item]:
    return matching(project, filter).filter(state=State.LABELLED)


@contextmanager
def snapshot(dataset: Dataset, progress: Progress, *, own_files: bool) -> Iterator[None]:
    """Fill in a dataset without saving it. Its folder is a scratch one that lasts for the block."""
    workflow = workflow_of(dataset.project)
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        dataset.folder = Path(scratch, "dataset")
        share = 0.5 if own_files else 1
        with TemporaryFile(dir=scratch) as spool:
            _freeze_rows(dataset, spool, lambda done: progress(share * done))
        if own_files:
            rows = manifest.rows(dataset, lambda done: progress(share + (1 - share) * done))
            manifest.write_own_files(dataset, workflow.own_files(dataset.project, rows))
        yield


def _freeze_rows(dataset: Dataset, spool: IO[bytes], progress: Progress) -> None:
    project, workflow = dataset.project, workflow_of(dataset.project)
    columns = list(dict.fromkeys((*manifest.COLUMNS, *workflow.export_columns)))
    sizes = []
    for batch in _read(dataset, lambda done: progress(READING * done)):
        pickle.dump(batch, spool)
        sizes.append(len(batch))
    # After the rows, so that it has every class that they name.
    classes = list(project.labels.values("number", "name", "description", "background", "retired"))
    names = {label["number"]: label["name"] for label in classes}

    def spooled() -> Iterator[Row]:
        spool.seek(0)
        for _ in sizes:
            for row in pickle.load(spool):
                row["label"] = names[row["label_id"]]
                yield row

    draw = Draw(workflow, dataset.balance, spooled()) if dataset.balance else None

    def kept() -> Iterator[Row]:
        return filter(draw.keeps, spooled()) if draw else spooled()

    splits = assign_splits(project, ((row["group"], row["label"]) for row in kept()))
    counts, total = Counter[tuple[int, str, str, bool]](), sum(sizes)
    overlap, compared = independent_labels(project), []

    def finished() -> Iterator[Row]:
        for done, row in enumerate(kept(), 1):
            row["split"] = splits[row["group"]]
            counts[row["label_id"], row["source"], row["split"], row["simulated"]] += 1
            if row["id"] in overlap:
                compared.append(overlap[row["id"]])
            progress(READING + (1 - READING) * done / total)
            yield row

    dataset.checksum = manifest.write_rows(dataset, finished())
    dataset.items = counts.total()
    dataset.facts = {
        "project": project.name,
        "columns": columns,
        "classes": [label | _counted(counts, label["number"]) for label in classes],
        **_counted(counts),
        "balancing": draw.strata if draw else [],
        "agreement": asdict(agreement(project, compared)),
    }


def _read(dataset: Dataset, progress: Progress) -> Iterator[list[Row]]:
    """Rows that lack only their class's name and their split."""
    workflow = workflow_of(dataset.project)
    items = labelled(dataset.project, dataset.filter)
    columns, total, done = (*manifest.COLUMNS, *workflow.export_columns), items.count() or 1, 0
    # One query, so that it shows one moment although people go on labelling.
    decided = items.order_by("pk").values_list(
        *("pk", "asset__file", "label__number", "source"),
        *("group", "boxes", "asset__sha256", "asset__simulated"),
    )
    for batch in batches(decided.iterator(AT_ONCE), AT_ONCE):
        own = workflow.export(Item.objects.filter(pk__in=[pk for pk, *_ in batch]))
        yield [
            dict(zip(columns, (pk, file, "", number, source, "", *rest, *values), strict=True))
            for (pk, file, number, source, *rest), values in zip(batch, own, strict=True)
        ]
        progress(min(1, (done := done + len(batch)) / total))


def _counted(counts: Counter[tuple[int, str, str, bool]], of: int | None = None) -> dict[str, Any]:
    sources, splits = dict.fromkeys(Source.values, 0), dict.fromkeys(SHARES, 0)
    simulated = 0
    for (number, source, split, is_simulated), count in counts.items():
        if of in (None, number):
            sources[source] += count
            splits[split] += count
            simulated += count * is_simulated
    total = sum(splits.values())
    return {"items": total, "sources": sources, "splits": splits, "simulated": simulated}
