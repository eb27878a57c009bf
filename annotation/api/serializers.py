"""The JSON that all workflows share."""

from typing import Any

from rest_framework import serializers

from annotation.core.actions import MOST_AT_ONCE
from annotation.core.endpoints import Id
from annotation.core.filters import ItemFilter
from annotation.core.labels import MOST_CLASSES
from annotation.core.models import Action, Label, Project
from annotation.core.projects import create_project
from annotation.core.workflow import WORKFLOWS

MOST_ACTIONS, MOST_ITEMS, MOST_UNITS, LONGEST_COMMENT = 200, 1000, 50, 2000
MOST_BOXES = 100


class BoxField(serializers.ListField):
    """x, y, width and height, in pixels."""

    def __init__(self, **options: Any) -> None:
        super().__init__(child=Id(), min_length=4, max_length=4, **options)


class IdList(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=Id(), max_length=MOST_AT_ONCE, **options)

    def run_child_validation(self, data: list[Any]) -> list[Any]:
        # Validating each of 100,000 through its field would take longer than labelling them.
        plain = all(type(one) is int and 0 <= one < 2**63 for one in data)
        return data if plain else list(super().run_child_validation(data))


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


class SettingsSerializer(serializers.ModelSerializer[Project]):
    labels = LabelSerializer(many=True, read_only=True)

    class Meta:
        model = Project
        read_only_fields = ["slug", "workflow", "simulated", "labels"]
        fields = [
            *read_only_fields,
            *("name", "guidelines", "overlap_people", "overlap_percent", "gold_percent"),
        ]


class ItemSerializer(serializers.Serializer[Any]):
    id = Id()
    unit = Id()
    file = serializers.CharField()
    sha256 = serializers.CharField()
    camera = serializers.CharField(allow_blank=True)
    taken = serializers.DateTimeField(allow_null=True)
    state = serializers.CharField()
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    boxes = serializers.ListField(child=BoxField())
    source = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    person = serializers.CharField(allow_null=True)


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
    confidence = serializers.FloatField(allow_null=True)
    box = BoxField(allow_null=True)
    heat = serializers.BooleanField(help_text="It has a Grad-CAM map.")


class ShownItemSerializer(serializers.Serializer[Any]):
    id = Id()
    unit = Id()
    state = serializers.CharField()
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    boxes = serializers.ListField(child=BoxField())
    proposal = ProposalSerializer(allow_null=True)
    by = serializers.CharField(allow_blank=True)
    comment = serializers.CharField(allow_blank=True)
    gold = serializers.BooleanField(help_text="Only reviewers and admins are told.")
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
    kind = serializers.ChoiceField([k for k in Action.Kind.values if k != Action.Kind.REVERT])
    items = IdList(required=False)
    filter = ItemFilter(required=False, help_text="In place of items: all that pass it.")
    proposals = IdList(required=False, help_text="To confirm: each item's proposed class number.")
    seen = serializers.BooleanField(
        required=False, help_text="You saw the items' labels, so this is no blind answer."
    )
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    label_id = serializers.IntegerField(min_value=0, max_value=MOST_CLASSES, required=False)
    boxes = serializers.ListField(child=BoxField(), max_length=MOST_BOXES, required=False)
    comment = serializers.CharField(max_length=LONGEST_COMMENT, allow_blank=True, required=False)
    undoes = serializers.UUIDField(required=False)

    def validate_filter(self, chosen: dict[str, Any]) -> dict[str, Any]:
        # A script's unset variable would otherwise label the whole project.
        for key in self.initial_data["filter"]:
            if chosen.get(key) in (None, []):
                raise serializers.ValidationError(f"{key} is empty.")
        return chosen


class OutcomeSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(allow_null=True, allow_blank=True)
    outcome = serializers.ChoiceField(["saved", "duplicate", "refused"])
    items = serializers.IntegerField(required=False, help_text="How many it decided.")
    disputes = serializers.IntegerField(
        required=False, help_text="How many went to a reviewer, since another person disagrees."
    )
    error = serializers.CharField(required=False)
