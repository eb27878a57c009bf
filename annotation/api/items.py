"""Endpoints for finding items and looking at them."""

from dataclasses import asdict
from typing import Any

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.api.serializers import MOST_ITEMS, IdList, ItemSerializer, ShownItemSerializer
from annotation.core import checks
from annotation.core.endpoints import Id, ProjectEndpoint
from annotation.core.filters import ItemFilter, matching
from annotation.core.history import Event, history_of
from annotation.core.models import Item
from annotation.core.rest import Pages
from annotation.core.showing import show_items


class ItemEndpoint(ProjectEndpoint):
    queryset = Item.objects.none()
    serializer_class: type[serializers.BaseSerializer[Any]] = ItemSerializer
    filter_backends = ()

    def passing(self) -> QuerySet[Item]:
        found = matching(self.project, self.request.query_params)
        return found.filter(checks.unconcealed(self.access))

    def one(self, pk: int) -> Item:
        return get_object_or_404(self.project.items.filter(checks.unconcealed(self.access)), pk=pk)

    def page_of(self, items: QuerySet[Item]) -> Response:
        # Ids first, so that the database sorts a narrow index and joins only one page.
        page = self.paginate_queryset(items.values("pk")) or []
        return self.get_paginated_response(rows_of([row["pk"] for row in page]))


def rows_of(ids: list[int]) -> list[dict[str, Any]]:
    rows = Item.objects.filter(pk__in=ids).values(
        *("id", "unit", "camera", "taken", "state", "label__name", "boxes", "source"),
        file=F("asset__file"),
        sha256=F("asset__sha256"),
        person=F("by__username"),
    )
    return [{"label": row.pop("label__name"), **row} for row in rows.order_by("pk")]


class Items(ItemEndpoint):
    @extend_schema(
        parameters=[ItemFilter],
        responses=ItemSerializer(many=True),
        operation_id="projects_items_list",
    )
    def get(self, request: Request, slug: str) -> Response:
        """The items that pass the filter, oldest first."""
        items, dated = self.passing(), {"since", "until"} & request.query_params.keys()
        return self.page_of(self._up_to_a_page(items) if dated else items)

    def _up_to_a_page(self, items: QuerySet[Item]) -> QuerySet[Item]:
        """Dates are not in id order, so all that pass would be sorted. But the next page cannot
        reach past the ids of any pageful, and refusing a later id costs less."""
        pages = Pages()
        cursor, size = pages.decode_cursor(self.request), pages.get_page_size(self.request) or 0
        if cursor and (cursor.reverse or cursor.offset):
            return items
        items = items.alias(place=F("pk") + 0)  # so that the index of dates is still the one read
        ahead = items.filter(place__gt=int(cursor.position or 0)) if cursor else items
        some = list(ahead.values_list("pk", flat=True)[: size + 1])
        if len(some) > size:
            return items.filter(place__lte=max(some))
        return Item.objects.filter(pk__in=some)


class OneItem(ItemEndpoint):
    """An item, with its label in force."""

    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(rows_of([self.one(pk).pk])[0])


class History(ItemEndpoint):
    pagination_class = None

    @extend_schema(responses=DataclassSerializer(dataclass=Event, many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Every decision on the item, oldest first, those that were undone too."""
        return Response([asdict(event) for event in history_of(self.one(pk))])


class ShownQuery(serializers.Serializer[Any]):
    id = serializers.ListField(child=Id(), max_length=MOST_ITEMS)


class Shown(ItemEndpoint):
    pagination_class = None

    @extend_schema(parameters=[ShownQuery], responses=ShownItemSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """These items with their proposals and the addresses of their pictures."""
        items = Item.objects.filter(pk__in=self.asked(ShownQuery)["id"])
        return Response(show_items(self.access, items.filter(checks.unconcealed(self.access))))


class GoldSerializer(serializers.Serializer[Any]):
    items = IdList(write_only=True)
    gold = serializers.BooleanField(write_only=True)
    changed = serializers.IntegerField(read_only=True)


class Gold(ItemEndpoint):
    to_write = "review"
    serializer_class = GoldSerializer

    def post(self, request: Request, slug: str) -> Response:
        """Make labelled items gold, so that they test people, or ordinary again."""
        asked = self.validated()
        return Response({"changed": checks.mark_gold(self.project, asked["items"], asked["gold"])})
