"""The export formats. Each is written from a manifest, row by row."""

import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError

from annotation.core.models import Project
from annotation.core.workflow import workflow_of
from annotation.datasets import layouts, manifest
from annotation.datasets.bundle import bundling
from annotation.datasets.card import frozen_card, readme
from annotation.datasets.croissant import TABLE, Croissant
from annotation.datasets.manifest import Progress
from annotation.datasets.models import Dataset
from annotation.datasets.tables import write_csv


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    blurb: str
    layout: type[layouts.Layout] | None = None  # a plain file has none


FORMATS = (
    Format("csv", "CSV", "A row for each item, for spreadsheets."),
    Format("jsonl", "JSON Lines", "A JSON object for each item, for scripts."),
    Format(
        "imagefolder", "Image folder", "A folder of pictures for each class.", layouts.ImageFolder
    ),
    Format(
        "coco", "COCO", "Pictures, with their boxes in a JSON file for each split.", layouts.Coco
    ),
    Format("yolo", "YOLO", "Pictures, each with its boxes in a text file.", layouts.Yolo),
    Format("webdataset", "WebDataset", "Tar shards, for streaming.", layouts.WebDataset),
)


def formats_of(project: Project) -> dict[str, Format]:
    own = workflow_of(project).own_format
    return {
        one.name: one for one in (*FORMATS, *([Format(*own, layouts.OwnFormat)] if own else []))
    }


def format_named(project: Project, name: str) -> Format:
    if name not in (known := formats_of(project)):
        raise ValidationError(f"A {project.workflow} project exports as {', '.join(known)}.")
    return known[name]


def write(dataset: Dataset, format: Format, path: Path, progress: Progress) -> int:
    """Returns how many items were left out."""
    if format.layout:
        return _write_folder(dataset, format, format.layout, path, progress)
    if format.name == "csv":
        with path.open("w", encoding="utf-8", newline="") as table:
            write_csv(table, dataset.facts["columns"], manifest.rows(dataset, progress))
    else:
        with manifest.as_jsonl(dataset) as lines, path.open("wb") as file:
            shutil.copyfileobj(lines, file)
    return 0


def _write_folder(
    dataset: Dataset, format: Format, kind: type[layouts.Layout], path: Path, progress: Progress
) -> int:
    with bundling(path) as bundle, bundle.spool() as lines, bundle.spool() as spool:
        layout = kind(dataset, bundle, progress)
        croissant = Croissant(dataset, layout.added_columns)
        for row in layout.write():
            croissant.see(row)
            lines.write(json.dumps(row).encode() + b"\n")
        columns = [*layout.added_columns, *dataset.facts["columns"]]
        lines.seek(0)
        table = io.TextIOWrapper(spool, encoding="utf-8", newline="", write_through=True)
        write_csv(table, columns, map(json.loads, lines))
        bundle.add_spooled("labels.csv", spool)
        digest = bundle.add_spooled(TABLE, lines)
        bundle.add("croissant.json", _pretty(croissant.metadata(digest)))
        bundle.add("card.json", _pretty(frozen_card(dataset) | {"left_out": layout.left_out}))
        about = f"{format.title}. {format.blurb} {layout.note()}"
        bundle.add("README.md", readme(dataset, about, layout.left_out).encode())
    return layout.left_out.total()


def _pretty(record: dict[str, Any]) -> bytes:
    return json.dumps(record, indent=2, sort_keys=True).encode() + b"\n"
