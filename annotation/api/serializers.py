"""The JSON that all workflows share."""

from typing import Any

from rest_framework import serializers

from annotation.core.endpoints import Id, JobSerializer
from annotation.core.labels import MOST_CLASSES
from annotation.core.models import Action, Item, Label, Project
from annotation.core.projects import create_project
from annotation.core.workflow import WORKFLOWS
from annotation.datasets.models import Export

MOST_ACTIONS, MOST_ITEMS, MOST_UNITS, LONGEST_COMMENT = 200, 1000, 50, 2000


MOST_BOXES = 100


class BoxField(serializers.ListField):
    """x, y, width and height, in pixels."""

    def __init__(self, **options: Any) -> None:
        super().__init__(child=Id(), min_length=4, max_length=4, **options)


class LabelSerializer(serializers.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = ["number", "name", "description", "background", "retired"]
        read_only_fields = ["number", "background"]


class ProjectSerializer(serializers.ModelSerializer[Project]):
    workflow = serializers.ChoiceField(list(WORKFLOWS))
    labels = LabelSerializer(many=True, read_only=True)

    class Meta:
        model = Project
        fields = ["slug", "name", "workflow", "simulated", "labels"]
        read_only_fields = ["simulated"]
        extra_kwargs = {"name": {"required": False}}

    def create(self, validated_data: dict[str, Any]) -> Project:
        return create_project(**validated_data)


class ItemSerializer(serializers.ModelSerializer[Item]):
    file = serializers.CharField(source="asset.file")
    label = serializers.CharField(source="label.name", allow_null=True)  # type: ignore[assignment]

    class Meta:
        model = Item
        fields = ["id", "unit", "file", "state", "label", "boxes", "source"]


class ClaimSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(min_value=0, max_value=MOST_UNITS, default=1)
    keep = serializers.ListField(
        child=Id(), max_length=MOST_ITEMS, default=list, help_text="Units whose lease to renew."
    )
    page = serializers.CharField(
        max_length=32, default="", help_text="Tells one user's tabs apart."
    )
    flagged = serializers.BooleanField(default=False, help_text="Take flagged units (reviewers).")


class ProposalSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    confidence = serializers.FloatField()
    box = BoxField(allow_null=True)


class ShownItemSerializer(serializers.Serializer[Any]):
    id = Id()
    state = serializers.CharField()
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    boxes = serializers.ListField(child=BoxField())
    proposal = ProposalSerializer(allow_null=True)
    by = serializers.CharField()
    comment = serializers.CharField()
    view = serializers.DictField(help_text="What the project's workflow shows.")


class UnitSerializer(serializers.Serializer[Any]):
    id = Id()
    items = ShownItemSerializer(many=True)


class ClaimedSerializer(serializers.Serializer[Any]):
    kept = serializers.ListField(child=Id())
    units = UnitSerializer(many=True)
    waiting = serializers.IntegerField(help_text="Items in this queue, whoever holds them.")
    skipped = serializers.IntegerField(help_text="Units in this queue that you have skipped.")


class ReleaseSerializer(serializers.Serializer[Any]):
    units = serializers.ListField(child=Id(), max_length=MOST_ITEMS)


class PressSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Made by the client, so that a retry saves once.")
    kind = serializers.ChoiceField(Action.Kind.values)
    items = serializers.ListField(child=Id(), max_length=MOST_ITEMS, required=False)
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    label_id = serializers.IntegerField(min_value=0, max_value=MOST_CLASSES, required=False)
    boxes = serializers.ListField(child=BoxField(), max_length=MOST_BOXES, required=False)
    comment = serializers.CharField(max_length=LONGEST_COMMENT, allow_blank=True, required=False)
    undoes = serializers.UUIDField(required=False)


class OutcomeSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(allow_null=True)
    outcome = serializers.ChoiceField(["saved", "duplicate", "refused"])
    error = serializers.CharField(required=False)


class ExportSerializer(serializers.ModelSerializer[Export]):
    job = JobSerializer(read_only=True)
    download = serializers.SerializerMethodField()

    class Meta:
        model = Export
        fields = ["id", "format", "job", "items", "size", "download"]
        read_only_fields = ["items", "size"]

    def get_download(self, export: Export) -> str | None:
        address = f"/api/v1/projects/{export.project.slug}/exports/{export.pk}/download/"
        return None if export.size is None else address
