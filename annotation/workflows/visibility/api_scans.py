"""Endpoints for scans and reports."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.core.endpoints import Id, ProjectEndpoint
from annotation.workflows.visibility import judging
from annotation.workflows.visibility.console import ShownScan, show_scan
from annotation.workflows.visibility.history import (
    History,
    Published,
    history,
    latest_report,
    published,
)
from annotation.workflows.visibility.models import Scan
from annotation.workflows.visibility.serializers import FARTHEST
from labeling.visibility.compass import OCTANTS
from labeling.visibility.rules import FLAGS

MOST_LANDMARKS, LONGEST_HISTORY_HOURS = 10_000, 24 * 366


class ScanSerializer(serializers.ModelSerializer[Scan]):
    id = serializers.IntegerField(source="pk")

    class Meta:
        model = Scan
        fields = ["id", "station", "time", "proposed_metar"]


class WhichScanSerializer(serializers.Serializer[Any]):
    scan = Id(required=False)
    item = Id(required=False)
    station = Id(required=False)


class JudgementSerializer(serializers.Serializer[Any]):
    visible = serializers.ListField(child=Id(), max_length=MOST_LANDMARKS, default=list)
    obscured = serializers.ListField(child=Id(), max_length=MOST_LANDMARKS, default=list)
    unusable = serializers.ListField(child=Id(), max_length=360, default=list, help_text="Views.")
    minimum_direction = serializers.CharField(default="", allow_blank=True, help_text="Among ties.")


class PreviewSerializer(serializers.Serializer[Any]):
    report = serializers.DictField()
    advice = serializers.ListField(child=serializers.CharField(), help_text="Its flags, in words.")
    decisive = serializers.ListField(child=Id(), help_text="Items whose flip changes the group.")


class OverrideSerializer(serializers.Serializer[Any]):
    prevailing = serializers.IntegerField(min_value=0, max_value=FARTHEST)
    reason = serializers.CharField(max_length=2000)
    minimum = serializers.IntegerField(
        min_value=0, max_value=FARTHEST, default=None, allow_null=True
    )
    direction = serializers.ChoiceField(OCTANTS, default="", allow_blank=True)


class PublishSerializer(JudgementSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that a retry publishes once.")
    amends = Id(default=None, help_text="Refuse unless the scan has this many reports.")
    expected = serializers.CharField(
        default="", help_text="Refuse unless this is the computed group."
    )
    override = OverrideSerializer(default=None, allow_null=True)


class HoursSerializer(serializers.Serializer[Any]):
    hours = serializers.IntegerField(min_value=1, max_value=LONGEST_HISTORY_HOURS, default=24)


class ScanEndpoint(ProjectEndpoint):
    workflow = "visibility"
    to_write = "label"
    queryset = Scan.objects.select_related("station__project", "job")
    project_field = "station__project"


class Scans(ScanEndpoint, generics.ListAPIView[Scan]):
    """The scans of the project's stations."""

    serializer_class = ScanSerializer
    filterset_fields = {"station__name": ["exact"], "time": ["gte", "lt"]}


class Console(ScanEndpoint):
    @extend_schema(
        parameters=[WhichScanSerializer], responses=DataclassSerializer(dataclass=ShownScan)
    )
    def get(self, request: Request, slug: str) -> Response:
        """A scan with its pictures, landmarks and reports: the one asked for, else the latest."""
        which = self.asked(WhichScanSerializer)
        fields = {"scan": "pk", "item": "unit__items", "station": "station"}
        scans: QuerySet[Scan] = self.get_queryset()
        scans = scans.filter(**{fields[key]: pk for key, pk in which.items()})
        if (scan := scans.order_by("time").last()) is None:
            raise NotFound("No scan has arrived yet.")
        return Response(asdict(show_scan(scan)))


class Preview(ScanEndpoint):
    serializer_class = JudgementSerializer

    @extend_schema(responses=PreviewSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """The report that these states would make. Nothing is saved."""
        report, decisive = judging.preview(self.get_object(), judging.Judgement(**self.validated()))
        return Response(
            {
                "report": asdict(report),
                "decisive": decisive,
                "advice": [FLAGS[flag] for flag in report.flags],
            }
        )


class Publish(ScanEndpoint):
    serializer_class = PublishSerializer

    @extend_schema(responses={201: DataclassSerializer(dataclass=Published)})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Publish a report of these states, or amend the last. Items left out are unjudged."""
        scan, fields = self.get_object(), self.validated()
        id, override = fields.pop("id"), fields.pop("override")
        report = judging.publish(
            self.access,
            scan,
            id,
            judging.Judgement(**fields),
            judging.Override(**override) if override else None,
        )
        return Response(asdict(published(report)), 201)


class LatestReport(ScanEndpoint):
    @extend_schema(responses=DataclassSerializer(dataclass=Published))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The last version of the report on the station's latest published scan."""
        if (report := latest_report(get_object_or_404(self.project.stations, pk=pk))) is None:
            raise NotFound("This station has published nothing yet.")
        return Response(asdict(published(report)))


class StationHistory(ScanEndpoint):
    @extend_schema(parameters=[HoursSerializer], responses=DataclassSerializer(dataclass=History))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Reports and proposals in the hours up to the station's latest scan."""
        station = get_object_or_404(self.project.stations, pk=pk)
        return Response(asdict(history(station, **self.asked(HoursSerializer))))
