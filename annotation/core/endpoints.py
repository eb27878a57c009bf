"""What REST endpoints build on, those of workflows too."""

import math
from pathlib import Path
from typing import Any, ClassVar

from django.http import HttpResponse, HttpResponseBase
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotation.core.access import Access, Right, require
from annotation.core.models import Project
from annotation.jobs.models import Job

Form = type[serializers.Serializer[Any]]


class ProjectEndpoint(GenericAPIView[Any]):
    """An endpoint under /api/v1/projects/SLUG/. Only admins write, unless it says otherwise."""

    to_read: ClassVar[Right] = "view"
    to_write: ClassVar[Right] = "manage"
    workflow: ClassVar[str] = ""
    project_field: ClassVar[str] = "project"  # how its queryset reaches the project
    takes_uploads: ClassVar[bool] = False  # any other request's body must be small
    access: Access

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        right = self.to_read if request.method in SAFE_METHODS else self.to_write
        self.access = require(request.user, self.kwargs["slug"], right, self.workflow)

    @property
    def project(self) -> Project:
        return self.access.project

    def get_queryset(self) -> Any:
        return super().get_queryset().filter(**{self.project_field: self.project})

    def validated(self, form: Form | None = None, *, partial: bool = False) -> dict[str, Any]:
        """The body, checked by `form`, or else by the endpoint's own serializer."""
        return _checked((form or self.get_serializer)(data=self.request.data, partial=partial))

    def asked(self, form: Form) -> dict[str, Any]:
        """The address's query, checked."""
        return _checked(form(data=self.request.query_params))


def _checked(form: serializers.BaseSerializer[Any]) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)


def picture_response(picture: Path | bytes, form: str) -> HttpResponseBase:
    """For an address that holds the picture's hash, so that a browser may keep it for good."""
    content = picture.read_bytes() if isinstance(picture, Path) else picture
    content_type = "image/jpeg" if form == "jpg" else "image/png"
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    return HttpResponse(content, content_type, headers=headers)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**63 - 1, **options)


class Real(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not math.isfinite(value):  # "nan" passes every bound
            self.fail("invalid")
        return value


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["state", "progress", "error"]
