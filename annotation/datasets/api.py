"""Endpoints for exports."""

from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from annotation.core.endpoints import FileEndpoint, JobSerializer, ProjectEndpoint
from annotation.datasets.exporting import start_export
from annotation.datasets.models import Export


class ExportSerializer(serializers.ModelSerializer[Export]):
    job = JobSerializer(read_only=True)
    download = serializers.SerializerMethodField()

    class Meta:
        model = Export
        fields = ["id", "format", "job", "items", "size", "download"]
        read_only_fields = ["items", "size"]

    def get_download(self, export: Export) -> str | None:
        address = f"{export.project.api}exports/{export.pk}/download/"
        return None if export.size is None else address


class ExportEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Export.objects.select_related("job", "project")
    serializer_class = ExportSerializer


class Exports(ExportEndpoint, generics.ListCreateAPIView[Export]):
    def perform_create(self, serializer: BaseSerializer[Export]) -> None:
        serializer.instance = start_export(self.project, serializer.validated_data["format"])


class OneExport(ExportEndpoint, generics.RetrieveAPIView[Export]):
    pass


class Download(ExportEndpoint, FileEndpoint):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        export = self.get_object()
        if export.size is None or not export.path.exists():
            raise NotFound("This export is not ready.")
        name = f"{slug}-{export.job.created:%Y%m%d-%H%M%S}{export.suffix}"
        return FileResponse(export.path.open("rb"), as_attachment=True, filename=name)
