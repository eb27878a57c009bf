"""Exporting a project's labelled items, as a job."""

from collections.abc import Iterator
from typing import Any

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


@transaction.atomic
def start_export(project: Project, format: str) -> Export:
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
    project, workflow = export.project, workflow_of(export.project)
    # One query, so that the export shows one moment although people go on labelling.
    labelled = list(
        project.items.filter(state=State.LABELLED)
        .order_by("pk")
        .values_list("pk", "group", "label__name", "label__number", "source", "boxes")
    )
    splits = assign_splits(project, ((group, label) for _, group, label, *_ in labelled))
    columns = [*COLUMNS, *workflow.export_columns]
    with_pictures = export.format == Export.Format.IMAGEFOLDER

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

    with writing(export.path) as draft:
        WRITERS[export.format](draft, columns, rows())
    with run.commit():
        export.items, export.size = len(labelled), export.path.stat().st_size
        export.save()
