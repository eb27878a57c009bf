"""Keeping a project's pictures described, so that they can be searched."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from annotation.core import tally
from annotation.core.models import Project
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.jobs.runner import Run
from labeling.batches import batches

KIND = f"{__name__}.describe_project"
REST = timedelta(minutes=5)  # after a job that failed or was cancelled, before another is begun
COMPARING = 0.1  # its share of the work


def ensure(project: Project) -> Job | None:
    """None if every item is described, else the job that is at it, or that has just failed."""
    if job := _standing_job(project):
        return job
    if _is_complete(project):
        return None
    with transaction.atomic():
        project.lock()
        return _standing_job(project) or enqueue(KIND, urgent=True, project=project.pk)


def _standing_job(project: Project) -> Job | None:
    stopped = (Job.State.FAILED, Job.State.CANCELLED)
    own = Job.objects.filter(kind=KIND, arguments__project=project.pk)
    job = own.filter(state__in=Job.UNFINISHED + stopped).last()
    if job and (job.unfinished or (job.heartbeat or job.created) > timezone.now() - REST):
        return job
    return None


def _is_complete(project: Project) -> bool:
    if project.prints.filter(compared=False).exists():
        return False
    tried = project.blocks.aggregate(count=Sum("count"))["count"] or 0
    tried += project.prints.filter(readable=False).count()
    # The counts answer at once. The join, which looks at every item, is for when they differ.
    return tried == tally.count(project) or not project.items.filter(print=None).exists()


def describe_project(run: Run, project: int) -> None:
    found = Project.objects.get(pk=project)
    missing = found.items.exclude(print__readable=True).values_list("pk", flat=True)
    describe_missing(found, missing.order_by("pk"), run.progress)


def describe_missing(
    project: Project, item_ids: Iterable[int], progress: Callable[[float], None]
) -> None:
    """Describe those that are not yet, trying again any whose picture could not be read."""
    from annotation.similarity.comparing import compare_new
    from annotation.similarity.describing import describe

    missing: list[int] = []
    for batch in batches(item_ids):
        items = project.items.filter(pk__in=batch).exclude(print__readable=True)
        missing += items.values_list("pk", flat=True)
    describe(project, sorted(set(missing)), lambda share: progress(share * (1 - COMPARING)))
    compare_new(project, lambda share: progress(1 - COMPARING * (1 - share)))
    progress(1)
