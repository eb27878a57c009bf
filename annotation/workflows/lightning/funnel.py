"""A project's videos in numbers: how far screening is, and how much it took off people."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.db.models import Count, Min, Sum
from django.utils import timezone

from annotation.core import tally
from annotation.core.models import Project, State
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.jobs.runner import Run
from annotation.workflows.lightning.classes import LIGHTNING
from annotation.workflows.lightning.misses import MissRate, miss_rate
from annotation.workflows.lightning.models import Sample, StoredFunnel, Video

LARGE_ITEMS, LARGE_VIDEOS = 40_000, 20_000  # about 40 ms of counting
SOONEST, REST = timedelta(seconds=3), 20  # between counts: times as long as one took
LOST_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class Progress:
    """Of the videos that have been queued since the oldest unfinished one was."""

    left: int
    running: int
    share: float
    seconds_left: float | None


@dataclass(frozen=True)
class Funnel:
    videos: int
    failed: int
    static: int
    quiet: int
    review: int
    pulses: int
    pulses_labelled: int
    pulses_per_review_video: float | None
    share_by_rule: float | None  # of the videos taken to be free of lightning
    missed: MissRate | None
    screening: Progress | None
    age_seconds: float = 0  # a large project is counted in the background


def funnel(project: Project) -> Funnel:
    if tally.count(project) < LARGE_ITEMS and not project.videos.all()[LARGE_VIDEOS:].exists():
        return _count(project)
    stored = StoredFunnel.objects.filter(project=project).first() or _store(project)
    now, unchanged = timezone.now(), StoredFunnel.objects.filter(pk=project.pk, due=stored.due)
    if stored.due < now and unchanged.update(due=now + LOST_AFTER):
        enqueue(f"{__name__}.count_again", urgent=True, project=project.pk)
    figures = stored.figures | {"age_seconds": (now - stored.counted).total_seconds()}
    for key, part in ("missed", MissRate), ("screening", Progress):
        figures[key] = figures[key] and part(**figures[key])
    return Funnel(**figures)


def count_again(run: Run, project: int) -> None:
    _store(Project.objects.get(pk=project))


def _store(project: Project) -> StoredFunnel:
    began = timezone.now()
    figures = asdict(_count(project))
    due = began + max(SOONEST, REST * (timezone.now() - began))
    fields = {"figures": figures, "counted": began, "due": due}
    return StoredFunnel.objects.update_or_create(fields, project=project)[0]


def _count(project: Project) -> Funnel:
    verdicts, pulses = Counter[str](), 0
    for verdict, count, found in project.videos.values_list("verdict").annotate(
        count=Count("*"), found=Sum("pulses")
    ):
        verdicts[verdict], pulses = count, pulses + found
    review = verdicts[Video.Verdict.REVIEW]
    by_rule = verdicts[Video.Verdict.STATIC] + verdicts[Video.Verdict.QUIET]
    labelled = Sample.objects.filter(item__project=project, item__state=State.LABELLED)
    lit = labelled.filter(item__label__name__in=LIGHTNING).values("video")
    undecided = project.items.filter(state__in=[State.WAITING, State.FLAGGED]).values("asset")
    # Until its pulses are labelled, nobody knows whether a video is free of lightning.
    needless = project.videos.filter(verdict=Video.Verdict.REVIEW).exclude(pk__in=lit)
    needless = needless.exclude(asset__in=undecided)
    unlit_by_rule = by_rule - Video.objects.filter(pk__in=lit, pulses=0).count()
    unlit = unlit_by_rule + needless.count()
    return Funnel(
        videos=verdicts.total(),
        failed=Job.objects.filter(state=Job.State.FAILED, video__project=project).count(),
        static=verdicts[Video.Verdict.STATIC],
        quiet=verdicts[Video.Verdict.QUIET],
        review=review,
        pulses=pulses,
        pulses_labelled=labelled.filter(found=True).count(),
        pulses_per_review_video=pulses / review if review else None,
        share_by_rule=unlit_by_rule / unlit if unlit else None,
        missed=miss_rate(project),
        screening=_progress(project),
    )


def _progress(project: Project) -> Progress | None:
    jobs = Job.objects.filter(video__project=project)
    unfinished = jobs.filter(state__in=Job.UNFINISHED)
    waiting = unfinished.aggregate(left=Count("*"), part=Sum("progress"), since=Min("created"))
    if not waiting["left"]:
        return None
    lately = jobs.filter(started__gte=waiting["since"])
    ended = lately.exclude(state__in=Job.UNFINISHED).count()
    done, to_do = ended + waiting["part"], waiting["left"] - waiting["part"]
    began = lately.aggregate(at=Min("started"))["at"]
    running = unfinished.filter(state=Job.State.RUNNING).count()
    pace = (timezone.now() - began).total_seconds() / done if began and done and running else None
    return Progress(waiting["left"], running, done / (done + to_do), pace and pace * to_do)
