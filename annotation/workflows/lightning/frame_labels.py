"""Labels that come in with videos, from a table of file, frame and label."""

from collections import defaultdict
from pathlib import Path

from django.core.exceptions import ValidationError

from annotation.core.labels import spelling
from annotation.core.models import Project
from labeling.media.listings import Listing, key_of
from labeling.media.tables import Row, TableError, read_table
from labeling.tle.exports import is_json

LAST_FRAME = 10**9


class FrameLabels:
    def __init__(self, project: Project, table: str) -> None:
        if is_json(Path(table)):
            raise ValidationError(
                f"{table}: Label Studio's JSON and COCO label still images. "
                "For videos, write a table of file,frame,label."
            )
        self.name = table
        self.labels = {spelling(label.name): label.pk for label in project.labels.all()}
        rows: defaultdict[str, list[Row]] = defaultdict(list)
        try:
            for row in read_table(table, ("file", "frame", "label")):
                if row.cells["label"]:
                    rows[key_of(row.cells["file"]).casefold()].append(row)
        except TableError as error:
            raise ValidationError(f"{table}: {error}") from error
        self.listing = Listing(rows, Path(table).parent)

    def take(self, path: Path) -> dict[str, int]:
        """A video's label ids by frame number. Raises TableError."""
        labels: dict[str, int] = {}
        for row in self.listing.find(path) or ():
            frame, name = row.number("frame", LAST_FRAME), row.cells["label"]
            if frame is None or frame < 0 or frame % 1:
                raise TableError(f"line {row.line}: frame must be a whole number from 0")
            if (label := self.labels.get(spelling(name))) is None:
                raise TableError(f"line {row.line}: the project has no class {name!r}")
            if labels.setdefault(str(int(frame)), label) != label:
                raise TableError(f"line {row.line}: frame {frame:.0f} already has another label")
        return labels

    def untaken(self) -> list[str]:
        return [
            f"line {rows[0].line}: {rows[0].cells['file']} is not among the videos"
            for rows in self.listing.unmet().values()
        ]
