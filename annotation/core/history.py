"""All that has happened to one item."""

from dataclasses import dataclass
from datetime import datetime

from annotation.core.decisions import ANSWERS
from annotation.core.models import Item


@dataclass(frozen=True)
class Event:
    time: datetime
    who: str  # a user, or else rule, model or import; empty when it was queued or withdrawn
    action: str  # label, confirm, flag, undo or revert; empty unless a person acted
    state: str
    label: str | None
    boxes: list[list[int]]
    comment: str
    blind: bool  # a second opinion, which changed nothing
    undone: bool


def history_of(item: Item) -> list[Event]:
    """Oldest first."""
    return [
        Event(
            one.created,
            one.action.user.username if one.action else one.source,
            one.action.kind if one.action else "",
            one.state,
            one.label.name if one.label else None,
            one.boxes,
            one.comment,
            one.kind in ANSWERS,
            bool(one.action and one.action.undone_by_id),
        )
        for one in item.decisions.select_related("action__user", "label").order_by("pk")
    ]
