"""Noticing, with a few quick queries, when a project should retrain or pre-label."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, F
from django.utils import timezone

from annotation.core.models import TRUSTED, Decision, Item, Project, Source, State
from annotation.core.workflow import workflow_of
from annotation.jobs.models import Job
from annotation.learning.examples import learnable
from annotation.learning.loop import (
    last_decision,
    locked_loop,
    loop_of,
    request_prelabelling,
    start_training,
)
from annotation.learning.models import Loop
from inference.recipes import DEFAULT_RECIPES

FEWEST_NEW, NEW_SHARE = 20, 0.1  # labels since the last run: this many, and this share of all
FEWEST_A_CLASS = 5  # in each of two classes
# Loading torch costs seconds, so new items are gathered for this long between rounds.
PAUSE = timedelta(seconds=20)
IMPORT_SETTLES = timedelta(seconds=5)


def tend_all() -> None:
    latest = last_decision()
    stale = Project.objects.filter(workflow__in=DEFAULT_RECIPES).exclude(loop__last_decision=latest)
    for project in stale:
        tend(project, latest)


def tend(project: Project, latest: int) -> None:
    """Act on the decisions up to `latest`. A new item in a queue begins with one."""
    loop = loop_of(project)
    # From the decisions' side, since they are few and the project's items are many.
    news = Decision.objects.filter(pk__gt=loop.last_decision, pk__lte=latest)
    ours = news.alias(owner=F("item__project") + 0).filter(owner=project.pk)
    if not ours.exists():
        Loop.objects.filter(pk=loop.pk).update(last_decision=latest)
        return
    importing = ours.filter(source=Source.IMPORT, created__gt=timezone.now() - IMPORT_SETTLES)
    if _resting(loop.job) or importing.exists():
        return
    last_run = project.versions.select_related("job").order_by("pk").last()
    training = last_run is not None and last_run.job.unfinished
    retrain = (
        loop.retrain
        and not training
        and _has_news(project, last_run.last_decision if last_run else 0)
    )
    unseen = Item.objects.filter(pk__in=ours.values("item"), prediction=None)
    unseen = unseen.exclude(source=Source.RULE).exclude(state=State.WITHDRAWN)
    prelabel = loop.budget_percent is not None or workflow_of(project).predictable(unseen).exists()
    with transaction.atomic():
        locked = locked_loop(project)
        if locked.last_decision != loop.last_decision:
            return  # another worker got here first
        if not training:  # or labels given meanwhile would never set the next run off
            locked.last_decision = latest
        locked.save()
        if retrain:
            start_training(project, automatic=True)
        if prelabel:
            request_prelabelling(locked)


def _resting(job: Job | None) -> bool:
    return bool(
        job and (job.unfinished or (job.heartbeat and job.heartbeat > timezone.now() - PAUSE))
    )


def _has_news(project: Project, since: int) -> bool:
    later = Decision.objects.filter(pk__gt=since, source__in=TRUSTED, state=State.LABELLED)
    new = later.filter(item__project=project).exclude(item__draw__blind=True).count()
    if new < FEWEST_NEW:
        return False
    labelled = learnable(project)
    by_class = labelled.values_list("label").annotate(count=Count("*"))
    enough = sum(count >= FEWEST_A_CLASS for _, count in by_class) >= 2
    return enough and new >= NEW_SHARE * labelled.filter(source__in=TRUSTED).count()
