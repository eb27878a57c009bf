"""What a workflow tells the shared parts about itself."""

from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.core.charts import Plot
from annotation.core.models import Box, Item, Project, Role
from annotation.jobs.models import Job
from labeling.media.folders import Found

Row = dict[str, Any]  # an item's values in an export, by column


@dataclass(frozen=True)
class Outcome:
    """What became of one file of an import."""

    file: str
    outcome: str = ""  # added, duplicate or ignored
    error: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    job: Job | None = None  # work on it that is still to do, and may yet refuse it

    def as_row(self) -> dict[str, Any]:
        result = {"error": self.error} if self.error else {"outcome": self.outcome, **self.details}
        return {"file": self.file, **result}


@dataclass(frozen=True)
class ItemPicture:
    """The picture that datasets hold and models see."""

    item_id: int
    key: str  # names its content; empty for an item that never had a picture
    path: Path | None  # None for such an item, and if its original is gone or unreadable
    suffix: str


@dataclass(frozen=True)
class OwnFile:
    """A file of a workflow's own export format: a document, or else a copy of an original."""

    name: str
    text: str = ""
    sha256: str = ""  # of the original


@dataclass(frozen=True)
class Balance:
    """A way to draw as many items of each class, within each stratum."""

    name: str
    title: str
    stratum: Callable[[Row], str]
    most: int | None = None  # of one class in one stratum


@dataclass(frozen=True)
class Feed:
    """A camera or a station, as an operator watches it."""

    name: str
    last_file: datetime | None  # when it arrived
    behind: int  # files or scans that wait for a worker
    behind_since: datetime | None


class Workflow(ABC):
    """Subclass this, and `register` an instance when the workflow's Django app is ready.

    Templates in the folder NAME replace the plain `overview.html`, `review.html` and `tabs.html`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    classes: ClassVar[Mapping[str, str]]  # each name, with the guide's line on it
    background: ClassVar[str]  # the class that means no event
    fixed_classes: ClassVar[bool] = False  # admins cannot add, rename or retire any
    labelled_by: ClassVar[Role] = Role.ANNOTATOR  # besides admins and reviewers
    # People work on a unit together and correct each other, with no queue, reviewer or auto-accept.
    shared_units: ClassVar[bool] = False
    joint_uploads: ClassVar[bool] = False  # it has `import_upload`
    feed_option: ClassVar[str] = ""  # the import option that names a camera or a station
    demo_job: ClassVar[str] = ""  # the job that fills a new `project` with simulated data
    own_format: ClassVar[tuple[str, str, str] | None] = None  # an export's name, title and blurb
    export_columns: ClassVar[Sequence[str]]
    identity_columns: ClassVar[Sequence[str]] = ()  # they tell the items of one original apart
    boxes_note: ClassVar[str] = "Each box is part of its item's label."  # on `boxes_in`
    balances: ClassVar[Sequence[Balance]] = ()  # besides the one by class
    # Its items are events, so that two at one moment, or with like pictures, may be the same one.
    has_events: ClassVar[bool] = True

    def add_import_arguments(self, parser: ArgumentParser) -> None:  # noqa: B027 - optional
        """Options of `skysift import NAME`."""

    def prepare_import(self, project: Project, options: Mapping[str, Any]) -> Any:
        """Check an import's options. The result is handed to `import_files`."""
        return options

    @abstractmethod
    def import_files(
        self,
        project: Project,
        files: Sequence[Found],
        prepared: Any,
        progress: Callable[[float], None],
    ) -> Iterator[Outcome]:
        """Take in files where they lie, reporting the share done."""

    def import_upload(
        self, project: Project, folder: Path, prepared: Any, progress: Callable[[float], None]
    ) -> Iterator[Outcome]:
        """The same for a folder that is about to be deleted, so files must be copied."""
        raise NotImplementedError

    def overview(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        """The context of its overview template."""
        return {}

    @abstractmethod
    def show(self, project: Project, item_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        """What its review script needs for each item, in the order in which to show them.

        Each has at least `file`, and the addresses of a `picture` and a `thumbnail`.
        """

    @abstractmethod
    def export(self, items: QuerySet[Item]) -> Iterator[Sequence[Any]]:
        """Each item's values for `export_columns`, in id order."""

    @abstractmethod
    def pictures(self, items: QuerySet[Item]) -> Iterator[ItemPicture]:
        """Each item's picture, in id order."""

    def feeds(self, project: Project) -> list[Feed]:
        return []

    def check_boxes(self, item_ids: Sequence[int], boxes: Sequence[Box]) -> None:
        raise ValidationError("Items of this project take no boxes.")

    def frozen_pictures(self, project: Project, rows: Sequence[Row]) -> Iterator[ItemPicture]:
        """The pictures as they were when these rows were made. Override it if they can change."""
        return self.pictures(Item.objects.filter(pk__in=[row["id"] for row in rows]))

    def boxes_in(self, row: Row) -> Sequence[Box]:
        """Where the event is in an item's picture, for the formats that detectors read."""
        return list(row["boxes"])

    def own_files(self, project: Project, rows: Iterable[Row]) -> Iterator[OwnFile]:
        """What `own_format` holds for these items, with the labels that their rows give."""
        return iter(())

    def plots(
        self, project: Project, rows: Iterable[Row], progress: Callable[[float], None]
    ) -> list[Plot]:
        """For a dataset's card."""
        return []

    def predictable(self, items: QuerySet[Item]) -> QuerySet[Item]:
        """Those that the current model should be run on."""
        return items

    def acceptable(self, items: QuerySet[Item]) -> QuerySet[Item]:
        """Those that a model may label without a person."""
        return items


WORKFLOWS: dict[str, Workflow] = {}


def register(workflow: Workflow) -> None:
    WORKFLOWS[workflow.name] = workflow


def workflow_of(project: Project) -> Workflow:
    return WORKFLOWS[project.workflow]
