"""Units as the review page receives them."""

from collections.abc import Sequence
from typing import Any

from annotation.core.decisions import standing
from annotation.core.models import Item, Prediction, Project, State
from annotation.core.workflow import workflow_of


def show_units(project: Project, unit_ids: Sequence[int]) -> list[dict[str, Any]]:
    found = Item.objects.filter(unit__in=unit_ids).exclude(state=State.WITHDRAWN)
    items = found.select_related("label").in_bulk()
    views = workflow_of(project).show(project, list(items))
    decided = standing([pk for pk, item in items.items() if item.state != State.WAITING])
    proposals = {
        item: {"label": label, "confidence": confidence, "box": box}
        for item, label, confidence, box in Prediction.objects.filter(
            item__in=list(items), hidden=False, label__retired=False
        ).values_list("item", "label__name", "confidence", "box")
    }
    units: dict[int, list[dict[str, Any]]] = {unit: [] for unit in unit_ids}
    for item in map(items.__getitem__, views):
        action = decided[item.pk].action if item.pk in decided else None
        units[item.unit_id].append(
            {
                "id": item.pk,
                "state": item.state,
                "label": item.label and item.label.name,
                "boxes": item.boxes,
                "proposal": proposals.get(item.pk),
                "by": action.user.username if action else item.source,
                "comment": action.comment if action else "",
                "view": views[item.pk],
            }
        )
    return [{"id": unit, "items": shown} for unit, shown in units.items() if shown]
