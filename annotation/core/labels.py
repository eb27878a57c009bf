"""A project's classes: finding one by a name as people spell it, and changing them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max

from annotation.core import tally
from annotation.core.models import TRUSTED, Label, Project
from annotation.core.workflow import workflow_of

MOST_CLASSES = 100


def spelling(name: str) -> str:
    """What is left of a name without its case, separators and plural: blue_jets is Blue Jet."""
    plain = "".join(letter for letter in name.casefold() if letter not in " _-")
    return plain.removesuffix("s") or plain


def finder(labels: Iterable[Label]) -> Callable[[str], Label]:
    """Finds one of these by name, however it is spelt, and refuses any other."""
    known = {spelling(label.name): label for label in labels}

    def find(name: str) -> Label:
        if (label := known.get(spelling(name))) is None:
            names = ", ".join(one.name for one in known.values())
            raise ValidationError(f"{name!r} is not one of the classes: {names}.")
        return label

    return find


@transaction.atomic
def add_label(project: Project, name: str, description: str = "") -> Label:
    project.lock()
    number = project.labels.aggregate(last=Max("number"))["last"] + 1
    if number >= MOST_CLASSES:
        raise ValidationError(f"A project has at most {MOST_CLASSES} classes.")
    return change_label(
        Label(project=project, number=number), {"name": name, "description": description}
    )


def change_label(label: Label, changes: Mapping[str, Any]) -> Label:
    """Its items follow a rename, and keep the label when it is retired."""
    if workflow_of(label.project).fixed_classes:
        raise ValidationError(f"The classes of a {label.project.workflow} project are fixed.")
    for field, value in changes.items():
        setattr(label, field, value)
    for other in label.project.labels.exclude(pk=label.pk):
        if spelling(other.name) == spelling(label.name):
            raise ValidationError(f"There is already a class named {other.name}.")
    if label.background and label.retired:
        raise ValidationError(f"{label.name} is the class for no event, and cannot be retired.")
    label.full_clean()
    label.save()
    return label


def with_examples(project: Project) -> list[tuple[Label, str]]:
    """Each class, with the address of a picture that people gave it to, if there is one."""
    labels, chosen = list(project.labels.all()), {}
    if workflow_of(project).fixed_classes:  # their guide is in words alone
        return [(label, "") for label in labels]
    trusted = {label for _, label, source, _ in tally.counts(project) if source in TRUSTED}
    for label in (label for label in labels if label.pk in trusted):
        # The earliest, so that the guide does not change while someone works.
        items = project.items.filter(label=label, source__in=TRUSTED).exclude(checked__open=True)
        chosen[label.pk] = items.values_list("pk", flat=True).first() or 0
    views = workflow_of(project).show(project, list(chosen.values()))
    return [
        (label, views.get(chosen.get(label.pk, 0), {}).get("thumbnail", "")) for label in labels
    ]
