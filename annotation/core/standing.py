"""What an item's log comes to, once all that was taken back is left out.

A person outranks a machine, and a reviewer's verdict all that came before it. Where people, or a
person and an import, still differ, the item is flagged.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.accounts.models import User
from annotation.core.among import Ids
from annotation.core.models import Action, Box, Decision, Label, Source, State

Kind = Decision.Kind


class Standing(NamedTuple):
    state: str = State.WAITING
    label_id: int | None = None
    boxes: Sequence[Box] = ()
    source: str = ""
    by_id: int | None = None
    comment: str = ""

    def derived(self, item: int, action: Action) -> Decision:
        return Decision(item_id=item, action_id=action.pk, kind=Kind.DERIVED, **self._asdict())


def not_undone() -> QuerySet[Decision]:
    """What people and machines decided, and have not taken back."""
    return Decision.objects.filter(action__undone_by=None).exclude(kind=Kind.DERIVED)


def standing(item_ids: Collection[int]) -> dict[int, Standing]:
    logs: dict[int, list[tuple[str, Standing]]] = {item: [] for item in item_ids}
    rows = not_undone().filter(item__among=Ids(item_ids)).exclude(kind=Kind.GOLD).order_by("pk")
    for item, kind, *fields in rows.values_list("item", "kind", *Standing._fields):
        logs[item].append((kind, Standing(*fields)))
    name = cache(lambda label: Label.objects.get(pk=label).name)
    person = cache(lambda user: User.objects.get(pk=user).username if user else "an import")
    found = {}
    for item, log in logs.items():
        found[item], against = _come_to(log)
        if against:
            first = found[item]
            comment = (
                f"Chose {name(against.label_id)}, "
                f"but {person(first.by_id)} chose {name(first.label_id)}."
            )
            flag = State.FLAGGED, None, first.boxes, Source.PERSON, against.by_id, comment
            found[item] = Standing(*flag)
    return found


def _come_to(log: list[tuple[str, Standing]]) -> tuple[Standing, Standing | None]:
    """The decision in force, and any that contradicts it."""
    machines = Standing()
    said: dict[int | None, tuple[str, Standing]] = {}  # each one's latest; None is an import
    for kind, one in log:
        if one.by_id is None:
            machines = one
            if not any(said):
                said = {None: (kind, one)} if one.source == Source.IMPORT else {}
            continue
        if kind == Kind.VERDICT:
            said = {}
        said.pop(one.by_id, None)
        said[one.by_id] = kind, one
    if not any(said):
        return machines, None
    opinions = [one for _, one in said.values()]
    if flags := [one for one in opinions if one.state == State.FLAGGED]:
        return flags[-1], None
    if others := [one for one in opinions if one.label_id != opinions[0].label_id]:
        return opinions[0], others[-1]
    # Whoever last saw the item whole may have mended its boxes.
    seeing = [one for kind, one in said.values() if kind != Kind.BLIND]
    return seeing[-1] if seeing else opinions[0], None
