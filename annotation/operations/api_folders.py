"""Endpoints for a project's watch folders, and for searches for its moved originals."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotation.core.endpoints import JobSerializer, ProjectEndpoint
from annotation.operations import folders
from annotation.operations.models import Entry, Folder, Search
from annotation.operations.searching import start_search


class FolderSerializer(serializers.ModelSerializer[Folder]):
    problem = serializers.CharField(source="trouble", read_only=True)
    settling = serializers.SerializerMethodField()
    refused = serializers.SerializerMethodField()

    class Meta:
        model = Folder
        read_only_fields = ["looked", "added", "duplicate", "ignored"]
        fields = ["id", "path", "feed", "problem", *read_only_fields, "settling", "refused"]

    @cached_property
    def counts(self) -> dict[int, folders.Counts]:
        return folders.counts_of(self.context["view"].project.folders.all())

    def get_settling(self, folder: Folder) -> int:
        return self.counts.get(folder.pk, folders.Counts()).settling

    def get_refused(self, folder: Folder) -> int:
        return self.counts.get(folder.pk, folders.Counts()).refused


class RefusedSerializer(serializers.ModelSerializer[Entry]):
    file = serializers.CharField()
    cause = serializers.CharField()

    class Meta:
        model = Entry
        fields = ["file", "cause", "noticed"]


class SearchSerializer(serializers.ModelSerializer[Search]):
    job = JobSerializer(read_only=True)

    class Meta:
        model = Search
        fields = ["id", "path", "job", "missing", "found"]
        read_only_fields = ["missing", "found"]


class FolderEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Folder.objects.select_related("job")
    serializer_class: type[BaseSerializer[Any]] = FolderSerializer


class Folders(FolderEndpoint, generics.ListCreateAPIView[Folder]):
    """The folders that workers watch for this project."""

    def perform_create(self, serializer: BaseSerializer[Folder]) -> None:
        serializer.instance = folders.watch(self.project, **serializer.validated_data)


class OneFolder(FolderEndpoint, generics.RetrieveDestroyAPIView[Folder]):
    """A watch folder. Deleting it stops the watching: its files and their items stay."""

    def perform_destroy(self, instance: Folder) -> None:
        folders.stop_watching(instance)


class Look(FolderEndpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Look at every file now, and try the refused ones again."""
        folders.look_again(self.get_object())
        return Response(status=204)


class Refused(FolderEndpoint):
    @extend_schema(responses=RefusedSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Its refused files, with their causes."""
        folder: QuerySet[Folder] = Folder.objects.filter(pk=self.get_object().pk)
        page = self.paginate_queryset(folders.refused_in(folder))
        return self.get_paginated_response(RefusedSerializer(page, many=True).data)


class SearchEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Search.objects.select_related("job")
    serializer_class = SearchSerializer


class Searches(SearchEndpoint, generics.ListCreateAPIView[Search]):
    """Searches of a folder for originals that have moved. They are matched by hash."""

    def perform_create(self, serializer: BaseSerializer[Search]) -> None:
        serializer.instance = start_search(self.project, serializer.validated_data["path"])


class OneSearch(SearchEndpoint, generics.RetrieveAPIView[Search]):
    """A search, with how many originals it found."""
