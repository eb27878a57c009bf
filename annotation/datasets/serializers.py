"""Versions, their cards and exports, as the API takes and gives them."""

from typing import Any

from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.core.endpoints import Id, JobSerializer
from annotation.core.filters import ItemFilter
from annotation.datasets.models import Dataset, Export
from annotation.datasets.survey import REASONS
from annotation.teams.agreement import Agreement

Plain = serializers.Serializer[Any]


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    filter = ItemFilter(required=False)
    balance = serializers.CharField(
        required=False, allow_blank=True, help_text="`class`, or for visibility `month`."
    )
    by = serializers.CharField(source="by.username", read_only=True, allow_null=True)
    job = JobSerializer(read_only=True)

    class Meta:
        model = Dataset
        fields = ["id", "name", "filter", "balance", "by", "created", "job", "items", "checksum"]
        read_only_fields = ["created", "items", "checksum"]


class ExportSerializer(serializers.ModelSerializer[Export]):
    dataset = serializers.CharField(
        source="dataset.name",
        required=False,
        allow_null=True,
        allow_blank=True,
        help_text="A version's name. Without it, the items that have a label now.",
    )
    filter = ItemFilter(required=False)
    job = JobSerializer(read_only=True)
    download = serializers.SerializerMethodField()

    class Meta:
        model = Export
        fields = [
            *("id", "format", "dataset", "filter", "job"),
            *("items", "left_out", "size", "download"),
        ]
        read_only_fields = ["items", "left_out", "size"]

    def get_download(self, export: Export) -> str | None:
        address = f"{export.project.api}exports/{export.pk}/download/"
        return None if export.size is None else address


class CardCounts(Plain):
    items = serializers.IntegerField()
    sources = _counts("By who or what labelled them.")
    splits = _counts("By split.")
    simulated = serializers.IntegerField()


class CardClass(CardCounts):
    number = serializers.IntegerField(help_text="Its id in every export.")
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    background = serializers.BooleanField()
    retired = serializers.BooleanField()


class CardStratum(Plain):
    stratum = serializers.CharField()
    available = serializers.ListField(help_text="Pairs of a class and its count before the draw.")
    kept_each = serializers.IntegerField()


class StraddlingItem(Plain):
    id = serializers.IntegerField()
    split = serializers.CharField()


class StraddlingSet(Plain):
    reasons = serializers.ListField(child=serializers.ChoiceField(list(REASONS)))
    count = serializers.IntegerField()
    items = StraddlingItem(many=True)


class Straddling(Plain):
    looked_for = serializers.ListField(child=serializers.ChoiceField(list(REASONS)))
    untimed = serializers.IntegerField(help_text="Events with no time to compare.")
    unreadable = serializers.IntegerField(help_text="Events whose picture could not be read.")
    count = serializers.IntegerField(help_text="Of sets.")
    items = serializers.IntegerField()
    sets = StraddlingSet(many=True)


class CardPlot(Plain):
    kind = serializers.ChoiceField(["bars", "lines"])
    title = serializers.CharField()
    across = serializers.CharField()
    places = serializers.ListField(help_text="The bars' names, or the points' places across.")
    series = serializers.ListField(help_text="Pairs of a name and its value at each place.")
    note = serializers.CharField(allow_blank=True)


class CardSurvey(Plain):
    straddling = Straddling()
    plots = CardPlot(many=True)


class Card(CardCounts):
    name = serializers.CharField()
    project = serializers.CharField()
    workflow = serializers.CharField()
    created = serializers.DateTimeField()
    filter = ItemFilter()
    balance = serializers.CharField(allow_blank=True)
    checksum = serializers.CharField(help_text="The SHA-256 of its JSON Lines export.")
    columns = serializers.ListField(child=serializers.CharField())
    classes = CardClass(many=True)
    balancing = CardStratum(many=True)
    agreement: Plain = DataclassSerializer(dataclass=Agreement)
    survey_job = JobSerializer()
    survey = CardSurvey(allow_null=True, help_text="Null until its job is done.")


class Baseline(Plain):
    against = Id(help_text="The id of the version that counts as the earlier one.")
