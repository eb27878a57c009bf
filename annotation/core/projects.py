"""Making and changing projects, the demos among them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotation.core import checks
from annotation.core.models import Label, Project
from annotation.core.workflow import WORKFLOWS, workflow_of
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job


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
            project = create_project(f"demo-{name}", name, title, simulated=True)
            if workflow.demo_job:
                enqueue(workflow.demo_job, project=project.pk)


def demo_under_way(project: Project) -> Job | None:
    jobs = Job.objects.filter(state__in=Job.UNFINISHED, kind=workflow_of(project).demo_job)
    return jobs.first() if project.simulated else None
