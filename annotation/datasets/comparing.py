"""What changed from one version to another, in one pass over both manifests."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from annotation.core.workflow import Row
from annotation.datasets import manifest
from annotation.datasets.models import Dataset

KINDS = {
    "added": "Added",
    "removed": "Removed",
    "relabelled": "Relabelled",
    "boxes": "Boxes changed",
    "split": "Split changed",
    "source": "Source changed",
}
COMPARED = {"relabelled": "label_id", "boxes": "boxes", "split": "split", "source": "source"}
EXAMPLES = 100  # items of each kind
ID_STARTS = len(b'{"id": ')
END = (float("inf"), b"")


@dataclass(frozen=True)
class Change:
    kind: str
    before: str  # a class, a split or a source; for an added item, empty
    after: str
    count: int
    examples: list[int]  # item ids


@dataclass(frozen=True)
class Comparison:
    before: str
    after: str
    unchanged: int
    counts: dict[str, int]  # by kind; an item may have changed in several ways
    changes: list[Change]


def compare(before: Dataset, after: Dataset) -> Comparison:
    """Classes are compared by id, so renaming one relabels nothing."""
    counts, unchanged = Counter[tuple[str, str, str]](), 0
    examples: dict[tuple[str, str, str], list[int]] = {}
    for pk, old, new in _paired(before, after):
        found = (
            [] if old == new else list(_differences(*(json.loads(x or "{}") for x in (old, new))))
        )
        unchanged += not found
        for key in found:
            counts[key] += 1
            if counts[key] <= EXAMPLES:
                examples.setdefault(key, []).append(pk)
    changes = [
        Change(*key, count, examples[key])
        for kind in KINDS
        for key, count in counts.most_common()
        if key[0] == kind
    ]
    totals = {kind: sum(one.count for one in changes if one.kind == kind) for kind in KINDS}
    return Comparison(before.name, after.name, unchanged, totals, changes)


def _differences(old: Row, new: Row) -> Iterator[tuple[str, str, str]]:
    if not old:
        yield "added", "", new["label"]
    elif not new:
        yield "removed", old["label"], ""
    else:
        for kind, column in COMPARED.items():
            if old[column] != new[column]:
                shown = kind if kind in ("split", "source") else "label"
                yield kind, old[shown], new[shown]


def _paired(before: Dataset, after: Dataset) -> Iterator[tuple[int, bytes, bytes]]:
    """Each item's line in both. Most are the same, and so need no parsing."""
    olds, news = _lines(before), _lines(after)
    old, new = next(olds, END), next(news, END)
    while (pk := min(old[0], new[0])) != END[0]:
        yield int(pk), old[1] if old[0] == pk else b"", new[1] if new[0] == pk else b""
        old = next(olds, END) if old[0] == pk else old
        new = next(news, END) if new[0] == pk else new


def _lines(dataset: Dataset) -> Iterator[tuple[float, bytes]]:
    with manifest.as_jsonl(dataset) as file:
        while lines := file.readlines(1 << 16):
            for line in lines:
                yield int(line[ID_STARTS : line.index(b",")]), line
