"""The state of the whole site. Finished jobs are never read, so their number costs nothing."""

import shutil
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Count
from django.utils import timezone

from annotation.core.models import Project
from annotation.core.workflow import WORKFLOWS
from annotation.jobs.models import Job, Worker
from annotation.operations.models import Folder

LOW_SHARE, LOW_BYTES = 0.05, 5 * 1024**3  # a disk is low when it has less than both free


@dataclass(frozen=True)
class WorkerStatus:
    host: str
    pid: int
    alive: bool
    queues: list[str]
    processes: int
    busy: int
    started: datetime
    seen: datetime


@dataclass(frozen=True)
class QueueStatus:
    name: str
    workers: int
    queued: int
    running: int
    failed: int


@dataclass(frozen=True)
class FeedStatus:
    project: str
    name: str
    last_file: datetime | None
    behind: int
    lag_seconds: float


@dataclass(frozen=True)
class FolderStatus:
    project: str
    path: str
    looked: datetime | None
    problem: str


@dataclass(frozen=True)
class Disk:
    free: int
    total: int
    low: bool


@dataclass(frozen=True)
class SiteStatus:
    workers: list[WorkerStatus]
    queues: list[QueueStatus]
    feeds: list[FeedStatus]
    folders: list[FolderStatus]
    disk: Disk


def site_status() -> SiteStatus:
    workers = [
        WorkerStatus(w.host, w.pid, w.alive, w.queues, w.processes, w.busy, w.started, w.seen)
        for w in Worker.objects.order_by("host", "pid")
    ]
    folders = [
        FolderStatus(folder.project.slug, folder.path, folder.looked, folder.trouble)
        for folder in Folder.objects.select_related("project", "job").order_by("project", "path")
    ]
    total, _, free = shutil.disk_usage(settings.HOME)
    disk = Disk(free, total, free < min(LOW_BYTES, LOW_SHARE * total))
    return SiteStatus(workers, _queues(workers), _feeds(), folders, disk)


def _queues(workers: list[WorkerStatus]) -> list[QueueStatus]:
    states = Job.State.QUEUED, Job.State.RUNNING, Job.State.FAILED
    rows = (
        Job.objects.filter(state__in=states, dismissed=False)
        .values_list("state", "queue")
        .annotate(Count("pk"))
    )
    counts = {(state, queue): count for state, queue, count in rows}
    return [
        QueueStatus(
            queue,
            sum(worker.alive and queue in worker.queues for worker in workers),
            *(counts.get((state, queue), 0) for state in states),
        )
        for queue in Job.Queue.values
    ]


def _feeds() -> list[FeedStatus]:
    now = timezone.now()
    return [
        FeedStatus(
            project.slug,
            feed.name,
            feed.last_file,
            feed.behind,
            max((now - (feed.behind_since or now)).total_seconds(), 0),
        )
        for project in Project.objects.filter(workflow__in=WORKFLOWS).order_by("slug")
        for feed in WORKFLOWS[project.workflow].feeds(project)
    ]
