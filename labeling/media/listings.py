"""Matching the names in a table, or in another tool's export, to the files being imported.

The names are only ever looked up. No file or address that they name is opened.
"""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

Listed = TypeVar("Listed")
Parts = tuple[str, ...]

# What Label Studio puts before the name of an upload, and of a picture in an export.
ADDED_PREFIX = re.compile(r"^([0-9a-f]{8}__)?([0-9a-f]{8}-)?")
DROPPED = re.compile(r"[^-\w.]")  # from an upload's name
DEEPEST = 12  # folders that are compared


def key_of(relative_path: str) -> str:
    """One spelling for a path, whichever system wrote it."""
    return posixpath.normpath(unicodedata.normalize("NFC", relative_path).replace("\\", "/"))


class Listing(Generic[Listed]):
    """What a table says of each file, by `key_of` its path from the table's folder."""

    def __init__(self, entries: dict[str, Listed], folder: Path) -> None:
        self.entries, self.folder, self.met = entries, folder.resolve(), set[str]()
        self.places: dict[Path, str] = {}

    def find(self, path: Path) -> Listed | None:
        """Tables typed on Windows get the letter case wrong, so a sole match in any case counts."""
        key = self._key_for(path)
        if key not in self.entries:
            alike = self._by_folded_key.get(key.casefold(), [])
            if len(alike) != 1:
                return None
            key = alike[0]
        self.met.add(key)
        return self.entries[key]

    def unmet(self) -> dict[str, Listed]:
        return {key: entry for key, entry in self.entries.items() if key not in self.met}

    def _key_for(self, path: Path) -> str:
        # The folder is resolved, once, and the name is not: a link goes by its own.
        if (parent := path.parent) not in self.places:
            self.places[parent] = os.path.relpath(parent.resolve(), self.folder)
        return key_of(f"{self.places[parent]}/{path.name}")

    @cached_property
    def _by_folded_key(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for key in self.entries:
            index[key.casefold()].append(key)
        return index


def match_by_ending(keys: Iterable[str], paths: Collection[str]) -> dict[str, str]:
    """Each path's key, where keys are paths on another machine. What is ambiguous is left out."""
    matched: dict[str, str] = {}
    local = {path: _parts(str(Path.cwd() / path) if path[0] != "/" else path) for path in paths}
    listed = {key: _parts(key) for key in keys}
    spellings: list[tuple[Callable[[Parts], Parts], Callable[[Parts], Parts]]] = [
        (tuple, tuple),
        (_loose, _loose),
        (lambda parts: _loose((*parts[:-1], ADDED_PREFIX.sub("", parts[-1]))), _loose),
    ]
    for of_key, of_path in spellings:
        if len(matched) < min(len(listed), len(local)):
            # Once a spelling has placed a file, it still makes its name ambiguous in the next.
            _match(
                {key: of_key(parts) for key, parts in listed.items()},
                {path: of_path(parts) for path, parts in local.items()},
                matched,
            )
    return matched


def _match(listed: dict[str, Parts], local: dict[str, Parts], matched: dict[str, str]) -> None:
    taken = set(matched.values())
    for depth in range(max(map(len, listed.values())), 0, -1):
        keys, paths = _by_ending(listed, depth), _by_ending(local, depth)
        for ending in keys.keys() & paths.keys():
            near = paths[ending]
            free = [key for key in keys[ending] if key not in taken]
            if len(free) != 1:
                continue
            if len(listed[free[0]]) == depth:  # its whole path fits, so those placed are no rivals
                near = [path for path in near if path not in matched]
            elif len(keys[ending]) > 1:
                continue
            if len(near) == 1 and near[0] not in matched:
                matched[near[0]] = free[0]
                taken.add(free[0])


def _by_ending(named: dict[str, Parts], depth: int) -> dict[Parts, list[str]]:
    index = defaultdict(list)
    for name, parts in named.items():
        if len(parts) >= depth:
            index[parts[-depth:]].append(name)
    return index


def _parts(path: str) -> Parts:
    return tuple(key_of(path).lstrip("/").split("/")[-DEEPEST:])


def _loose(parts: Parts) -> Parts:
    return tuple(DROPPED.sub("", part.strip().replace(" ", "_")).casefold() for part in parts)
