"""Croissant 1.0 metadata for a folder export: its table, and the pictures that the table names."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from django.utils.text import slugify

from annotation.core.workflow import Row
from annotation.datasets.card import cautions, citation_of, title_of
from annotation.datasets.models import Dataset

TABLE = "labels.jsonl"  # not the CSV, in which readers take the class None for a missing value
STANDARD = "http://mlcommons.org/croissant/"
TYPES = {str: "sc:Text", float: "sc:Float", int: "sc:Integer", bool: "sc:Boolean"}  # widest first
MEDIA = {".jpg": "image/jpeg", ".png": "image/png"}
TERMS = (
    *("citeAs", "column", "extract", "field", "fileProperty", "fileObject", "fileSet", "format"),
    *("includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet"),
    *("references", "regex", "repeated", "replace", "separator", "source", "subField", "transform"),
    *("equivalentProperty", "samplingRate"),
)
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": STANDARD,
    "rai": f"{STANDARD}RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
    **{term: f"cr:{term}" for term in TERMS},
}


class Croissant:
    """It learns each column's type from the rows that it is shown."""

    def __init__(self, dataset: Dataset, added_columns: Sequence[str]) -> None:
        self.dataset = dataset
        columns = (*added_columns, *dataset.facts["columns"])
        self.types: dict[str, set[type]] = {column: set() for column in columns}
        self.suffixes: set[str] = set()

    def see(self, row: Row) -> None:
        for column, value in row.items():
            self.types[column].add(type(value))
        if "image" in row:
            self.suffixes.add(PurePosixPath(row["image"]).suffix)

    def metadata(self, table_sha256: str) -> dict[str, Any]:
        dataset = self.dataset
        table = {"@type": "cr:FileObject", "@id": TABLE, "name": TABLE, "contentUrl": TABLE}
        files = [table | {"encodingFormat": "application/jsonlines", "sha256": table_sha256}]
        # A column of lists, such as the boxes, has no plain type and is left to the table.
        fields = {
            column: _field(f"items/{column}", kind, {"fileObject": {"@id": TABLE}}, column=column)
            for column, seen in self.types.items()
            if (kind := next((name for one, name in TYPES.items() if one in seen), None))
        }
        records = [_record_set("items", list(fields.values()))] if fields else []
        if self.suffixes:
            files.append(self._pictures())
            source = {"fileSet": {"@id": "picture-files"}}
            path = _field("pictures/path", "sc:Text", source, fileProperty="fullpath")
            content = _field("pictures/content", "sc:ImageObject", source, fileProperty="content")
            records.append(_record_set("pictures", [path, content]))
            fields["image"]["references"] = {"field": {"@id": "pictures/path"}}
        dated = {"datePublished": f"{dataset.created:%Y-%m-%d}", "version": dataset.name}
        summary = f"Labelled sky-camera data from a Skysift {dataset.project.workflow} project."
        return {
            "@context": CONTEXT,
            "@type": "sc:Dataset",
            "conformsTo": f"{STANDARD}1.0",
            "name": slugify(title_of(dataset)) or "dataset",
            "description": " ".join([summary, *cautions(dataset.facts)]),
            "citeAs": citation_of(dataset),
            **(dated if dataset.pk else {}),
            "distribution": files,
            "recordSet": records,
        }

    def _pictures(self) -> dict[str, Any]:
        suffixes = sorted(self.suffixes)
        return {
            "@type": "cr:FileSet",
            "@id": "picture-files",
            "name": "picture-files",
            "encodingFormat": [MEDIA[suffix] for suffix in suffixes],
            "includes": [f"**/*{suffix}" for suffix in suffixes],
        }


def _record_set(name: str, fields: list[dict[str, Any]]) -> dict[str, Any]:
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}


def _field(name: str, kind: str, source: dict[str, Any], **extract: str) -> dict[str, Any]:
    described = {"@type": "cr:Field", "@id": name, "name": name.partition("/")[2]}
    return described | {"dataType": kind, "source": source | {"extract": extract}}
