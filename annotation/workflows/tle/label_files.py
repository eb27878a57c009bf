"""A file of labels during an import: which image each entry is for, and which met none."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath

from annotation.core.assets import whole_path
from labeling.media.listings import Listing, key_of, match_by_ending
from labeling.tle.labels import Entry, LabelsTable, read_labels

MOST_NAMED = 5


class Table:
    """Its names are paths from its own folder."""

    def __init__(self, name: str, path: Path) -> None:
        labels = read_labels(path)
        self.name, self.problems = name, labels.problems
        self.listing = Listing(labels.entries, path.parent)

    def entry_for(self, path: str) -> Entry | None:
        return self.listing.find(Path(path))

    def faults(self, folders: Sequence[Path]) -> list[str]:
        """Its own, and its rows that should have met an image in these folders."""
        within = [
            key_of(os.path.relpath(whole_path(folder), self.listing.folder)) for folder in folders
        ]
        unmet = self.listing.unmet()
        faults = self.problems + [
            f"it lists {entry.file}, which is not among the images"
            for key, entry in unmet.items()
            if any(
                set(PurePath(folder).parts) <= {".."} or key.startswith(f"{folder}/")
                for folder in within
            )
        ]
        if not faults and unmet and len(unmet) == len(self.listing.entries):
            return ["it names none of these images: give their paths from the table's folder"]
        return faults


class Export:
    """Another tool's. Its names are paths on that tool's machine, so only their ends can match."""

    def __init__(self, name: str, labels: LabelsTable) -> None:
        self.name, self.labels = name, labels
        self.keys: dict[str, str] = {}

    def meet(self, paths: Collection[str]) -> None:
        self.keys |= match_by_ending(self.labels.entries, paths)

    def entry_for(self, path: str) -> Entry | None:
        return self.labels.entries[self.keys[path]] if path in self.keys else None

    def faults(self) -> list[str]:
        met = set(self.keys.values())
        lost = [key for key, entry in self.labels.entries.items() if entry.label and key not in met]
        named = ", ".join(lost[:MOST_NAMED]) + (", ..." if lost[MOST_NAMED:] else "")
        why = f"{len(lost):,} of its labels fit no image, or several of one name: {named}"
        return self.labels.problems[:MOST_NAMED] + [why] * bool(lost)
