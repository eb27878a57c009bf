"""What is known of an image before anyone looks: its class, boxes, station and group."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from annotation.core.labels import add_label, spelling
from annotation.core.models import Label, Project
from annotation.core.reading import rarely_collecting
from annotation.workflows.tle.label_files import Export, Table
from labeling.tle.exports import is_json, read_export
from labeling.tle.labels import Entry


class UnknownClass(Exception):
    pass


@dataclass
class Captions:
    """From a table or other tools' exports if there are any, else from the names of folders."""

    project: Project
    add_classes: bool = False
    station: str = ""
    table: Table | None = None
    exports: list[Export] = field(default_factory=list)
    sorted_roots: dict[Path, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.labels = {spelling(label.name): label for label in self.project.labels.all()}
        self.by_folder: dict[tuple[str, str], Entry] = {}

    @rarely_collecting()
    def read(self, path: Path, name: str) -> None:
        """Take labels from a file, which the user knows by `name`. Raises TableError."""
        if is_json(path):
            labels = read_export(path, lambda label: spelling(label) in self.labels)
            self.exports.append(Export(name, labels))
        else:
            self.table = Table(name, path)

    def entry_for(self, path: str, root: str) -> Entry:
        """`root` is the folder that the user named, if any."""
        sources = [self.table] if self.table else self.exports
        for source in sources:
            if entry := source.entry_for(path):
                return (
                    replace(entry, error=f"{source.name}, {entry.error}") if entry.error else entry
                )
        if sources:
            return Entry("")
        folder = os.path.dirname(path)  # noqa: PTH120 - a Path costs as much as hashing the file
        if (folder, root) not in self.by_folder:
            self.by_folder[folder, root] = self._of_folder(Path(folder), Path(root or folder))
        return self.by_folder[folder, root]

    def _of_folder(self, folder: Path, root: Path) -> Entry:
        below = PurePath(os.path.relpath(folder, root)).parts
        folders = [root.resolve().name, *below]
        for depth in reversed(range(len(folders))):
            # Sprite/Jellyfish is Sprite-Jellyfish.
            for name in ("-".join(folders[depth : depth + 2]), folders[depth]):
                if spelling(name) in self.labels:
                    return Entry("", name)
        if below and self.add_classes:
            return Entry("", below[-1])
        doubt = below and self._has_class_folders(root) and f"no class is named {below[0]!r}"
        return Entry("", doubt=doubt or "")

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
