"""The queue: leases that give each unit to one person at a time."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.core.access import Access
from annotation.core.models import Project, Skip, State, Ticket, Unit

# A page renews its leases while it is in use. This is how long it may be cut off.
LEASE = timedelta(minutes=30)
# Leaving a page shortens its leases instead of ending them: it may be a reload.
GRACE = timedelta(seconds=15)
# A tab that has not renewed for this long is closed or hidden, and its user's others may take over.
SILENT = timedelta(seconds=20)
ORDER = ("-priority", "pk")


@transaction.atomic
def claim(
    access: Access, count: int, keep: Sequence[int] = (), *, flagged: bool = False, page: str = ""
) -> tuple[list[int], list[int]]:
    """Renew the units in `keep` and lease up to `count` more. Returns (kept, new)."""
    _take_turn(access.project)
    offered = _offered(access, flagged)
    kept = hold(access, _only(offered, keep), page)
    others = Ticket.objects.exclude(_ours(access, page)).values("unit")
    free = offered.exclude(pk__in=others).exclude(pk__in=keep)
    # First what this person already holds, so that a reload carries on where it stopped.
    new = _only(free, access.user.tickets.values_list("unit", flat=True))[:count]
    new += (
        free.exclude(pk__in=new).order_by(*ORDER).values_list("pk", flat=True)[: count - len(new)]
    )
    return kept, hold(access, new, page)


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


def _offered(access: Access, flagged: bool) -> QuerySet[Unit]:
    if flagged:
        items = access.project.items.filter(state=State.FLAGGED)
        units = Unit.objects.filter(pk__in=items.values("unit"))
    else:
        units = access.project.units.filter(open=True)
    return units.exclude(pk__in=skips(access).values("unit"))


def _only(units: QuerySet[Unit], ids: Iterable[int]) -> list[int]:
    # Sorted here: asked for the order, SQLite walks the whole queue to find these few.
    found = units.filter(pk__in=list(ids)).values_list("priority", "pk")
    return [pk for _, pk in sorted((-priority, pk) for priority, pk in found)]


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
    access.user.tickets.filter(unit__in=units).delete()


def release_soon(access: Access, units: Sequence[int]) -> None:
    access.user.tickets.filter(unit__in=units).update(expires=timezone.now() + GRACE)


def release_finished(units: Sequence[int]) -> None:
    Ticket.objects.filter(unit__in=units, unit__open=False).delete()


def skips(access: Access) -> QuerySet[Skip]:
    return Skip.objects.filter(user=access.user, unit__project=access.project)
