"""Endpoints for versions and exports."""

from dataclasses import asdict

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.core.endpoints import ProjectEndpoint
from annotation.datasets import serializers, versions
from annotation.datasets.card import frozen_card
from annotation.datasets.comparing import Comparison, compare
from annotation.datasets.exporting import start_export
from annotation.datasets.models import Dataset, Export


class DatasetEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Dataset.objects.select_related("job", "by").defer("facts", "survey")
    serializer_class = serializers.DatasetSerializer


class Datasets(DatasetEndpoint, generics.ListCreateAPIView[Dataset]):
    """Named versions. A new one is frozen when its job is done."""

    def perform_create(self, serializer: BaseSerializer[Dataset]) -> None:
        given = serializer.validated_data
        serializer.instance = versions.freeze(self.project, **given, by=self.access.user)


class OneDataset(DatasetEndpoint, generics.RetrieveDestroyAPIView[Dataset]):
    """A version. Deleting it removes its exports too, and no label."""

    def perform_destroy(self, instance: Dataset) -> None:
        versions.delete(instance)


class DatasetCard(DatasetEndpoint):
    @extend_schema(responses=serializers.Card)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A frozen version's data card."""
        dataset = versions.require_frozen(self.get_object())
        later = {"survey": dataset.survey, "survey_job": dataset.survey_job}
        return Response(serializers.Card(frozen_card(dataset) | later).data)


class DatasetChanges(DatasetEndpoint):
    @extend_schema(
        parameters=[serializers.Baseline], responses=DataclassSerializer(dataclass=Comparison)
    )
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """What changed from another version to this one, with some item ids for each change.

        Its `kind` is `added`, `removed`, `relabelled`, `boxes`, `split` or `source`.
        """
        after = self.get_object()
        before = get_object_or_404(
            self.get_queryset(), pk=self.asked(serializers.Baseline)["against"]
        )
        comparison = compare(versions.require_frozen(before), versions.require_frozen(after))
        return Response(asdict(comparison))


class ExportEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Export.objects.select_related("job", "project", "dataset").defer("dataset__survey")
    serializer_class = serializers.ExportSerializer


class Exports(ExportEndpoint, generics.ListCreateAPIView[Export]):
    """An export can be downloaded when its job is done."""

    def perform_create(self, serializer: BaseSerializer[Export]) -> None:
        given = serializer.validated_data
        serializer.instance = start_export(
            self.project,
            given["format"],
            dataset=given.get("dataset", {}).get("name") or "",
            filter=given.get("filter", {}),
        )


class OneExport(ExportEndpoint, generics.RetrieveAPIView[Export]):
    """An export, with the state of its job."""


class Download(ExportEndpoint):
    """The file of a finished export."""

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        export = self.get_object()
        if export.size is None or not export.path.exists():
            raise NotFound("This export is not ready.")
        which = export.dataset.name if export.dataset else f"{export.job.created:%Y%m%d-%H%M%S}"
        kind = f"-{export.format}" if export.suffix == ".zip" else ""
        name = f"{slug}-{slugify(which.replace('.', '-'), allow_unicode=True)}{kind}{export.suffix}"
        return FileResponse(export.path.open("rb"), as_attachment=True, filename=name)
