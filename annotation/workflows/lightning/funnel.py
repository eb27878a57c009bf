"""A project's videos in numbers: how far screening is, and how much it took off people."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Min, Sum
from django.utils import timezone

from annotation.core.models import Project, State
from annotation.jobs.models import Job
from annotation.workflows.lightning.classes import LIGHTNING
from annotation.workflows.lightning.misses import MissRate, miss_rate
from annotation.workflows.lightning.models import Sample, Video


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


def funnel(project: Project) -> Funnel:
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
