"""The queue: leases that give each unit to one person at a time."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.core import checks, tally
from annotation.core.access import Access
from annotation.core.among import Ids
from annotation.core.models import Check, Item, Skip, State, Ticket, Unit
from annotation.core.workflow import workflow_of

# A page renews its leases while it is in use. This is how long it may be cut off.
LEASE = timedelta(minutes=30)
# Leaving a page shortens its leases instead of ending them: it may be a reload.
GRACE = timedelta(seconds=15)
# A tab that has not renewed for this long is closed or hidden, and its user's others may take over.
SILENT = timedelta(seconds=20)
ORDER = ("-priority", "pk")
MOST_TRIES = 100  # each is lost only to a claim that succeeds
MOST_COUNTED = 10_000  # of the second opinions that wait


@dataclass(frozen=True)
class Claimed:
    kept: list[int]  # units whose lease was renewed
    new: list[int]
    waiting: int  # items in the queue, whoever holds them
    skipped: int  # units in it that this person passed over


def claim(
    access: Access, count: int, keep: Sequence[int] = (), *, flagged: bool = False, page: str = ""
) -> Claimed:
    """Renew the units in `keep` and lease up to `count` more."""
    queue = _Queue(access, flagged)
    skipped = set(skips(access).values_list("unit", flat=True))
    # Claims take no turns, which would queue a crowd up. One that loses a race tries further on.
    for _ in range(MOST_TRIES):
        with transaction.atomic():
            _end_expired()
            mine = Ticket.objects.filter(_ours(access, page)).values_list("unit", flat=True)
            wanted = queue.with_work(({*keep} | {*mine}) - skipped)
            kept = [unit for unit in wanted if unit in keep]
            # First what this person already holds, so that a reload carries on where it stopped.
            new = [unit for unit in wanted if unit not in keep][:count]
            new += queue.next(count - len(new), skipped | {*keep})
            held = set(_hold(access, kept + new, page))
        if held.issuperset(new):
            break
    kept, new = ([unit for unit in units if unit in held] for units in (kept, new))
    return Claimed(kept, new, queue.length(), len(queue.with_work(skipped)))


def waiting(access: Access) -> int:
    return _Queue(access, flagged=False).length()


class _Queue:
    """One person's work: the flags, or else waiting units and other people's labels to check."""

    def __init__(self, access: Access, flagged: bool) -> None:
        self.user, self.project, self.flagged = access.user, access.project, flagged
        self.shared = workflow_of(self.project).shared_units  # such units are in no queue
        self.checking = not flagged and self.project.checks.filter(open=True).exists()

    def with_work(self, ids: Collection[int]) -> list[int]:
        """Those of the units that are in the queue, in its order."""
        if not ids:
            return []
        work = Q(pk__in=[]) if self.shared or self.flagged else Q(open=True)
        if self.flagged:
            work |= Q(Exists(Item.objects.filter(unit=OuterRef("pk"), state=State.FLAGGED)))
        elif self.checking:
            own = Check.objects.filter(item__unit=OuterRef("pk"))
            work |= Q(Exists(checks.for_person(self.user, own)))
        rows = Unit.objects.filter(work, pk__among=Ids(ids)).values_list(
            "project", "priority", "pk"
        )
        # Sorted here: asked for the order, SQLite walks the whole queue to find these few.
        ranked = sorted((-rank, pk) for project, rank, pk in rows if project == self.project.pk)
        return [pk for _, pk in ranked]

    def next(self, count: int, taken: set[int]) -> list[int]:
        found: list[int] = []

        def first(rows: QuerySet[Any], unit: str, most: int) -> list[int]:
            if most < 1:
                return []
            free = rows.exclude(**{f"{unit}__in": Ticket.objects.values("unit")})
            free = free.exclude(**{f"{unit}__among": Ids([*taken, *found])})
            return list(dict.fromkeys(free.values_list(unit, flat=True)[:most]))

        if self.flagged:
            return first(
                self.project.items.filter(state=State.FLAGGED).order_by("pk"), "unit", count
            )
        if self.checking:
            found += first(self._checks(gold=False).order_by("item"), "item__unit", count)
        if not self.shared:
            units = self.project.units.filter(open=True).order_by(*ORDER)
            units = units.select_for_update(skip_locked=True, no_key=True)  # others' claims
            found += first(units, "pk", count - len(found))
        if self.checking:
            # Gold comes among other work, at no fixed place, or people would know it.
            lots = sum(random.random() < self.project.gold_percent / 100 for _ in found)
            most = count - len(found) if self.shared else lots
            gold = first(self._checks(gold=True).order_by("?"), "item__unit", most)
            del found[count - len(gold) :]
            for unit in gold:
                found.insert(random.randint(0, len(found)), unit)
        return found

    def length(self) -> int:
        """Gold among other work is left out, or the count would give it away."""
        if self.flagged:
            return tally.count(self.project, state=State.FLAGGED)
        length = 0 if self.shared else tally.count(self.project, state=State.WAITING)
        if self.checking:
            asked = self._checks() if self.shared else self._checks(gold=False)
            length += asked[:MOST_COUNTED].count()
        return length

    def _checks(self, **which: bool) -> QuerySet[Check]:
        return checks.for_person(self.user, self.project.checks.filter(**which))


@transaction.atomic
def claim_unit(access: Access, unit: int) -> bool:
    """Lease a unit that someone asked for by name, unless another person holds it."""
    _end_expired()
    return bool(_hold(access, [unit]))


def reclaim(access: Access, unit: int) -> bool:
    """Lease a unit again for an undo. A second opinion can wait, so its holder gives way."""
    Ticket.objects.filter(unit=unit, holder__questions__item__unit=unit).delete()
    return claim_unit(access, unit)


def _end_expired() -> None:
    over = Ticket.objects.filter(expires__lt=timezone.now()).select_for_update(skip_locked=True)
    if ids := list(over.values_list("pk", flat=True)):
        Ticket.objects.filter(pk__among=Ids(ids)).delete()


def _ours(access: Access, page: str | None) -> Q:
    silent = Q(expires__lt=timezone.now() + LEASE - SILENT)
    return Q(holder=access.user) & (Q() if page is None else Q(page__in=["", page]) | silent)


def _hold(access: Access, units: Sequence[int], page: str | None = None) -> list[int]:
    """Take or renew leases. Returns those of the units that the user now holds."""
    if not units:
        return []
    expires = timezone.now() + LEASE
    Ticket.objects.bulk_create(
        (Ticket(unit_id=unit, holder=access.user, expires=expires) for unit in sorted(units)),
        ignore_conflicts=True,
    )
    mine = Ticket.objects.filter(_ours(access, page), unit__in=units)
    if mine.update(expires=expires, page=page or "") == len(units):
        return list(units)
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
