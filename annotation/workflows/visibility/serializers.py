"""The JSON of a station's set-up."""

from typing import Any

from rest_framework import serializers

from annotation.core.endpoints import Id, Real
from annotation.workflows.visibility.models import Station, View
from labeling.visibility.sun import LIGHTS

FARTHEST = 200_000  # metres


class ViewSerializer(serializers.ModelSerializer[View]):
    azimuth = Real(min_value=0, max_value=360)

    class Meta:
        model = View
        fields = ["id", "direction", "azimuth", "width", "height"]
        read_only_fields = ["direction", "width", "height"]


class NewViewSerializer(serializers.Serializer[Any]):
    direction = serializers.CharField(max_length=20, default="", allow_blank=True)
    azimuth = Real(min_value=0, max_value=360, default=None, allow_null=True)


class StationSerializer(serializers.ModelSerializer[Station]):
    latitude = Real(min_value=-90, max_value=90, required=False, allow_null=True)
    longitude = Real(min_value=-180, max_value=180, required=False, allow_null=True)
    views = ViewSerializer(many=True, read_only=True)

    class Meta:
        model = Station
        fields = [
            *("id", "name", "latitude", "longitude", "interval_minutes", "name_pattern"),
            *("time_zone", "units", "method", "thresholds", "views"),
        ]
        read_only_fields = ["thresholds"]


class LandmarkSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    distance = Real(min_value=1, max_value=FARTHEST, help_text="In metres.")
    box = serializers.ListField(child=Id(), min_length=4, max_length=4)
    use = serializers.ChoiceField(["both", "day", "night"], default="both")
    replaces = Id(default=None, allow_null=True, write_only=True)

    def validate_box(self, box: list[int]) -> list[int]:
        if not all(box[2:]):
            raise serializers.ValidationError("A box must have a width and a height.")
        return box


class LandmarksFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


class FitSerializer(serializers.Serializer[Any]):
    miss_percent = Real(min_value=0, max_value=50)


class SentPictureSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    direction = serializers.CharField(max_length=20, default="", allow_blank=True)
    time = serializers.DateTimeField(help_text="When it was taken. UTC unless it names an offset.")


class PictureOutcomeSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(["added", "duplicate"])
    warning = serializers.CharField(required=False)


class ReferenceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    file = serializers.FileField(required=False, write_only=True)
    sha256 = serializers.CharField(required=False)
    light = serializers.ChoiceField(LIGHTS, default="", allow_blank=True)
