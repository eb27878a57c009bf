"""Endpoints for files that are sent one by one and imported together."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core import uploads
from annotation.core.endpoints import JobSerializer, ProjectEndpoint
from annotation.core.models import Upload


class JointUploadSerializer(serializers.ModelSerializer[Upload]):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Upload
        fields = ["id", "job", "counts", "remarks"]


class UploadedFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    path = serializers.CharField(
        max_length=1000, default="", allow_blank=True, trim_whitespace=False
    )


class ImportOptionsSerializer(serializers.Serializer[Any]):
    add_classes = serializers.BooleanField(default=False)
    station = serializers.CharField(max_length=80, default="", allow_blank=True)


class UploadEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Upload.objects.all()


class Begin(UploadEndpoint):
    @extend_schema(request=None, responses={201: JointUploadSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Begin an upload. Send it images with their XML and tables, and then finish it."""
        return Response(JointUploadSerializer(uploads.begin(self.project)).data, 201)


class OneUpload(UploadEndpoint, generics.RetrieveAPIView[Upload]):
    """An upload, with what became of its files."""

    serializer_class = JointUploadSerializer


class Receive(UploadEndpoint):
    """Add one file to an upload that is not yet finished."""

    parser_classes = [MultiPartParser]
    serializer_class = UploadedFileSerializer
    takes_uploads = True

    @extend_schema(responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        uploads.receive(self.get_object(), **self.validated())
        return Response(status=204)


class Finish(UploadEndpoint):
    serializer_class = ImportOptionsSerializer

    @extend_schema(responses={202: JointUploadSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Import the upload's files, in the background."""
        upload = uploads.finish(self.get_object().pk, **self.validated())
        return Response(JointUploadSerializer(upload).data, 202)
