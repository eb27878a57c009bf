"""The queue: leases that give each unit to one person at a time."""

import random
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.core import checks, tally
from annotation.core.access import Access
from annotation.core.among import Ids
from annotation.core.models import Check, Item, Project, Skip, State, Ticket, Unit
from annotation.core.workflow import workflow_of

# A page renews its leases while it is in use. This is how long it may be cut off.
LEASE = timedelta(minutes=30)
# Leaving a page shortens its leases instead of ending them: it may be a reload.
GRACE = timedelta(seconds=15)
# A tab that has not renewed for this long is closed or hidden, and its user's others may take over.
SILENT = timedelta(seconds=20)
ORDER = ("-priority", "pk")
MOST_COUNTED = 10_000  # of the second opinions that wait


@transaction.atomic
def claim(
    access: Access, count: int, keep: Sequence[int] = (), *, flagged: bool = False, page: str = ""
) -> tuple[list[int], list[int]]:
    """Renew the units in `keep` and lease up to `count` more. Returns (kept, new)."""
    project = access.project
    _take_turn(project)
    checking = not flagged and project.checks.filter(open=True).exists()
    others = Ticket.objects.exclude(_ours(access, page)).values("unit")
    skipped = skips(access).values("unit")

    def still_wanted(ids: Iterable[int]) -> list[int]:
        # Sorted here: asked for the order, SQLite walks the whole queue to find these few.
        units = Unit.objects.filter(pk__in=list(ids)).exclude(pk__in=skipped)
        found = units.exclude(pk__in=others).filter(_has_work(access, flagged, checking))
        rows = found.values_list("project", "priority", "pk")
        return [pk for _, pk in sorted((-rank, pk) for at, rank, pk in rows if at == project.pk)]

    def more(source: QuerySet[Any], unit: str, wanted: int) -> list[int]:
        free = source.exclude(**{f"{unit}__in": others}).exclude(**{f"{unit}__in": skipped})
        free = free.exclude(**{f"{unit}__in": [*keep, *new]})
        return list(dict.fromkeys(free.values_list(unit, flat=True)[: max(wanted, 0)]))

    kept = hold(access, still_wanted(keep), page)
    # First what this person already holds, so that a reload carries on where it stopped.
    new = still_wanted({*access.user.tickets.values_list("unit", flat=True)} - {*keep})[:count]
    held, shared = len(new), workflow_of(project).shared_units
    if flagged:
        flags = project.items.filter(state=State.FLAGGED).order_by("pk")
        new += more(flags, "unit", count - held)
        return kept, hold(access, new, page)
    if checking:
        mine = checks.for_person(access.user, project.checks.order_by("item"))
        new += more(mine.filter(gold=False), "item__unit", count - held)
    if not shared:
        new += more(project.units.filter(open=True).order_by(*ORDER), "pk", count - len(new))
    if checking:
        # Gold comes among other work, at no fixed place, or people would know it.
        share = project.gold_percent / 100
        lots = count - len(new) if shared else sum(random.random() < share for _ in new[held:])
        gold = more(mine.filter(gold=True).order_by("?"), "item__unit", lots)
        new = new[: count - len(gold)]
        for unit in gold:
            new.insert(random.randint(held, len(new)), unit)
    return kept, hold(access, new, page)


def waiting(access: Access, flagged: bool) -> int:
    """Items in this person's queue, whoever holds them. Gold is left out, or it would show."""
    project = access.project
    if flagged:
        return tally.count(project, state=State.FLAGGED)
    shared = workflow_of(project).shared_units
    own = 0 if shared else tally.count(project, state=State.WAITING)
    asked = project.checks.all() if shared else project.checks.filter(gold=False)
    return own + checks.for_person(access.user, asked)[:MOST_COUNTED].count()


@transaction.atomic
def claim_unit(access: Access, unit: Unit) -> bool:
    """Lease a unit that someone asked for by name, unless another person holds it."""
    _take_turn(access.project)
    return bool(hold(access, [unit.pk]))


def _take_turn(project: Project) -> None:
    # One claim at a time in a project, or simultaneous ones would all reach for the same units.
    project.lock()
    Ticket.objects.filter(expires__lt=timezone.now()).delete()


def _ours(access: Access, page: str | None) -> Q:
    silent = Q(expires__lt=timezone.now() + LEASE - SILENT)
    return Q(holder=access.user) & (Q() if page is None else Q(page__in=["", page]) | silent)


def _has_work(access: Access, flagged: bool, checking: bool) -> Q:
    if flagged:
        return Q(Exists(Item.objects.filter(unit=OuterRef("pk"), state=State.FLAGGED)))
    work = Q(pk__in=[]) if workflow_of(access.project).shared_units else Q(open=True)
    if checking:
        own = Check.objects.filter(item__unit=OuterRef("pk"))
        work |= Q(Exists(checks.for_person(access.user, own)))
    return work


def hold(access: Access, units: Sequence[int], page: str | None = None) -> list[int]:
    """Take or renew leases. Returns those of the units that the user now holds."""
    expires = timezone.now() + LEASE
    Ticket.objects.bulk_create(
        (Ticket(unit_id=unit, holder=access.user, expires=expires) for unit in units),
        ignore_conflicts=True,
    )
    mine = Ticket.objects.filter(_ours(access, page), unit__in=units)
    mine.update(expires=expires, page=page or "")
    held = set(mine.values_list("unit", flat=True))
    return [unit for unit in units if unit in held]


def release(access: Access, units: Sequence[int]) -> None:
    access.user.tickets.filter(unit__among=Ids(units)).delete()


def release_soon(access: Access, units: Sequence[int]) -> None:
    access.user.tickets.filter(unit__in=units).update(expires=timezone.now() + GRACE)


def release_finished(units: Sequence[int]) -> None:
    Ticket.objects.filter(unit__among=Ids(units), unit__open=False).delete()


def skips(access: Access) -> QuerySet[Skip]:
    return Skip.objects.filter(user=access.user, unit__project=access.project)
