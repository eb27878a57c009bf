"""Endpoints for the review page: take units, save presses, hand units back."""

from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.core import queue
from annotation.core.actions import Press, perform
from annotation.core.checks import unconcealed
from annotation.core.endpoints import ProjectEndpoint
from annotation.core.filters import first_message
from annotation.core.models import State
from annotation.core.showing import show_units
from annotation.core.workflow import workflow_of


class ReviewEndpoint(ProjectEndpoint):
    to_write = "label"
    pagination_class = None
    filter_backends = ()


class Claim(ReviewEndpoint):
    serializer_class = serializers.ClaimSerializer

    @extend_schema(responses=serializers.ClaimedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Lease units to label. Nobody else is given them for 30 minutes from the last renewal."""
        ask = self.validated()
        if ask["flagged"] and not self.access.review:
            raise PermissionDenied("Only reviewers and admins settle flags.")
        claimed = queue.claim(self.access, **ask)
        units = show_units(self.access, claimed.new, openly=ask["flagged"])
        counts = {"waiting": claimed.waiting, "skipped": claimed.skipped}
        return Response({"kept": claimed.kept, "units": units, **counts})


class ClaimItem(ReviewEndpoint):
    @extend_schema(request=None, responses={200: serializers.UnitSerializer, 409: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Lease the unit of one item, labelled or not."""
        items = self.project.items.filter(unconcealed(self.access)).exclude(state=State.WITHDRAWN)
        item = get_object_or_404(items, pk=pk)
        if workflow_of(self.project).shared_units:
            raise ValidationError("In this workflow people share a unit, and nobody leases it.")
        if not queue.claim_unit(self.access, item.unit_id):
            return Response({"detail": "Someone else has this item open."}, 409)
        return Response(show_units(self.access, [item.unit_id], openly=self.access.review)[0])


class Release(ReviewEndpoint):
    serializer_class = serializers.ReleaseSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Let leases run out within seconds, unless they are renewed."""
        queue.release_soon(self.access, self.validated()["units"])
        return Response(status=204)


class Skips(ReviewEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Be offered again the units that you skipped."""
        queue.skips(self.access).delete()
        return Response(status=204)


class Actions(ReviewEndpoint):
    @extend_schema(
        request=serializers.PressSerializer(many=True),
        responses=serializers.OutcomeSerializer(many=True),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Save a list of actions, in order. One that is refused does not stop the rest."""
        presses: Any = request.data
        if not isinstance(presses, list) or len(presses) > serializers.MOST_ACTIONS:
            raise ValidationError(f"Send a list of at most {serializers.MOST_ACTIONS} actions.")
        return Response([self._save(press) for press in presses])

    def _save(self, data: Any) -> dict[str, Any]:
        press = serializers.PressSerializer(data=data)
        sent = data.get("id") if isinstance(data, dict) else None
        outcome = {"id": sent if isinstance(sent, str) else None}
        try:
            if not press.is_valid():
                raise ValidationError(first_message(press.errors))
            action, new = perform(self.access, Press(**press.validated_data))
        except ValidationError as error:
            return outcome | {"outcome": "refused", "error": " ".join(error.messages)}
        counts = {"items": action.items, "disputes": action.disputes}
        return outcome | {"outcome": "saved" if new else "duplicate"} | counts
