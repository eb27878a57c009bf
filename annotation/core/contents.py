"""What a project holds, at a cost that does not grow with its items."""

from collections import Counter
from dataclasses import dataclass

from django.db import connection

from annotation.core import tally
from annotation.core.models import Project, Source, State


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
