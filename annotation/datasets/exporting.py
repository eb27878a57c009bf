"""Exporting a project's labelled items, as a job."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import transaction

from annotation.core.files import writing
from annotation.core.models import Item, Project, State
from annotation.core.workflow import workflow_of
from annotation.datasets.formats import WRITERS
from annotation.datasets.models import Export
from annotation.datasets.splits import assign_splits
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.jobs.runner import Run

COLUMNS = ("id", "file", "label", "label_id", "source", "split", "sha256", "simulated")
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
        .values_list("pk", "group", "label__name", "label__number", "source")
    )
    splits = assign_splits(project, ((group, label) for _, group, label, *_ in labelled))

    def rows() -> Iterator[tuple[dict[str, Any], str]]:
        remaining, done = iter(labelled), 0
        while batch := list(islice(remaining, BATCH)):
            items = Item.objects.filter(pk__in=[pk for pk, *_ in batch]).order_by("pk")
            files = items.values_list("asset__file", "asset__sha256", "asset__simulated")
            for (pk, group, label, number, source), (file, sha256, simulated), own in zip(
                batch, files, workflow.export(items), strict=True
            ):
                shared = pk, file, label, number, source, splits[group], sha256, simulated
                yield {**dict(zip(COLUMNS, shared, strict=True)), **own.columns}, own.picture
                done += 1
                run.progress(done / len(labelled))

    with writing(export.path) as draft:
        WRITERS[export.format](draft, [*COLUMNS, *workflow.export_columns], rows())
    with run.commit():
        export.items, export.size = len(labelled), export.path.stat().st_size
        export.save()
