"""Endpoints for projects."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.accounts.api import IsSiteAdmin
from annotation.api.serializers import ProjectSerializer, SettingsSerializer
from annotation.core.access import projects_of
from annotation.core.contents import Status, status
from annotation.core.endpoints import ProjectEndpoint
from annotation.core.models import Project
from annotation.core.projects import change_project


class Projects(generics.ListCreateAPIView[Project]):
    """The projects that you can see. Only an admin of the whole site can add one."""

    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return projects_of(self.request.user).prefetch_related("labels")

    def get_permissions(self) -> Sequence[Any]:
        return [IsSiteAdmin()] if self.request.method == "POST" else super().get_permissions()


class OneProject(ProjectEndpoint):
    """A project, with its classes and settings."""

    serializer_class = SettingsSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(self.project).data)

    def patch(self, request: Request, slug: str) -> Response:
        """Set the name, the guidelines, the overlap and gold's share."""
        changed = change_project(self.project, self.validated(partial=True))
        return Response(self.get_serializer(changed).data)


class StatusView(ProjectEndpoint):
    @extend_schema(responses=DataclassSerializer(dataclass=Status))
    def get(self, request: Request, slug: str) -> Response:
        """Items by state, class and source."""
        return Response(asdict(status(self.project)))
