"""Starting an experiment, or going on with the one that was asked for before."""

import hashlib
import re
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.accounts.models import User
from annotation.core.contents import cameras_of
from annotation.core.models import TRUSTED, Project, Source
from annotation.datasets.freezing import labelled
from annotation.datasets.models import Dataset
from annotation.datasets.versions import freeze, version_named
from annotation.experiments.models import Experiment
from annotation.jobs import dispatch
from annotation.jobs.models import Job
from inference.studies.catalogue import STUDIES

JOB = "annotation.experiments.conducting.conduct"
USABLE = {"source": [*map(str, TRUSTED), str(Source.RULE)]}
ALL_SKY = re.compile(r"all[\W_]?sky|fish[\W_]?eye", re.IGNORECASE)


def all_sky_cameras(project: Project) -> list[str]:
    """As their names suggest."""
    return list(filter(ALL_SKY.search, cameras_of(project)))


def start(
    project: Project,
    study: str = "",
    *,
    quick: bool = False,
    dataset: str = "",
    all_sky: str | None = None,
    by: User | None = None,
) -> Experiment:
    """`all_sky` is cameras' names, with commas between them."""
    if project.workflow not in STUDIES or study not in ("", project.workflow):
        study = study or project.workflow
        raise ValidationError(
            f"{project.slug} is a {project.workflow} project: it has no {study} study."
        )
    cameras = None if all_sky is None else _named(project, all_sky)
    version = version_named(project, dataset) if dataset else _present_version(project, by)
    with transaction.atomic():
        project.lock()
        experiment = version.experiments.select_related("job").filter(quick=quick).first()
        if experiment is None:
            experiment = Experiment(project=project, dataset=version, quick=quick)
            experiment.all_sky = all_sky_cameras(project) if cameras is None else cameras
        elif cameras not in (None, experiment.all_sky):
            if experiment.job.unfinished:
                raise ValidationError("It is running with other all-sky cameras. Cancel it first.")
            experiment.all_sky = cameras
        resume(experiment)
    return experiment


@transaction.atomic
def resume(experiment: Experiment) -> None:
    """A finished one tries its unmeasured cells again."""
    dispatch.resume(experiment.dataset.job)
    if experiment.pk is None or experiment.job.state == Job.State.DONE:
        experiment.job = dispatch.enqueue(JOB, queue=Job.Queue.GPU)
    dispatch.resume(experiment.job)
    experiment.job.refresh_from_db()
    experiment.save(update_fields=["job", "all_sky"] if experiment.pk else None)


def _named(project: Project, names: str) -> Sequence[str]:
    chosen, known = {name.strip() for name in names.split(",")} - {""}, cameras_of(project)
    if unknown := sorted(chosen - set(known)):
        raise ValidationError(
            f"No camera is named {unknown[0]}. There are: {', '.join(known) or 'none'}."
        )
    return sorted(chosen)


def _present_version(project: Project, by: User | None) -> Dataset:
    """It is named for its labels, so that the same labels find the same version again."""
    items, digest = labelled(project, USABLE), hashlib.sha256()
    if not items.exists():
        raise ValidationError("No item has a label yet, or only a model's. Label some first.")
    fields = "pk", "label__name", "label__retired", "source", "group", "camera"
    for row in items.order_by("pk").values_list(*fields).iterator(2000):
        digest.update(repr(row).encode())
    name = f"labels-{digest.hexdigest()[:8]}"
    with transaction.atomic():
        project.lock()
        known = project.datasets.filter(name=name).first()
        return known or freeze(project, name, filter=USABLE, by=by)
