"""Making and deleting a project's named versions."""

import shutil
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.accounts.models import User
from annotation.core.filters import cleaned
from annotation.core.models import Project
from annotation.core.workflow import workflow_of
from annotation.datasets.balancing import balances_of
from annotation.datasets.freezing import labelled, snapshot
from annotation.datasets.models import Dataset
from annotation.jobs.dispatch import cancel, enqueue
from annotation.jobs.runner import JobError, Run


@transaction.atomic
def freeze(
    project: Project,
    name: str,
    *,
    filter: Mapping[str, Any] = {},
    balance: str = "",
    by: User | None = None,
) -> Dataset:
    """The version can be read once its `job` is done. It replaces a failed one of its name."""
    chosen, balances = cleaned(filter), balances_of(workflow_of(project))
    if balance and balance not in balances:
        raise ValidationError(f"A {project.workflow} project balances by {' or '.join(balances)}.")
    if not labelled(project, chosen).exists():
        raise ValidationError(
            "No labelled item passes this filter." if chosen else "No item has a label yet."
        )
    project.lock()
    if namesake := project.datasets.filter(name=name).first():
        if namesake.frozen or namesake.job.unfinished:
            raise ValidationError(f"There is already a version named {name}.")
        delete(namesake)
    job = enqueue(f"{__name__}.write_version", urgent=True)
    dataset = Dataset(project=project, name=name, filter=chosen, balance=balance, by=by, job=job)
    dataset.full_clean()
    dataset.save()
    return dataset


def version_named(project: Project, name: str) -> Dataset:
    """One that is frozen."""
    dataset = project.datasets.filter(name=name).first()
    if dataset is None:
        known = ", ".join(project.datasets.order_by("pk").values_list("name", flat=True))
        raise ValidationError(f"No version is named {name}. There are: {known or 'none yet'}.")
    return require_frozen(dataset)


def require_frozen(dataset: Dataset) -> Dataset:
    if not dataset.frozen:
        why = dataset.job.error or "Its job has not finished."
        raise ValidationError(f"Version {dataset.name} is not frozen. {why}")
    return dataset


@transaction.atomic
def delete(dataset: Dataset) -> None:
    """With its exports. Items, labels and splits stay."""
    exports, folder = list(dataset.exports.select_related("job")), dataset.folder
    for job in (dataset.job, dataset.survey_job, *(export.job for export in exports)):
        if job:
            cancel(job)
    dataset.delete()

    def remove_files() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        for export in exports:
            export.path.unlink(missing_ok=True)

    transaction.on_commit(remove_files)


def write_version(run: Run) -> None:
    dataset = Dataset.objects.get(job=run.job)
    folder, has_own = dataset.folder, workflow_of(dataset.project).own_format is not None
    with snapshot(dataset, run.progress, own_files=has_own):
        if not dataset.items:
            raise JobError("No item is left in it. Widen the filter, or do without balancing.")
        # Moved inside the commit, so that an attempt that was taken for dead replaces nothing.
        with run.commit():
            shutil.rmtree(folder, ignore_errors=True)
            folder.parent.mkdir(exist_ok=True)
            shutil.move(dataset.folder, folder)
            dataset.survey_job = enqueue("annotation.datasets.survey.survey_version")
            dataset.save()
