"""Endpoints for a project's classes."""

from rest_framework import generics
from rest_framework.serializers import BaseSerializer

from annotation.api.serializers import LabelSerializer
from annotation.core.endpoints import ProjectEndpoint
from annotation.core.labels import add_label, change_label
from annotation.core.models import Label


class LabelEndpoint(ProjectEndpoint):
    queryset = Label.objects.all()
    serializer_class = LabelSerializer
    lookup_field = "number"


class Labels(LabelEndpoint, generics.ListCreateAPIView[Label]):
    """The project's classes."""

    def perform_create(self, serializer: BaseSerializer[Label]) -> None:
        fields = serializer.validated_data
        serializer.instance = add_label(self.project, fields["name"], fields.get("description", ""))


class OneLabel(LabelEndpoint, generics.RetrieveUpdateAPIView[Label]):
    """A class. It can be renamed or retired, and its number never changes."""

    http_method_names = ["get", "patch", "head", "options"]

    def perform_update(self, serializer: BaseSerializer[Label]) -> None:
        serializer.instance = change_label(self.get_object(), serializer.validated_data)
