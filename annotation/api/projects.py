"""Endpoints for projects and their items."""

from dataclasses import asdict

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.api.serializers import ItemSerializer, ProjectSerializer
from annotation.core.access import projects_of
from annotation.core.endpoints import ProjectEndpoint
from annotation.core.models import Item, Project, State
from annotation.core.projects import Status, status


class Projects(generics.ListCreateAPIView[Project]):
    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return projects_of(self.request.user).prefetch_related("labels")

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if request.method == "POST" and not request.user.is_superuser:
            raise PermissionDenied("Only an admin of the whole site can add a project.")


class OneProject(ProjectEndpoint):
    serializer_class = ProjectSerializer

    def get(self, request: Request, slug: str) -> Response:
        return Response(self.get_serializer(self.project).data)


class StatusView(ProjectEndpoint):
    @extend_schema(responses=DataclassSerializer(dataclass=Status))
    def get(self, request: Request, slug: str) -> Response:
        """Items by state, class and source."""
        return Response(asdict(status(self.project)))


class ItemFilter(django_filters.FilterSet):  # type: ignore[misc]
    label = django_filters.CharFilter("label__name")

    class Meta:
        model = Item
        fields = ["state", "source"]


class Items(ProjectEndpoint, generics.ListAPIView[Item]):
    queryset = Item.objects.exclude(state=State.WITHDRAWN).select_related("asset", "label")
    serializer_class = ItemSerializer
    filterset_class = ItemFilter
