"""Items as the review page and the grid receive them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from annotation.core import checks
from annotation.core.access import Access
from annotation.core.models import Item, State
from annotation.core.standing import standing
from annotation.core.workflow import workflow_of

UNLABELLED = {"state": State.WAITING, "label": None, "boxes": (), "by": "", "comment": ""}


def show_items(access: Access, items: QuerySet[Item]) -> list[dict[str, Any]]:
    """In their workflow's order. Those of another project are left out."""
    project = access.project
    rows = {
        row["pk"]: row
        for row in items.values(
            *("pk", "project", "unit", "state", "label__name", "boxes", "source", "by__username"),
            *("proposed__name", "proposed__retired", "confidence"),
            *("prediction__box", "prediction__model", "label", "checked__answer"),
        )
        if row["project"] == project.pk and row["state"] != State.WITHDRAWN
    }
    flagged = [pk for pk, row in rows.items() if row["state"] == State.FLAGGED]
    flags = standing(flagged) if flagged else {}
    return [
        {
            "id": pk,
            "unit": row["unit"],
            "state": row["state"],
            "label": row["label__name"],
            "boxes": row["boxes"],
            "proposal": _proposal(row),
            "by": row["by__username"] or row["source"],
            "comment": flags[pk].comment if pk in flags else "",
            "gold": access.review and (row["checked__answer"] or 0) == row["label"],
            "view": view,
        }
        for pk, view in workflow_of(project).show(project, list(rows)).items()
        for row in [rows[pk]]
    ]


def _proposal(row: dict[str, Any]) -> dict[str, Any] | None:
    label = row["proposed__name"]
    if not label or row["proposed__retired"]:
        return None
    return {
        "label": label,
        "confidence": row["confidence"],
        "box": row["prediction__box"],
        "heat": row["prediction__model"] is not None,
    }


def show_units(access: Access, unit_ids: Sequence[int], *, openly: bool) -> list[dict[str, Any]]:
    """Unless `openly`, an item that this person is to check looks as though it were waiting."""
    if not unit_ids:
        return []
    found, asked, concealed = Item.objects.filter(unit__in=unit_ids), set(), set()
    if shared := workflow_of(access.project).shared_units:
        # A unit has a hundred items, of which few need a second look.
        found = found.filter(Q(state=State.FLAGGED) if openly else Q(checked__open=True))
    items = show_items(access, found)
    # An item that waits has no label to hide.
    if decided := [item["id"] for item in items if item["state"] != State.WAITING]:
        asked = set() if openly else checks.ask(access.user, decided)
        checks.reveal(access.user, set(decided) - asked)
        if not access.review:
            concealed = set(found.exclude(checks.unconcealed(access)).values_list("pk", flat=True))
    checked = {item["unit"] for item in items if item["id"] in asked}
    units: dict[int, list[dict[str, Any]]] = {unit: [] for unit in unit_ids}
    for item in items:
        if item["id"] in asked:
            # A thumbnail is cut to the first person's box.
            view = item["view"] | ({"thumbnail": item["view"]["picture"]} if item["boxes"] else {})
            units[item["unit"]].append(item | UNLABELLED | {"gold": False, "view": view})
        elif item["id"] in concealed:
            continue
        elif openly or item["state"] == State.WAITING or not (shared or item["unit"] in checked):
            # Beside a checked item, other labels would hint at the answer.
            units[item["unit"]].append(item)
    return [{"id": unit, "items": shown} for unit, shown in units.items() if shown]
