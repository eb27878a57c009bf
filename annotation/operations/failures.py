"""Failed jobs, and what each was working on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Model, QuerySet, Value

from annotation.core.models import Asset, Project
from annotation.jobs.models import Job


@dataclass(frozen=True)
class Failure:
    id: int
    kind: str
    project: str
    file: str
    cause: str
    attempts: int
    started: datetime | None


def failed_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.FAILED, dismissed=False)


def describe(jobs: Sequence[Job]) -> list[Failure]:
    about = concerns(jobs)
    return [
        Failure(job.pk, _title(job), *about[job.pk], job.error, job.attempt, job.started)
        for job in jobs
    ]


def _title(job: Job) -> str:
    return job.kind.rpartition(".")[2].replace("_", " ")


def concerns(jobs: Sequence[Job]) -> dict[int, tuple[str, str]]:
    """Each job's project and file, where it has them.

    They are read from whatever table points to the job, so a new workflow need declare nothing.
    """
    slugs = dict(Project.objects.values_list("pk", "slug"))
    about = {job.pk: (slugs.get(job.arguments.get("project", 0), ""), "") for job in jobs}
    for relation in Job._meta.related_objects:
        owner, key = relation.related_model, relation.field.name
        assert not isinstance(owner, str)
        if project := _way(owner, Project, 2):
            has_path = any(field.name == "path" for field in owner._meta.fields)
            asset = _way(owner, Asset, 1)
            file = f"{asset}file" if asset else "path" if has_path else Value("")
            rows = owner._default_manager.filter(**{f"{key}__in": list(about)})
            for pk, slug, name in rows.values_list(key, f"{project}slug", file):
                about[pk] = slug or "", name or ""
    return about


def _way(start: type[Model], goal: type[Model], steps: int) -> str:
    """The lookup that leads from one table to another, as in "station__project__"."""
    keys = {
        field.name: field.related_model
        for field in start._meta.fields
        if isinstance(field.related_model, type)
    }
    ways = [f"{name}__" for name, model in keys.items() if model is goal]
    if not ways and steps > 1:
        onward = {name: _way(model, goal, steps - 1) for name, model in keys.items()}
        ways = [f"{name}__{way}" for name, way in onward.items() if way]
    return ways[0] if ways else ""
