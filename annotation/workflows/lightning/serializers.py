"""The lightning workflow's JSON."""

from typing import Any

from rest_framework import serializers

from annotation.core.endpoints import Id, JobSerializer, Real
from annotation.workflows.lightning.cameras import change_camera
from annotation.workflows.lightning.classes import LIGHTNING
from annotation.workflows.lightning.models import Camera, Sample, Video

MOST_POLYGONS, MOST_CORNERS = 50, 500


class VideoSerializer(serializers.ModelSerializer[Video]):
    file = serializers.CharField(source="asset.file")
    sha256 = serializers.CharField(source="asset.sha256")
    camera = serializers.CharField(source="camera.name")
    started = serializers.DateTimeField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    pictures = serializers.CharField()
    job = JobSerializer()

    class Meta:
        model = Video
        fields = [
            *("id", "file", "sha256", "camera", "started", "verdict", "pulses", "frames", "fps"),
            *("width", "height", "method", "warnings", "pictures", "job"),
        ]


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    camera = serializers.CharField(max_length=100, required=False, allow_blank=True)


class UploadedSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(["added", "duplicate"])
    video = VideoSerializer()


class SampleSerializer(serializers.ModelSerializer[Sample]):
    state = serializers.CharField(source="item.state")
    label = serializers.CharField(source="item.label.name", allow_null=True)  # type: ignore[assignment]
    box = serializers.ListField(child=serializers.IntegerField(), allow_null=True)

    class Meta:
        model = Sample
        fields = ["item", "frame", "first", "last", "seconds", "box", "state", "label"]


class FlashSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Made by the client, so that a retry saves once.")
    frame = Id()
    label = serializers.ChoiceField(LIGHTNING)  # type: ignore[assignment]


class TraceSerializer(serializers.Serializer[Any]):
    frames = serializers.ListField(child=serializers.IntegerField())
    brightness = serializers.ListField(child=serializers.FloatField())


class CameraThresholdsSerializer(serializers.Serializer[Any]):
    fq1 = Real(min_value=0)
    fq2 = Real(min_value=0)
    pulse = Real(min_value=0)


class CameraSerializer(serializers.ModelSerializer[Camera]):
    thresholds = CameraThresholdsSerializer(required=False, help_text="For the camera's method.")
    merge_to_fps = Real(min_value=1, allow_null=True, required=False)
    audit_percent = Real(min_value=0, max_value=100, required=False)
    mask = serializers.ListField(
        required=False,
        max_length=MOST_POLYGONS,
        help_text="Polygons to ignore. A corner is [x, y], as shares of the width and height.",
        child=serializers.ListField(
            min_length=3,
            max_length=MOST_CORNERS,
            child=serializers.ListField(
                min_length=2, max_length=2, child=Real(min_value=0, max_value=1)
            ),
        ),
    )

    class Meta:
        model = Camera
        fields = [
            *("id", "name", "name_pattern", "time_zone", "method", "thresholds", "mask"),
            *("merge_to_fps", "audit_percent"),
        ]

    def create(self, validated_data: dict[str, Any]) -> Camera:
        return self.update(Camera(project=validated_data.pop("project")), validated_data)

    def update(self, instance: Camera, validated_data: dict[str, Any]) -> Camera:
        if thresholds := validated_data.pop("thresholds", None):
            method = validated_data.get("method", instance.method)
            whole = vars(instance.thresholds_for(method)) | thresholds
            validated_data["tuned"] = instance.tuned | {method: whole}
        return change_camera(instance, validated_data)
