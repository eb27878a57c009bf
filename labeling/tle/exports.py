"""Another tool's export of labels, known by its content."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote

from labeling.media.listings import key_of
from labeling.media.tables import TableError
from labeling.tle.coco import is_coco, read_coco
from labeling.tle.label_studio import is_label_studio, read_label_studio
from labeling.tle.labels import Entry, LabelsTable
from labeling.tle.opinions import Opinion, entry_from

MAX_BYTES = 200_000_000  # about 150,000 of Label Studio's tasks, and 1 GB to read
HEAD = 65_536
JSON_START = re.compile(rb'\s*(\[\s*[{\]]|\{\s*["}])')
TELLTALES = re.compile(rb'"(annotations|annotator|completions|categories|file_name)"\s*:')
MISSHAPEN = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class NotAnExport(TableError):
    """Sound JSON, of some other kind."""


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json" or bool(JSON_START.match(_head(path)))


def may_be_export(path: Path) -> bool:
    """Quick, since every image may have a JSON file of notes beside it."""
    return bool(TELLTALES.search(_head(path)))


def _head(path: Path) -> bytes:
    """Its first ASCII letters, in any of JSON's encodings."""
    try:
        with path.open("rb") as file:
            return file.read(HEAD).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    except OSError:
        return b""


def read_export(path: Path, is_class: Callable[[str], bool]) -> LabelsTable:
    """Its keys are paths on the other tool's machine. Raises `TableError` if all is unreadable."""
    document = _load(path)
    try:
        if is_coco(document):
            images = read_coco(document)
        elif is_label_studio(document):
            images = read_label_studio(document, is_class)
        else:
            raise NotAnExport("it is JSON, but holds neither Label Studio's tasks nor COCO")
    except MISSHAPEN as error:
        raise TableError(
            "it is not laid out as Label Studio or COCO do: export it again"
        ) from error
    readers, problems = defaultdict(list), []
    for number, (address, read) in enumerate(images, 1):
        if address and isinstance(address, str):
            readers[key_of(path_in(address))].append(read)
        else:
            problems.append(f"image {number}: it names no file")
    return LabelsTable({key: _entry(key, own) for key, own in readers.items()}, problems)


def _load(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TableError(f"it is larger than {MAX_BYTES // 10**6} MB: export it in parts")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise TableError(f"cannot read it: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise TableError(f"line {error.lineno}: the JSON is damaged or cut short") from error
    except (ValueError, RecursionError) as error:
        raise TableError("the JSON is not UTF-8, or is nested too deeply") from error


def _entry(file: str, readers: Sequence[Callable[[], list[Opinion]]]) -> Entry:
    try:
        return entry_from(file, [opinion for read in readers for opinion in read()])
    except MISSHAPEN:
        return Entry(file, error="its annotation has a damaged box or an unknown category")


def path_in(address: str) -> str:
    """The file's path in a web or bucket address, or in one of Label Studio's own."""
    address = address.encode(errors="replace").decode()
    place, _, query = address.partition("?")
    scheme, marked, rest = place.partition("://")
    if marked and scheme not in ("http", "https", "file"):
        return address.partition("://")[2]  # a bucket's key is not quoted
    # Not as a form is read: Label Studio leaves a plus in a name as it is.
    fields = parse_qs(query.replace("+", "%2B"))
    if inner := fields.get("d") or fields.get("filepath"):
        return inner[0]
    return unquote(rest or place) if marked or place.startswith("/data/") else address
