"""Noticing what is new in a watch folder. It is listed, since events get lost on network shares.

A quick look lists only the directories that have changed, and asks only about names that are new
or still settling. A thorough one asks about every file, and so finds one that was written over.
"""

import os
import stat
import time
from collections import defaultdict
from datetime import datetime, timedelta

from django.utils import timezone

from annotation.operations.models import Directory, Entry, Folder
from annotation.operations.roots import OUTSIDE, is_allowed
from labeling.batches import batches
from labeling.media.isolation import sign_of_life

# A directory changed this lately may change again under the same time: FAT's clock is that coarse.
COARSEST_NS = 3 * 10**9
# Some copiers set a file's whole size aside, and its end is zeros until they reach it.
UNFILLED_END, UNFILLED_WAIT = bytes(4096), timedelta(minutes=10)

Mark = tuple[int, int]  # size and time


def survey(folder: Folder, *, thorough: bool) -> None:
    """Bring the folder's entries up to date."""
    known = {os.fsdecode(bytes(row.location)): row for row in folder.directories.all()}
    children = defaultdict(list)
    for path in known:
        children[os.path.dirname(path)].append(path)  # noqa: PTH120 - Path is slow in bulk
    settling = folder.entries.filter(state=Entry.State.SETTLING)
    restless = set(settling.values_list("directory", flat=True).distinct())
    paths, met = [folder.path], set()
    while paths:
        path = paths.pop()
        sign_of_life()
        try:
            facts = os.stat(path)  # noqa: PTH116
        except OSError:
            continue
        if (facts.st_dev, facts.st_ino) in met:  # links are followed once each, so a loop ends
            continue
        met.add((facts.st_dev, facts.st_ino))
        row = known.get(path) or folder.directories.create(location=os.fsencode(path))
        if not thorough and row.modified_ns == facts.st_mtime_ns and row.pk not in restless:
            paths += children[path]
            continue
        if not is_allowed(path):
            continue
        steady = (
            facts.st_mtime_ns if abs(time.time_ns() - facts.st_mtime_ns) > COARSEST_NS else None
        )
        inside = _list(row, path, thorough, children[path])
        if inside is None:
            continue
        paths += inside
        for gone in set(children[path]) - set(inside):
            under = [one.pk for place, one in known.items() if f"{place}/".startswith(f"{gone}/")]
            for ids in batches(under):
                Directory.objects.filter(pk__in=ids).delete()
        if steady != row.modified_ns:
            Directory.objects.filter(pk=row.pk).update(modified_ns=steady)


def _list(row: Directory, path: str, thorough: bool, before: list[str]) -> list[str] | None:
    """The directories in it, or None if it cannot be listed."""
    columns = row.entries.values_list("name", "pk", "size", "modified_ns", "state")
    seen = {bytes(one[0]): one[1:] for one in columns.iterator()}
    inside, new, empty = [], [], True
    changed: list[int] = []
    try:
        with os.scandir(os.fsencode(path)) as listing:
            for found in listing:
                empty = False
                if found.name.startswith(b"."):  # where copiers keep a file until it is whole
                    continue
                old = seen.pop(found.name, None)
                if old and not thorough and old[3] != Entry.State.SETTLING:
                    continue
                mark, error = _examine(found)
                if mark is None:
                    inside.append(os.fsdecode(found.path))
                elif old and mark == old[1:3]:
                    continue
                else:
                    new.append((found.name, mark, error))
                changed += old[:1] if old else []
    except OSError as error:
        _refuse_directory(row, f"cannot list the folder: {error.strerror}")
        return None
    if empty:  # as an unmounted one is, so what was taken is remembered for its return
        seen = {name: old for name, old in seen.items() if old[3] != Entry.State.TAKEN}
        inside = before
    for ids in batches(changed + [old[0] for old in seen.values()]):
        Entry.objects.filter(pk__in=ids).delete()
    now = timezone.now()
    for batch in batches(sorted(new)):
        entries = [_entry(row, *each, noticed=now) for each in batch]
        for entry in entries:
            if not entry.error and _is_unfilled(os.fsencode(path) + b"/" + bytes(entry.name)):
                entry.noticed += UNFILLED_WAIT
        Entry.objects.bulk_create(entries)
    return sorted(inside, reverse=True)


def _is_unfilled(path: bytes) -> bool:
    sign_of_life()
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            file.seek(-len(UNFILLED_END), os.SEEK_END)
            return file.read(len(UNFILLED_END)) == UNFILLED_END
    except OSError:  # it is shorter than that, or its import will give the cause
        return False


def _examine(found: os.DirEntry[bytes]) -> tuple[Mark | None, str]:
    """A file's mark and what is wrong with it. A directory has no mark."""
    sign_of_life()
    if found.is_symlink() and not is_allowed(os.fsdecode(found.path)):
        return (-1, 0), OUTSIDE
    try:
        facts = found.stat()
    except OSError as error:
        return (-1, 0), f"cannot read the file: {error.strerror}"
    if stat.S_ISDIR(facts.st_mode):
        return None, ""
    return mark_of(facts), "" if stat.S_ISREG(facts.st_mode) else "not an ordinary file"


def mark_of(facts: os.stat_result) -> Mark:
    return facts.st_size, facts.st_mtime_ns


def _refuse_directory(row: Directory, error: str) -> None:
    """As an entry with no name, which goes when a listing next succeeds."""
    if not row.entries.filter(name=b"").exists():
        _entry(row, b"", (-1, 0), error, noticed=timezone.now()).save()
    Directory.objects.filter(pk=row.pk).update(modified_ns=None)


def _entry(row: Directory, name: bytes, mark: Mark, error: str, *, noticed: datetime) -> Entry:
    return Entry(
        folder_id=row.folder_id,
        directory_id=row.pk,
        name=name,
        size=mark[0],
        modified_ns=mark[1],
        noticed=noticed,
        state=Entry.State.REFUSED if error else Entry.State.SETTLING,
        error=error,
    )
