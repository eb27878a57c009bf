"""The lightning workflow's endpoints.

Modules that decode are imported where they are used, so that an idle server does not hold them.
"""

from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.core.actions import Press
from annotation.core.assets import OriginalMissing
from annotation.core.checks import unconcealed
from annotation.core.endpoints import ProjectEndpoint, picture_response
from annotation.core.models import Action, State
from annotation.workflows.lightning import cameras, serializers, videos
from annotation.workflows.lightning.funnel import Funnel, funnel
from annotation.workflows.lightning.models import Camera, Sample, Video
from annotation.workflows.lightning.tuning import Tuning, tuning_of


class VideoEndpoint(ProjectEndpoint):
    workflow = "lightning"
    queryset = Video.objects.select_related("asset", "camera", "job", "project").defer("candidates")
    serializer_class: type[BaseSerializer[Any]] = serializers.VideoSerializer

    def screened(self) -> Video:
        video: Video = self.get_object()
        if not video.verdict:
            raise NotFound("This video has not been screened.")
        return video


class Videos(VideoEndpoint, generics.ListAPIView[Video]):
    """The project's videos, with what screening made of each."""

    filterset_fields = ["verdict"]


class OneVideo(VideoEndpoint, generics.RetrieveAPIView[Video]):
    """A video, with the state of its screening."""


class Upload(VideoEndpoint):
    parser_classes = [MultiPartParser]
    serializer_class = serializers.UploadSerializer
    takes_uploads = True

    @extend_schema(responses=dict.fromkeys((200, 201), serializers.UploadedSerializer))
    def post(self, request: Request, slug: str) -> Response:
        """Add one video. It is screened in the background."""
        form = self.validated()
        camera = cameras.camera_named(self.project, form.get("camera") or Camera.DEFAULT, {})
        video, outcome = videos.add_video(camera, videos.keep_upload(self.project, form["file"]))
        result = serializers.UploadedSerializer({"outcome": outcome, "video": video})
        return Response(result.data, 201 if outcome == "added" else 200)


class Retry(VideoEndpoint):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Screen a video again, with its camera's present settings."""
        videos.screen_again(self.get_object().pk, remeasure=True)
        return Response(status=202)


class Trace(VideoEndpoint):
    serializer_class = serializers.TraceSerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Mean brightness by frame. A long video keeps the brightest frame of each run."""
        from annotation.workflows.lightning.traces import whole
        from labeling.lightning.measures import Measures

        return Response(whole(Measures.load(self.screened().measures_path)))


class Samples(VideoEndpoint):
    """A video's samples, in frame order."""

    to_write = "label"
    serializer_class = serializers.FlashSerializer
    pagination_class = None

    @extend_schema(responses=serializers.SampleSerializer(many=True))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        items = self.get_object().asset.items.filter(unconcealed(self.access))
        samples = Sample.objects.filter(item__in=items.exclude(state=State.WITHDRAWN))
        samples = samples.select_related("item__label").order_by("frame")
        return Response(serializers.SampleSerializer(samples, many=True).data)

    @extend_schema(responses={201: serializers.SampleSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Add a flash that screening missed."""
        from annotation.workflows.lightning.samples import add_flash
        from labeling.media.video import VideoError

        video, flash = self.screened(), self.validated()
        if flash["frame"] >= video.frames:
            raise ValidationError(f"This video's last frame is {video.frames - 1}.")
        press = Press(flash["id"], Action.Kind.LABEL, label=flash["label"])
        try:
            sample = add_flash(self.access, video, flash["frame"], press)
        except (VideoError, OriginalMissing) as error:
            raise ValidationError(f"Cannot read that frame: {error}.") from error
        return Response(serializers.SampleSerializer(sample).data, 201)


class Picture(VideoEndpoint):
    @extend_schema(responses={(200, "image/*"): bytes})
    def get(
        self, request: Request, slug: str, sha256: str, kind: str, frame: str, form: str
    ) -> HttpResponseBase:
        """A `frame`, its `tsc` picture or a `thumbnail`. A `png` is lossless."""
        videos = Video.objects.select_related("asset").defer("candidates")
        video = get_object_or_404(
            videos, asset__project=self.project, asset__sha256=sha256, frames__gt=int(frame)
        )
        path = video.asset.derived / f"{kind}-{int(frame)}.{form}"
        if path.exists():
            return picture_response(path, form)
        from annotation.workflows.lightning.pictures import render
        from labeling.media.video import VideoError

        try:
            return picture_response(render(video, kind, int(frame), form), form)
        except (VideoError, OriginalMissing) as error:
            raise NotFound(f"Cannot read that frame: {error}.") from error


class FunnelView(ProjectEndpoint):
    workflow = "lightning"

    @extend_schema(responses=DataclassSerializer(dataclass=Funnel))
    def get(self, request: Request, slug: str) -> Response:
        """Videos by verdict, pulses, the estimated miss rate and screening's progress."""
        return Response(asdict(funnel(self.project)))


class CameraEndpoint(ProjectEndpoint):
    workflow = "lightning"
    to_read = "manage"
    queryset = Camera.objects.all()
    serializer_class = serializers.CameraSerializer


class Cameras(CameraEndpoint, generics.ListCreateAPIView[Camera]):
    """The project's cameras, with their screening settings."""

    def perform_create(self, serializer: BaseSerializer[Camera]) -> None:
        serializer.save(project=self.project)


class OneCamera(CameraEndpoint, generics.RetrieveUpdateAPIView[Camera]):
    """A camera. New thresholds and time settings are carried to its videos in the background."""

    http_method_names = ["get", "patch", "head", "options"]


class Remeasure(CameraEndpoint):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Screen again the videos that were screened with another method, mask or merging."""
        cameras.remeasure_videos(self.get_object())
        return Response(status=202)


class TuningView(CameraEndpoint):
    @extend_schema(responses=DataclassSerializer(dataclass=Tuning))
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The scores that thresholds are compared with, people's labels, and a suggestion."""
        return Response(asdict(tuning_of(self.get_object())))
