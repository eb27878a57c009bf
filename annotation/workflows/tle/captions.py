"""What is known of an image before anyone looks: its class, boxes, station and group."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from annotation.core.labels import add_label, spelling
from annotation.core.models import Label, Project
from labeling.tle.labels import Entry, LabelsTable, key_of


class UnknownClass(Exception):
    pass


@dataclass
class Captions:
    """From a labels table if there is one, else from the names of folders."""

    project: Project
    add_classes: bool = False
    station: str = ""
    table: LabelsTable | None = None
    table_name: str = ""  # as the user knows it
    table_folder: Path = Path()
    used: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.labels = {spelling(label.name): label for label in self.project.labels.all()}

    def entry_for(self, path: Path, root: Path) -> Entry:
        """`root` is the folder that the user named."""
        if self.table:
            entry = self.table.entry_for(self._relative(path))
            self.used.add(entry.file if entry else "")
            return entry or Entry("")
        below = PurePath(os.path.relpath(path.parent, root)).parts
        for folder in (*reversed(below), root.resolve().name):
            if spelling(folder) in self.labels:
                return Entry("", folder)
        return Entry("", below[-1] if below and self.add_classes else "")

    def label_named(self, name: str) -> Label:
        if spelling(name) not in self.labels:
            if not self.add_classes:
                raise UnknownClass(
                    f"the project has no class {name!r}: allow new ones (--add-classes) to add it"
                )
            self.labels[spelling(name)] = add_label(self.project, name)
        return self.labels[spelling(name)]

    def unmatched(self, folders: list[Path]) -> list[str]:
        """The table's faults, and its rows that should have met an image in these folders."""
        if self.table is None:
            return []
        within = [key_of(self._relative(folder)) for folder in folders]
        return self.table.problems + [
            f"it lists {entry.file}, which is not among the images"
            for key, entry in self.table.entries.items()
            if entry.file not in self.used
            and any(
                set(PurePath(folder).parts) <= {".."} or key.startswith(f"{folder}/")
                for folder in within
            )
        ]

    def _relative(self, path: Path) -> str:
        return os.path.relpath(path.parent.resolve() / path.name, self.table_folder)
