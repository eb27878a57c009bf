"""What a workflow tells the shared parts about itself."""

from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.core.models import Asset, Item, Project, Role
from annotation.jobs.models import Job


@dataclass(frozen=True)
class Intake:
    """How a workflow took a file: whether it was new, and the job that reads it."""

    added: bool
    job: Job


@dataclass(frozen=True)
class ExportRow:
    columns: Mapping[str, Any]
    picture: str  # a path; text, since an export makes one for every item


class Workflow(ABC):
    """Subclass this, and `register` an instance when the workflow's Django app is ready.

    Its templates are in the folder NAME: `overview.html`, `review.html` and `tabs.html`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    classes: ClassVar[Mapping[str, str]]  # each name, with the guide's line on it
    labelled_by: ClassVar[Role]  # besides admins and reviewers
    urls: ClassVar[str]  # the module with its own pages and endpoints
    export_columns: ClassVar[Sequence[str]]

    @abstractmethod
    def add_import_arguments(self, parser: ArgumentParser) -> None:
        """Options of `skysift import NAME`."""

    @abstractmethod
    def prepare_import(self, project: Project, options: Mapping[str, Any]) -> Any:
        """Check an import's options. The result is handed to `take` with each file."""

    @abstractmethod
    def wants(self, path: Path) -> bool:
        """Whether a file met in a folder is meant for this workflow."""

    @abstractmethod
    def take(self, asset: Asset, prepared: Any) -> Intake:
        """Start work on a file, or take up work that failed. Runs inside a transaction."""

    @abstractmethod
    def start_demo(self, project: Project) -> None:
        """Fill a new project with simulated data, in the background."""

    @abstractmethod
    def overview(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        """The context of its overview template."""

    @abstractmethod
    def show(self, project: Project, item_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        """What its review script needs for each item, in the order in which to show them."""

    @abstractmethod
    def export(self, items: QuerySet[Item]) -> Iterator[ExportRow]:
        """A row for each item, in id order."""


WORKFLOWS: dict[str, Workflow] = {}


def register(workflow: Workflow) -> None:
    WORKFLOWS[workflow.name] = workflow


def workflow_of(project: Project) -> Workflow:
    return WORKFLOWS[project.workflow]
