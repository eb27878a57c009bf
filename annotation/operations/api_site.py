"""Endpoints for admins of the whole site."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.accounts.api import IsSiteAdmin
from annotation.core.rest import Pages
from annotation.jobs.dispatch import resume_all
from annotation.jobs.models import Job
from annotation.operations.failures import Failure, describe, failed_jobs
from annotation.operations.status import SiteStatus, site_status


class SiteEndpoint(GenericAPIView[Job]):
    filter_backends = ()
    queryset = failed_jobs()
    permission_classes = [IsSiteAdmin]


class SiteStatusSerializer(DataclassSerializer[SiteStatus]):
    class Meta:
        dataclass = SiteStatus


class FailureSerializer(DataclassSerializer[Failure]):
    class Meta:
        dataclass = Failure


class RetriedSerializer(serializers.Serializer[Any]):
    retried = serializers.IntegerField()


class Status(SiteEndpoint):
    @extend_schema(responses=SiteStatusSerializer, operation_id="site_status")
    def get(self, request: Request) -> Response:
        """Workers, queues, cameras and stations, watch folders and free disk."""
        return Response(asdict(site_status()))


class NewestFirst(Pages):
    ordering = "-pk"


class Failures(SiteEndpoint):
    pagination_class = NewestFirst

    @extend_schema(responses=FailureSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Failed jobs, with their causes."""
        page = self.paginate_queryset(failed_jobs()) or []
        return self.get_paginated_response([asdict(failure) for failure in describe(page)])


class RetryAll(SiteEndpoint):
    @extend_schema(request=None, responses=RetriedSerializer, operation_id="failures_retry_all")
    def post(self, request: Request) -> Response:
        """Queue every failed job again."""
        return Response({"retried": resume_all(failed_jobs())})


class Retry(SiteEndpoint):
    @extend_schema(request=None, responses=RetriedSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Queue a failed job again."""
        get_object_or_404(failed_jobs(), pk=pk)
        return Response({"retried": resume_all(failed_jobs().filter(pk=pk))})


class Dismiss(SiteEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Take a failure off the list. Its file is still shown as failed in its project."""
        get_object_or_404(failed_jobs(), pk=pk)
        Job.objects.filter(pk=pk).update(dismissed=True)
        return Response(status=204)


class Metrics(SiteEndpoint):
    @extend_schema(responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """The status, for Prometheus."""
        from annotation.operations.metrics import exposition  # most servers are never asked

        return HttpResponse(exposition(), "text/plain; version=0.0.4; charset=utf-8")
