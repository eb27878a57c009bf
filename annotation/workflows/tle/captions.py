"""What is known of an image before anyone looks: its class, boxes, station and group."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from annotation.core.assets import whole_path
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
    sorted_roots: dict[Path, bool] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.labels = {spelling(label.name): label for label in self.project.labels.all()}

    def entry_for(self, path: Path, root: Path) -> tuple[Entry, str]:
        """Its entry, and any doubt about it. `root` is the folder that the user named."""
        if self.table:
            entry = self.table.entry_for(self._relative(path))
            self.used.add(entry.file if entry else "")
            return entry or Entry(""), ""
        below = PurePath(os.path.relpath(path.parent, root)).parts
        folders = [root.resolve().name, *below]
        for depth in reversed(range(len(folders))):
            # Sprite/Jellyfish is Sprite-Jellyfish.
            for name in ("-".join(folders[depth : depth + 2]), folders[depth]):
                if spelling(name) in self.labels:
                    return Entry("", name), ""
        if below and self.add_classes:
            return Entry("", below[-1]), ""
        doubt = below and self._has_class_folders(root) and f"no class is named {below[0]!r}"
        return Entry(""), doubt or ""

    def _has_class_folders(self, root: Path) -> bool:
        if root not in self.sorted_roots:
            self.sorted_roots[root] = any(
                spelling(one.name) in self.labels for one in root.iterdir()
            )
        return self.sorted_roots[root]

    def label_named(self, name: str) -> Label:
        if spelling(name) not in self.labels:
            if not self.add_classes:
                raise UnknownClass(
                    f"the project has no class {name!r}: allow new ones (--add-classes) to add it"
                )
            self.labels[spelling(name)] = add_label(self.project, name)
        if self.labels[spelling(name)].retired:
            raise UnknownClass(f"the class {name!r} is retired")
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
        return os.path.relpath(whole_path(path), self.table_folder)
