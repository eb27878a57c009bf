"""Setting up watch folders, and what they show."""

from dataclasses import dataclass
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from annotation.core.models import Project
from annotation.core.workflow import workflow_of
from annotation.jobs.dispatch import enqueue, resume_all
from annotation.jobs.models import Job
from annotation.operations.models import Entry, Folder
from annotation.operations.roots import checked_folder

LOOK = "annotation.operations.looking.look_at_folder"


@dataclass(frozen=True)
class Counts:
    settling: int = 0
    refused: int = 0


def prepared_for(project: Project, feed: str) -> object:
    workflow = workflow_of(project)
    return workflow.prepare_import(project, {workflow.feed_option: feed or None})


@transaction.atomic
def watch(project: Project, path: str, feed: str = "") -> Folder:
    project.lock()
    path = checked_folder(path)
    for other in map(Path, project.folders.values_list("path", flat=True)):
        if other.is_relative_to(path) or Path(path).is_relative_to(other):
            raise ValidationError(f"This project already watches {other}, with all inside it.")
    prepared_for(project, feed)  # so that a bad name is refused now
    return project.folders.create(path=path, feed=feed, job=enqueue(LOOK, urgent=True))


@transaction.atomic
def stop_watching(folder: Folder) -> None:
    """What it has brought in stays."""
    Job.objects.filter(pk=folder.job_id).update(state=Job.State.CANCELLED)
    folder.delete()


@transaction.atomic
def look_again(folder: Folder) -> None:
    """At once, at every file, and with another try for those that were refused."""
    resume_all(Job.objects.filter(pk__in=_failed_later().filter(folder=folder).values("job")))
    refused = folder.entries.filter(state=Entry.State.REFUSED)
    refused.update(state=Entry.State.SETTLING, tries=0, error="")
    Folder.objects.filter(pk=folder.pk).update(due=timezone.now(), thorough_due=timezone.now())
    queue_due_looks()


def queue_due_looks() -> None:
    due = Folder.objects.filter(due__lte=timezone.now()).exclude(job__state__in=Job.UNFINISHED)
    if ids := list(due.values_list("job", flat=True)):
        resting = Job.objects.filter(pk__in=ids).exclude(state__in=Job.UNFINISHED)
        resting.update(state=Job.State.QUEUED, sent=None, lost=0, progress=0)


def _failed_later() -> QuerySet[Entry]:
    # From the jobs' side: few have failed, and the files are many.
    return Entry.objects.filter(job__in=Job.objects.filter(state=Job.State.FAILED))


def refused_in(folders: QuerySet[Folder]) -> QuerySet[Entry]:
    """Files refused as they were read, or later by the work on them."""
    at_once = Entry.objects.filter(folder__in=folders, state=Entry.State.REFUSED)
    either = Q(pk__in=at_once.values("pk")) | Q(pk__in=_failed_later().values("pk"))
    found = Entry.objects.filter(either).alias(owner=F("folder") + 0).filter(owner__in=folders)
    return found.select_related("directory", "job")


def counts_of(folders: QuerySet[Folder]) -> dict[int, Counts]:
    def by_folder(entries: QuerySet[Entry]) -> dict[int, int]:
        return dict(entries.values_list("folder").annotate(Count("pk")))

    settling = by_folder(Entry.objects.filter(folder__in=folders, state=Entry.State.SETTLING))
    refused = by_folder(refused_in(folders))
    return {pk: Counts(settling.get(pk, 0), refused.get(pk, 0)) for pk in {*settling, *refused}}
