"""Exporting a version, or the labelled items as they are now, as a job."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core.filters import cleaned
from annotation.core.models import Project
from annotation.datasets import formats
from annotation.datasets.freezing import labelled, snapshot
from annotation.datasets.layouts import OwnFormat
from annotation.datasets.models import Dataset, Export
from annotation.datasets.versions import version_named
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.jobs.runner import Run
from labeling.files import writing

KEPT = 10  # exports of a project left for download; an image folder can be many gigabytes


@transaction.atomic
def start_export(
    project: Project, format: str, *, dataset: str = "", filter: Mapping[str, Any] = {}
) -> Export:
    """`dataset` is a version's name."""
    formats.format_named(project, format)
    chosen = cleaned(filter)
    labelled(project, chosen)  # it refuses an unknown class
    if dataset and chosen:
        raise ValidationError("A version is exported whole: give a version or a filter, not both.")
    version = version_named(project, dataset) if dataset else None
    finished = project.exports.exclude(job__state__in=Job.UNFINISHED)
    for old in finished.order_by("-pk")[KEPT - 1 :]:
        discard(old)
    job = enqueue(f"{__name__}.write_export", urgent=True)
    return project.exports.create(format=format, dataset=version, filter=chosen, job=job)


def discard(export: Export) -> None:
    export.path.unlink(missing_ok=True)
    export.delete()


def write_export(run: Run) -> None:
    export = Export.objects.get(job=run.job)
    format = formats.format_named(export.project, export.format)
    dataset = export.dataset or Dataset(project=export.project, filter=export.filter)
    first = 0 if export.dataset else 0.2 if format.layout else 0.8  # freezing's share of the time
    with ExitStack() as stack:
        if not export.dataset:
            own = format.layout is OwnFormat
            stack.enter_context(snapshot(dataset, lambda x: run.progress(first * x), own_files=own))
        with writing(export.path) as draft:
            export.left_out = formats.write(
                dataset, format, draft, lambda done: run.progress(first + (1 - first) * done)
            )
    with run.commit():
        export.items = (dataset.items or 0) - export.left_out
        export.size = export.path.stat().st_size
        export.save()
