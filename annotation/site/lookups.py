"""Finding what a command names, and refusing in words when it is not there."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from annotation.site.console import UsageError

if TYPE_CHECKING:
    from annotation.core.models import Project


def project_named(slug: str) -> "Project":
    from annotation.core.models import Project

    projects = {project.slug: project for project in Project.objects.all()}
    if slug not in projects:
        known = (
            f"The projects are: {', '.join(sorted(projects))}." if projects else "There are none."
        )
        raise UsageError(f"there is no project {slug!r}. {known}")
    return projects[slug]


@contextmanager
def as_usage_errors() -> Iterator[None]:
    from django.core.exceptions import ValidationError

    try:
        yield
    except ValidationError as error:
        raise UsageError(" ".join(error.messages)) from error
