"""The endpoint for pictures of still images."""

import re

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotation.core.assets import OriginalMissing
from annotation.core.endpoints import ProjectEndpoint, picture_response

ADDRESS = (
    r"^images/(?P<sha256>[0-9a-f]{64})/(?P<kind>picture|filtered|thumbnail)\.(?P<form>jpg|png)$"
)
BOX = re.compile(r"([0-9]{1,5}),([0-9]{1,5}),([0-9]{1,5}),([0-9]{1,5})")


class ImagePicture(ProjectEndpoint):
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
        from annotation.core.pictures import picture_file, thumbnail
        from labeling.media.image import ImageError

        try:
            if kind != "thumbnail":
                return picture_response(picture_file(asset, kind, form), form)
            box = BOX.fullmatch(request.query_params.get("box", ""))
            return picture_response(thumbnail(asset, box and [*map(int, box.groups())]), "jpg")
        except (OriginalMissing, ImageError) as error:
            raise NotFound(f"Cannot read the picture: {error}.") from error
