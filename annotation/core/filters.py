"""The one filter over items. The grid's address, the API, bulk labels and datasets all take it."""

from collections.abc import Mapping
from datetime import UTC, datetime, time
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from rest_framework import serializers

from annotation.accounts.users import find_user
from annotation.core.endpoints import Real
from annotation.core.labels import finder
from annotation.core.models import Item, Project, Source, State

MOST_CHOICES = 100
SHOWN_STATES = [State.WAITING.value, State.LABELLED.value, State.FLAGGED.value]


class AnyOf(serializers.ListField):
    """One value or several. In an address, the name is repeated."""

    def __init__(self, child: Any, help_text: str) -> None:
        super().__init__(child=child, required=False, max_length=MOST_CHOICES, help_text=help_text)

    def to_internal_value(self, data: Any) -> list[Any]:
        values = data if isinstance(data, list) else [data]
        return super().to_internal_value([value for value in values if value != ""])


class ItemFilter(serializers.Serializer[Any]):
    state = AnyOf(serializers.ChoiceField(SHOWN_STATES), "Any of these states.")
    label = AnyOf(serializers.CharField(), "Any of these classes, by name.")  # type: ignore[assignment]
    proposal = AnyOf(serializers.CharField(), "A model or rule proposes one of these classes.")
    confidence_from = Real(min_value=0, max_value=1, required=False)
    confidence_to = Real(min_value=0, max_value=1, required=False)
    source = AnyOf(serializers.ChoiceField(Source.values), "Who or what labelled it.")  # type: ignore[assignment]
    person = AnyOf(serializers.CharField(), "The user whose label or flag it has.")
    camera = AnyOf(serializers.CharField(), "Its camera's or station's name.")
    since = serializers.DateField(required=False, help_text="Taken on or after this day, UTC.")
    until = serializers.DateField(required=False, help_text="Taken on or before this day, UTC.")
    gold = serializers.ChoiceField(["yes", "no"], required=False)

    def to_internal_value(self, data: Any) -> Any:
        # A misspelt key would otherwise select, and perhaps label, the whole project.
        if isinstance(data, dict) and not hasattr(data, "getlist"):
            if unknown := sorted(data.keys() - self.fields.keys()):
                known = ", ".join(self.fields)
                raise serializers.ValidationError({unknown[0]: [f"No such filter. Use {known}."]})
            data = {key: value for key, value in data.items() if value not in ("", None)}
        return super().to_internal_value(data)


def cleaned(given: Mapping[str, Any]) -> dict[str, Any]:
    """A filter from an address or from JSON, with only what it sets, fit to be stored as JSON."""
    form = ItemFilter(data=given)
    if not form.is_valid():
        raise ValidationError([f"{key}: {first_message(why)}" for key, why in form.errors.items()])
    return {key: value for key, value in form.data.items() if value != []}


def matching(project: Project, given: Mapping[str, Any]) -> QuerySet[Item]:
    """The items that pass. Raises ValidationError, also for an unknown class."""
    chosen = cleaned(given)
    wanted: dict[str, Any] = {
        "state__in": chosen.get("state"),
        "source__in": chosen.get("source"),
        "camera__in": chosen.get("camera"),
        "by__in": [_person(name) for name in chosen.get("person", ())] or None,
        "label__in": _labels(project, chosen.get("label")),
        "proposed__in": _labels(project, chosen.get("proposal")),
        "confidence__gte": chosen.get("confidence_from"),
        "confidence__lte": chosen.get("confidence_to"),
        "taken__gte": _moment(chosen.get("since"), time.min),
        "taken__lte": _moment(chosen.get("until"), time.max),
    }
    wanted = {lookup: value for lookup, value in wanted.items() if value is not None}
    items = project.items.filter(**wanted).exclude(state=State.WITHDRAWN)
    if "gold" in chosen:
        gold = Q(pk__in=project.checks.filter(gold=True, open=True).values("item"))
        items = items.filter(gold if chosen["gold"] == "yes" else ~gold)
    return items


def first_message(errors: Any) -> str:
    """The first among a serializer's errors, which nest as their field does."""
    if isinstance(errors, str):
        return errors
    if isinstance(errors, dict):
        key, inner = next(iter(errors.items()))
        return (f"{key}: " if isinstance(key, str) else "") + first_message(inner)
    return first_message(errors[0])


def _labels(project: Project, names: list[str] | None) -> list[int] | None:
    return [label.pk for label in map(finder(project.labels.all()), names)] if names else None


def _person(name: str) -> int:
    # Unknown is the same as idle, so that a filter does not tell who has an account.
    user = find_user(name)
    return user.pk if user else 0


def _moment(day: str | None, clock: time) -> datetime | None:
    return datetime.combine(datetime.fromisoformat(day), clock, UTC) if day else None
