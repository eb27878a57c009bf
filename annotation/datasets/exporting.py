"""Exporting a project's labelled items, as a job."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core.files import writing
from annotation.core.models import Item, Project, State
from annotation.core.workflow import ItemPicture, workflow_of
from annotation.datasets.formats import WRITERS
from annotation.datasets.models import Export
from annotation.datasets.splits import assign_splits
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.jobs.runner import Run

COLUMNS = ("id", "file", "label", "label_id", "source", "split", "boxes", "sha256", "simulated")
KEPT = 10  # exports of a project left for download; an image folder can be many gigabytes
BATCH = 5000


FORMATS = (
    ("csv", "CSV", "A row for each item, for spreadsheets and scripts."),
    ("jsonl", "JSON Lines", "A JSON object for each item, one to a line."),
    ("imagefolder", "Image folder", "A zip of pictures, a folder for each class, with the table."),
)


def formats_of(project: Project) -> list[tuple[str, str, str]]:
    """Each format's name, title and blurb."""
    return [format for format in (*FORMATS, workflow_of(project).own_format) if format]


@transaction.atomic
def start_export(project: Project, format: str) -> Export:
    if format not in (names := [name for name, *_ in formats_of(project)]):
        raise ValidationError(f"A {project.workflow} project exports as {', '.join(names)}.")
    finished = project.exports.exclude(job__state__in=Job.UNFINISHED)
    for old in finished.order_by("-pk")[KEPT - 1 :]:
        discard(old)
    job = enqueue(f"{__name__}.write_export", urgent=True)
    return Export.objects.create(project=project, format=format, job=job)


def discard(export: Export) -> None:
    export.path.unlink(missing_ok=True)
    export.delete()


def write_export(run: Run) -> None:
    export = Export.objects.get(job=run.job)
    project = export.project
    with writing(export.path) as draft:
        if export.format in WRITERS:
            export.items = _write_items(run, project, export.format, draft)
        else:
            export.items = project.items.filter(state=State.LABELLED).count()
            with ZipFile(draft, "w", strict_timestamps=False) as archive:
                workflow_of(project).write_own_format(project, archive, run.progress)
    with run.commit():
        export.size = export.path.stat().st_size
        export.save()


def _write_items(run: Run, project: Project, format: str, path: Path) -> int:
    workflow = workflow_of(project)
    # One query, so that the export shows one moment although people go on labelling.
    labelled = list(
        project.items.filter(state=State.LABELLED)
        .order_by("pk")
        .values_list("pk", "group", "label__name", "label__number", "source", "boxes")
    )
    splits = assign_splits(project, ((group, label) for _, group, label, *_ in labelled))
    columns = [*COLUMNS, *workflow.export_columns]
    with_pictures = format == "imagefolder"

    def rows() -> Iterator[tuple[dict[str, Any], ItemPicture | None]]:
        for start in range(0, len(labelled), BATCH):
            batch = labelled[start : start + BATCH]
            items = Item.objects.filter(pk__in=[pk for pk, *_ in batch]).order_by("pk")
            files = items.values_list("asset__file", "asset__sha256", "asset__simulated")
            pictures = workflow.pictures(items) if with_pictures else [None] * len(batch)
            parts = zip(batch, files, workflow.export(items), pictures, strict=True)
            for done, (item, (file, *asset), own, picture) in enumerate(parts, start):
                pk, group, label, number, source, boxes = item
                values = pk, file, label, number, source, splits[group], boxes, *asset, *own
                yield dict(zip(columns, values, strict=True)), picture
                run.progress(done / len(labelled))

    WRITERS[format](path, columns, rows())
    return len(labelled)
