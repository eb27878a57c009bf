"""Endpoints for models and the learning loop."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.items import ItemEndpoint
from annotation.api.serializers import BoxField, ItemSerializer
from annotation.core.endpoints import Id, JobSerializer, ProjectEndpoint, Real
from annotation.core.models import Prediction
from annotation.jobs import dispatch
from annotation.learning import loop, outside
from annotation.learning.audit import disputed
from annotation.learning.models import Loop, ModelVersion
from inference.recipes import BACKBONES, OPTIMISERS, WEIGHTS

MOST_EPOCHS = 10_000


class VersionSerializer(serializers.ModelSerializer[ModelVersion]):
    job = JobSerializer()
    recipe = serializers.DictField(source="recipe_fields")

    class Meta:
        model = ModelVersion
        fields = [
            "id",
            "job",
            "recipe",
            "automatic",
            "counts",
            "epochs",
            "report",
            "note",
            "discarded",
        ]


class TrainSerializer(serializers.Serializer[Any]):
    recipe = serializers.CharField(required=False, allow_blank=True)
    backbone = serializers.ChoiceField(BACKBONES, required=False, allow_blank=True)
    weights = serializers.ChoiceField(WEIGHTS, required=False, allow_blank=True)
    optimiser = serializers.ChoiceField(OPTIMISERS, required=False, allow_blank=True)
    epochs = serializers.IntegerField(
        min_value=1, max_value=MOST_EPOCHS, required=False, allow_null=True
    )


class LoopSerializer(serializers.ModelSerializer[Loop]):
    budget_percent = Real(min_value=0.1, max_value=50, allow_null=True, required=False)

    class Meta:
        model = Loop
        fields = ["current", "retrain", "order", "budget_percent", "breach", "calibration"]
        read_only_fields = ["current", "breach", "calibration"]


class VersionEndpoint(ProjectEndpoint):
    to_read = "review"
    queryset = ModelVersion.objects.select_related("job")
    serializer_class = VersionSerializer


class Versions(VersionEndpoint, generics.ListAPIView[ModelVersion]):
    """The project's models."""

    @extend_schema(request=TrainSerializer, responses={201: VersionSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Train a model in the background. What is left out comes from the recipe."""
        asked = self.validated(TrainSerializer)
        choices: dict[str, Any] = {key: value or None for key, value in asked.items()}
        return Response(VersionSerializer(loop.start_training(self.project, **choices)).data, 201)


class OneVersion(VersionEndpoint, generics.RetrieveAPIView[ModelVersion]):
    """A model, with its training and its test results."""


class Steer(VersionEndpoint):
    @extend_schema(request=None, operation_id="projects_models_steer")
    def post(self, request: Request, slug: str, pk: int, verb: str) -> Response:
        """`cancel` training, `resume` it from its last checkpoint, or `use` the model."""
        version = self.get_object()
        if verb == "use":
            loop.make_current(version)
        else:
            {"cancel": dispatch.cancel, "resume": dispatch.resume}[verb](version.job)
        return Response(VersionSerializer(self.get_object()).data)


class LoopView(ProjectEndpoint):
    """The current model, and the settings of retraining and auto-accept."""

    to_read = "review"
    serializer_class = LoopSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(LoopSerializer(loop.loop_of(self.project)).data)

    def patch(self, request: Request, slug: str) -> Response:
        """Set retraining, the queue's order, and the error budget that turns auto-accept on."""
        return Response(LoopSerializer(loop.change_loop(self.project, self.validated())).data)


class TakeBack(ProjectEndpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Switch auto-accept off, and return its labels to the queue."""
        loop.take_back_accepted(self.project)
        return Response(status=204)


class Disputed(ItemEndpoint):
    to_read = "review"

    @extend_schema(responses=ItemSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Labels that the current model confidently disputes."""
        return self.page_of(disputed(loop.loop_of(self.project)))


class OutsideSerializer(serializers.Serializer[Any]):
    item = Id()
    label = serializers.CharField()  # type: ignore[assignment]
    confidence = Real(min_value=0, max_value=1, default=None, allow_null=True)
    box = BoxField(default=None, allow_null=True)


class PredictionsSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(max_length=100, write_only=True, help_text="Its name.")
    predictions = serializers.ListField(
        child=OutsideSerializer(), max_length=outside.MOST_AT_ONCE, write_only=True
    )
    saved = serializers.IntegerField(
        read_only=True, help_text="Auto-accept's blind items take none."
    )


class Predictions(ProjectEndpoint):
    serializer_class = PredictionsSerializer

    def post(self, request: Request, slug: str) -> Response:
        """Propose labels from a model of your own. People confirm them like any proposal."""
        sent = self.validated()
        guesses = [outside.Proposal(**one) for one in sent["predictions"]]
        return Response({"saved": outside.propose(self.project, sent["model"], guesses)})

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Remove all outside proposals. The project's own model then makes its own."""
        outside.withdraw(self.project)
        return Response(status=204)


class Heat(ProjectEndpoint):
    @extend_schema(responses={(200, "image/png"): bytes})
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """Grad-CAM for the item's proposal: a small grey map that spans the whole picture."""
        shown = Prediction.objects.filter(hidden=False, heat__isnull=False)
        heat = get_object_or_404(shown, item__project=self.project, pk=pk).heat
        return HttpResponse(bytes(heat or b""), "image/png", headers={"Cache-Control": "no-store"})
