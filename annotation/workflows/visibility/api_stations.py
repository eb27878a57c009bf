"""Endpoints for setting a station up, and for a camera to send its pictures."""

from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.settings import api_settings

from annotation.core.assets import OriginalMissing, keep, original_path, register_assets
from annotation.core.endpoints import ProjectEndpoint
from annotation.workflows.visibility import advice, scans, serializers, stations
from annotation.workflows.visibility.models import Landmark, Reference, Station, View
from annotation.workflows.visibility.refusals import naming, size_of
from labeling.visibility import landmarks, records
from labeling.visibility.compass import name_of


class StationEndpoint(ProjectEndpoint):
    workflow = "visibility"
    queryset = Station.objects.prefetch_related("views")
    serializer_class: type[BaseSerializer[Any]] = serializers.StationSerializer


class Stations(StationEndpoint, generics.ListCreateAPIView[Station]):
    """The project's stations, with their views."""

    def perform_create(self, serializer: BaseSerializer[Station]) -> None:
        serializer.instance = stations.change_station(
            Station(project=self.project), serializer.validated_data
        )


class OneStation(StationEndpoint, generics.RetrieveUpdateAPIView[Station]):
    """A station. A change has its latest unpublished scans pre-labelled again."""

    http_method_names = ["get", "patch", "head", "options"]

    def perform_update(self, serializer: BaseSerializer[Station]) -> None:
        serializer.instance = stations.change_station(self.get_object(), serializer.validated_data)
        scans.set_up_changed(serializer.instance)


class AddView(StationEndpoint):
    """Add a view towards a compass point or an azimuth, unless the station has it."""

    serializer_class = serializers.NewViewSerializer

    @extend_schema(responses={201: serializers.ViewSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        station, fields = self.get_object(), self.validated()
        if not fields["direction"] and fields["azimuth"] is None:
            raise ValidationError("Give a compass point or an azimuth.")
        direction = fields["direction"] or name_of(fields["azimuth"])
        view = stations.view_towards(station, direction, fields["azimuth"])
        return Response(serializers.ViewSerializer(view).data, 201)


class ImportLandmarks(StationEndpoint):
    parser_classes = [MultiPartParser]
    serializer_class = serializers.LandmarksFileSerializer

    @extend_schema(responses=serializers.StationSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Add or replace landmarks, by name, from a table or an observation."""
        station, file = self.get_object(), self.validated()["file"]
        with naming(file.name):
            stations.add_landmarks(station, landmarks.read_landmarks(file.temporary_file_path()))
        scans.set_up_changed(station)
        return Response(serializers.StationSerializer(self.get_object()).data)


class FitThreshold(StationEndpoint):
    serializer_class = serializers.FitSerializer

    @extend_schema(responses=serializers.StationSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Fit the method's threshold to the station's decisions, at an accepted miss rate."""
        advice.fit_threshold(self.get_object(), **self.validated())
        return Response(serializers.StationSerializer(self.get_object()).data)


class SendPicture(StationEndpoint):
    parser_classes = [MultiPartParser]
    serializer_class = serializers.SentPictureSerializer
    takes_uploads = True

    @extend_schema(responses=serializers.PictureOutcomeSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Add one picture to the scan of its time. It is pre-labelled in the background."""
        from annotation.workflows.visibility.arrivals import PictureFile
        from annotation.workflows.visibility.importing import Choices, add_picture

        station, fields = self.get_object(), self.validated()
        name, path = fields["file"].name, Path(fields["file"].temporary_file_path())
        size, view = (
            size_of(path, name),
            stations.view_towards(station, fields["direction"], guessed=True),
        )
        picture = PictureFile(name, "", keep(path, name), size)
        return Response(add_picture(Choices(self.project), view, fields["time"], picture).as_row())


class ViewEndpoint(ProjectEndpoint):
    workflow = "visibility"
    queryset = View.objects.select_related("station")
    project_field = "station__project"
    pagination_class = None
    filter_backends = ()


class OneView(ViewEndpoint, generics.RetrieveUpdateDestroyAPIView[View]):
    """A view. It can be deleted only while none of its landmarks is part of a scan."""

    http_method_names = ["get", "patch", "delete", "head", "options"]
    serializer_class = serializers.ViewSerializer

    def perform_update(self, serializer: BaseSerializer[View]) -> None:
        view = self.get_object()
        azimuth = serializer.validated_data.get("azimuth", view.azimuth) % 360
        if view.station.views.filter(azimuth=azimuth).exclude(pk=view.pk).exists():
            raise ValidationError("Another view has that azimuth.")
        serializer.save(azimuth=azimuth)
        scans.set_up_changed(view.station, view)

    def perform_destroy(self, instance: View) -> None:
        if not instance.removable:
            raise ValidationError("A view whose landmarks are part of a scan cannot be removed.")
        instance.delete()


class Landmarks(ViewEndpoint):
    """A view's present landmarks."""

    serializer_class = serializers.LandmarkSerializer

    @extend_schema(responses=serializers.LandmarkSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(self.get_serializer(stations.active(self.get_object()), many=True).data)

    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Add a landmark. One that it `replaces` is retired, so that old scans stay true."""
        view, fields = self.get_object(), self.validated()
        replaces, box = fields.pop("replaces"), tuple(fields.pop("box"))
        landmark = stations.draw_landmark(view, records.Landmark(box=box, **fields), replaces)
        scans.set_up_changed(view.station, view)
        return Response(self.get_serializer(landmark).data, 201)


class RetireLandmark(ViewEndpoint):
    """Retire a landmark. Published scans keep it."""

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int, landmark: int) -> Response:
        view = self.get_object()
        row = get_object_or_404(Landmark, view=view, pk=landmark)
        row.retired = True
        row.save(update_fields=["retired"])
        scans.set_up_changed(view.station, view)
        return Response(status=204)


class AddReference(ViewEndpoint):
    parser_classes = [*api_settings.DEFAULT_PARSER_CLASSES, MultiPartParser]
    serializer_class = serializers.ReferenceSerializer
    takes_uploads = True

    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Make a clear picture a reference: a `file`, or the `sha256` of one in the project."""
        view, fields = self.get_object(), self.validated()
        if file := fields.get("file"):
            size = size_of(path := Path(file.temporary_file_path()), file.name)
            (asset,) = register_assets(self.project, [keep(path, file.name)]).values()
        elif "sha256" not in fields:
            raise ValidationError("Give a file or a sha256.")
        else:
            asset = get_object_or_404(self.project.assets, sha256=fields["sha256"])
            try:
                size = size_of(original_path(asset), asset.name)
            except OriginalMissing as error:
                raise ValidationError(f"{asset.name}: {error}") from error
        reference = stations.add_reference(view, asset, size, fields["light"])
        scans.set_up_changed(view.station, view)
        return Response({"id": reference.pk, "sha256": asset.sha256, "light": reference.light}, 201)


class RemoveReference(ViewEndpoint):
    """Stop using a picture as a reference."""

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int, reference: int) -> Response:
        view = self.get_object()
        get_object_or_404(Reference, view=view, pk=reference).delete()
        scans.set_up_changed(view.station, view)
        return Response(status=204)
