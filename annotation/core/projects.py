"""Making projects and counting what is in them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from annotation.core import checks, tally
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
def change_project(project: Project, changes: Mapping[str, Any]) -> Project:
    for field, value in changes.items():
        setattr(project, field, value)
    project.full_clean()
    project.save(update_fields=list(changes))
    if changes.keys() & {"overlap_people", "overlap_percent"}:
        checks.follow_settings(project)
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
    for state, label, source, count in tally.counts(project):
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


def cameras_of(project: Project) -> list[str]:
    """The cameras or stations that its items came from."""
    # From each name to the next in the index. DISTINCT would read a row for every item.
    query = """
        WITH RECURSIVE names(name) AS (
            SELECT MIN(camera) FROM core_item WHERE project_id = %s AND camera > ''
            UNION ALL
            SELECT (SELECT MIN(camera) FROM core_item WHERE project_id = %s AND camera > name)
            FROM names WHERE name IS NOT NULL
        )
        SELECT name FROM names WHERE name IS NOT NULL
    """
    with connection.cursor() as cursor:
        cursor.execute(query, [project.pk, project.pk])
        return [name for (name,) in cursor.fetchall()]
