"""The TLE workflow's endpoints."""

import re
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.assets import OriginalMissing
from annotation.core.endpoints import FileEndpoint, JobSerializer, ProjectEndpoint, picture_response
from annotation.workflows.tle import uploads
from annotation.workflows.tle.models import Upload

BOX = re.compile(r"([0-9]{1,5}),([0-9]{1,5}),([0-9]{1,5}),([0-9]{1,5})")


class ImageUploadSerializer(serializers.ModelSerializer[Upload]):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Upload
        fields = ["id", "job", "counts", "remarks"]


class ImageFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    path = serializers.CharField(
        max_length=1000, default="", allow_blank=True, trim_whitespace=False
    )


class ImportOptionsSerializer(serializers.Serializer[Any]):
    add_classes = serializers.BooleanField(default=False)
    station = serializers.CharField(max_length=80, default="", allow_blank=True)


class UploadEndpoint(ProjectEndpoint):
    workflow = "tle"
    to_read = "manage"
    queryset = Upload.objects.all()


class Begin(UploadEndpoint):
    @extend_schema(request=None, responses={201: ImageUploadSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Begin an upload. Send it images, zips, XML and a labels table, and then finish it."""
        return Response(ImageUploadSerializer(uploads.begin(self.project)).data, 201)


class OneUpload(UploadEndpoint, generics.RetrieveAPIView[Upload]):
    serializer_class = ImageUploadSerializer


class Receive(UploadEndpoint):
    parser_classes = [MultiPartParser]
    serializer_class = ImageFileSerializer
    takes_uploads = True

    @extend_schema(responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        uploads.receive(self.get_object(), **self.validated())
        return Response(status=204)


class Finish(UploadEndpoint):
    serializer_class = ImportOptionsSerializer

    @extend_schema(responses={202: ImageUploadSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Import the upload's files, in the background."""
        upload = uploads.finish(self.get_object().pk, **self.validated())
        return Response(ImageUploadSerializer(upload).data, 202)


class ImagePicture(FileEndpoint):
    workflow = "tle"

    @extend_schema(
        parameters=[
            OpenApiParameter("box", description="x,y,width,height for a thumbnail to show")
        ],
        responses={(200, "image/*"): bytes},
    )
    def get(
        self, request: Request, slug: str, sha256: str, kind: str, form: str
    ) -> HttpResponseBase:
        """The `picture`, the same `filtered`, or a `thumbnail`. A `png` has every pixel."""
        asset = get_object_or_404(self.project.assets, sha256=sha256)
        if (path := asset.derived / f"{kind}.{form}").exists():
            return picture_response(path, form)
        from annotation.workflows.tle.pictures import picture_file, thumbnail

        try:
            if kind != "thumbnail":
                return picture_response(picture_file(asset, kind, form), form)
            box = BOX.fullmatch(request.query_params.get("box", ""))
            return picture_response(thumbnail(asset, box and [*map(int, box.groups())]), "jpg")
        except OriginalMissing as error:
            raise NotFound(f"Cannot read the picture: {error}.") from error
