"""What lightning's cameras and visibility's stations have in common."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Min, QuerySet, Subquery

from annotation.core.workflow import Feed
from annotation.jobs.models import Job


def change_feed(feed: Any, changes: Mapping[str, Any], *, any_case: bool = False) -> None:
    """Save a camera or a station, in a transaction. Its items follow a new name."""
    if feed.pk and changes.get("name", feed.name) != feed.name:
        feed.project.items.filter(camera=feed.name).update(camera=changes["name"])
    for field, value in changes.items():
        setattr(feed, field, value)
    others = type(feed).objects.filter(project=feed.project).exclude(pk=feed.pk)
    if others.filter(**{"name__iexact" if any_case else "name": feed.name}).exists():
        kind = feed._meta.verbose_name
        raise ValidationError(f"This project already has a {kind} named {feed.name}.")
    feed.full_clean()
    feed.save()


def watched(feeds: QuerySet[Any], arrivals: QuerySet[Any, Any], from_job: str) -> list[Feed]:
    """`arrivals` is a subquery of a feed's times, latest first. `from_job` is the lookup to it."""
    # From the jobs' side: few are unfinished, and the files are many.
    unfinished = Job.objects.filter(state__in=Job.UNFINISHED).values_list(from_job)
    lags = {row[0]: row[1:] for row in unfinished.annotate(Count("pk"), Min("created"))}
    return [
        Feed(name, last, *lags.get(pk, (0, None)))
        for pk, name, last in feeds.values_list("pk", "name", Subquery(arrivals[:1]))
    ]
