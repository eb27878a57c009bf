"""The endpoint that gives the grid its items, in order."""

from typing import Any

from django.db.models import F
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.items import ItemEndpoint
from annotation.core.actions import MOST_AT_ONCE
from annotation.core.endpoints import Id, JobSerializer
from annotation.core.filters import ItemFilter

ORDERS = ("oldest", "newest", "proposal", "uncertain", "copies")


class OrderQuery(serializers.Serializer[Any]):
    order = serializers.ChoiceField(
        ORDERS,
        default=ORDERS[0],
        help_text="`proposal` keeps like proposals together, the surest first. "
        "`copies` leaves only near-duplicates, set by set.",
    )
    like = Id(required=False, help_text="In place of an order: the most like this item first.")


class WallSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(child=Id())
    more = serializers.BooleanField(help_text=f"Over {MOST_AT_ONCE:,} pass, and the rest are cut.")
    sets = serializers.ListField(child=Id(), help_text="The size of each set of near-duplicates.")
    job = JobSerializer(allow_null=True, help_text="Pictures are being compared: ask again.")


class Wall(ItemEndpoint):
    @extend_schema(parameters=[ItemFilter, OrderQuery], responses=WallSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The ids of all items that pass the filter."""
        asked = self.asked(OrderQuery)
        order = "" if "like" in asked else asked["order"]
        label, sure = F("proposed"), F("confidence")
        keys: dict[str, list[Any]] = {
            "newest": ["-pk"],
            "proposal": [label.asc(nulls_last=True), sure.desc(nulls_last=True), "pk"],
            "uncertain": [sure.asc(nulls_last=True), "pk"],
        }
        found = self.passing().order_by(*keys.get(order, ["pk"]))
        ids = list(found.values_list("pk", flat=True)[: MOST_AT_ONCE + 1])
        ids, more = ids[:MOST_AT_ONCE], len(ids) > MOST_AT_ONCE
        answer = {"ids": ids, "more": more, "sets": [], "job": None}
        if order in ("", "copies"):
            answer |= self._by_likeness(ids, asked.get("like"))
        return Response(answer)

    def _by_likeness(self, ids: list[int], like: int | None) -> dict[str, Any]:
        from annotation.similarity import index, search

        if like is not None:
            self.one(like)
        if job := index.ensure(self.project):
            return {"ids": [], "job": JobSerializer(job).data}
        if like is not None:
            others = [item for item in ids if item != like]
            return {"ids": search.most_like(self.project, like, [like, *others])[:MOST_AT_ONCE]}
        sets = search.copies(self.project, ids)
        return {"ids": [item for one in sets for item in one], "sets": [len(one) for one in sets]}
