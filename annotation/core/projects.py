"""Making projects and counting what is in them."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count

from annotation.core.models import Label, Project, Source, State
from annotation.core.workflow import WORKFLOWS


@transaction.atomic
def create_project(slug: str, workflow: str, name: str = "", *, simulated: bool = False) -> Project:
    project = Project(slug=slug, name=name or slug, workflow=workflow, simulated=simulated)
    project.full_clean()
    project.save()
    Label.objects.bulk_create(
        Label(
            project=project,
            number=number,
            name=name,
            description=description,
            background=name == WORKFLOWS[workflow].background,
        )
        for number, (name, description) in enumerate(WORKFLOWS[workflow].classes.items())
    )
    return project


@transaction.atomic
def add_demos() -> None:
    """On a home with no project, add a simulated one for each workflow."""
    if not Project.objects.exists():
        for name, workflow in WORKFLOWS.items():
            title = f"{workflow.title} demo"
            workflow.start_demo(create_project(f"demo-{name}", name, title, simulated=True))


@dataclass(frozen=True)
class Status:
    project: str
    items: int
    labelled: int
    waiting: int
    flagged: int
    classes: dict[str, int]
    sources: dict[str, int]


def status(project: Project) -> Status:
    states, labels, sources = Counter[str](), Counter[int | None](), Counter[str]()
    for state, label, source, count in project.items.values_list(
        "state", "label", "source"
    ).annotate(count=Count("*")):
        states[state] += count
        if state == State.LABELLED:
            labels[label] += count
            sources[source] += count
    return Status(
        project=project.slug,
        items=states.total() - states[State.WITHDRAWN],
        labelled=states[State.LABELLED],
        waiting=states[State.WAITING],
        flagged=states[State.FLAGGED],
        classes={label.name: labels[label.pk] for label in project.labels.all()},
        sources={source: sources[source] for source in Source.values},
    )
