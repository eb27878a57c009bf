"""How each folder format lays out a version's items."""

import io
import json
import shutil
import tarfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import IO

from annotation.core.assets import OriginalMissing, original_path
from annotation.core.models import Box
from annotation.core.workflow import ItemPicture, Row, workflow_of
from annotation.datasets import manifest
from annotation.datasets.bundle import Bundle, safe_name
from annotation.datasets.manifest import Progress
from annotation.datasets.models import Dataset
from annotation.datasets.splits import SHARES
from annotation.jobs.runner import JobError

SHARD_ITEMS, SHARD_BYTES = 10_000, 500 << 20  # a shard ends at whichever comes first


class Layout:
    """`write` adds the files, and yields the row of each item that it placed."""

    added_columns: Sequence[str] = ("image",)

    def __init__(self, dataset: Dataset, bundle: Bundle, progress: Progress) -> None:
        self.dataset, self.bundle, self.progress = dataset, bundle, progress
        self.workflow, self.classes = workflow_of(dataset.project), dataset.facts["classes"]
        self.left_out = Counter[str]()  # by reason

    def write(self) -> Iterator[Row]:
        raise NotImplementedError

    def note(self) -> str:
        """For the README, in Markdown."""
        return ""

    def entries(self) -> Iterator[tuple[Row, ItemPicture]]:
        for row, picture in manifest.entries(self.dataset, self.progress):
            if picture.key:
                yield row, picture
            else:
                self.left_out["no picture"] += 1


def content_of(row: Row, picture: ItemPicture) -> bytes:
    if picture.path is None or not picture.path.exists():
        raise JobError(f"{row['file']}: {OriginalMissing()}")
    return picture.path.read_bytes()


class ImageFolder(Layout):
    """Folders go by name, and none is empty, so that any reader opens it with its defaults."""

    def note(self) -> str:
        return (
            "A file's name begins with its split. A reader numbers the folders its own way:"
            " `classes.json` gives each folder's lasting class id."
        )

    def write(self) -> Iterator[Row]:
        folders = {label["number"]: safe_name(label["name"]) for label in self.classes}
        for row, picture in self.entries():
            name = f"{folders[row['label_id']]}/{row['split']}-{row['id']}{picture.suffix}"
            self.bundle.add(name, content_of(row, picture))
            yield {"image": name, **row}
        ids = {folder: number for number, folder in folders.items()}
        self.bundle.add("classes.json", json.dumps(ids, indent=2).encode() + b"\n")


class Detection(Layout):
    """A background item has no box. An event without one is left out, or it would be one too."""

    def note(self) -> str:
        return f"{self.workflow.boxes_note} A picture with no box is of the background class."

    def boxed(self) -> Iterator[tuple[Row, tuple[int, int], Sequence[Box]]]:
        """Adds each picture, and yields its row, its size and its boxes."""
        from PIL import Image

        background = {label["number"] for label in self.classes if label["background"]}
        for row, picture in self.entries():
            is_event = row["label_id"] not in background
            boxes = self.workflow.boxes_in(row) if is_event else []
            if is_event and not boxes:
                self.left_out["an event with no box"] += 1
                continue
            name = f"images/{row['split']}/{row['id']}{picture.suffix}"
            self.bundle.add(name, content := content_of(row, picture))
            yield {"image": name, **row}, Image.open(io.BytesIO(content)).size, boxes


class Coco(Detection):
    def write(self) -> Iterator[Row]:
        with ExitStack() as stack:
            images = {split: stack.enter_context(self.bundle.spool()) for split in SHARES}
            annotations = {split: stack.enter_context(self.bundle.spool()) for split in SHARES}
            number = 0  # pycocotools takes an annotation numbered 0 for no match
            for row, (width, height), boxes in self.boxed():
                image = {"id": row["id"], "file_name": row["image"].rpartition("/")[2]}
                more = {"width": width, "height": height, "source": row["source"]}
                _append(images[row["split"]], image | more)
                for box in boxes:
                    annotation = {"id": (number := number + 1), "image_id": row["id"]}
                    annotation |= {"category_id": row["label_id"], "bbox": list(box)}
                    more = {"area": box[2] * box[3], "iscrowd": 0, "segmentation": []}
                    _append(annotations[row["split"]], annotation | more)
                yield row
            for split in SHARES:
                self.bundle.add_folder(f"images/{split}")
                self._join(split, {"images": images[split], "annotations": annotations[split]})

    def _join(self, split: str, lists: dict[str, IO[bytes]]) -> None:
        head = {
            "info": {"description": self.dataset.facts["project"], "version": self.dataset.name},
            "licenses": [],
            "categories": [{"id": c["number"], "name": c["name"]} for c in self.classes],
        }
        with self.bundle.spool() as whole:
            whole.write(json.dumps(head).removesuffix("}").encode())
            for key, spool in lists.items():
                whole.write(f',\n"{key}": [\n'.encode())
                spool.seek(0)
                shutil.copyfileobj(spool, whole)
                whole.write(b"\n]")
            whole.write(b"}\n")
            self.bundle.add_spooled(f"annotations/{split}.json", whole)


def _append(spool: IO[bytes], record: Row) -> None:
    spool.write((",\n" * bool(spool.tell()) + json.dumps(record)).encode())


class Yolo(Detection):
    def write(self) -> Iterator[Row]:
        for split in SHARES:
            self.bundle.add_folder(f"images/{split}")
        for row, (width, height), boxes in self.boxed():
            lines = (
                f"{row['label_id']} {(x + w / 2) / width:.6f} {(y + h / 2) / height:.6f}"
                f" {w / width:.6f} {h / height:.6f}\n"
                for x, y, w, h in boxes
            )
            self.bundle.add(f"labels/{row['split']}/{row['id']}.txt", "".join(lines).encode())
            yield row
        settings = [f"{split}: images/{split}" for split in SHARES] + ["names:"]
        settings += [f"  {c['number']}: {_yaml_text(c['name'])}" for c in self.classes]
        self.bundle.add("data.yaml", "\n".join([*settings, ""]).encode())


def _yaml_text(text: str) -> str:
    # Not JSON's escapes, whose surrogate pairs YAML reads as two characters.
    plain = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in text)
    return f'"{"".join(plain)}"'


class Shard:
    def __init__(self, name: str, spool: IO[bytes]) -> None:
        self.name, self.spool, self.items = name, spool, 0
        self.tar = tarfile.TarFile(mode="w", fileobj=spool, format=tarfile.USTAR_FORMAT)

    def add(self, key: str, parts: dict[str, bytes]) -> None:
        for suffix, content in parts.items():
            member = tarfile.TarInfo(key + suffix)  # dated 1970, and owned by nobody
            member.size = len(content)
            self.tar.addfile(member, io.BytesIO(content))
        self.items += 1


class WebDataset(Layout):
    added_columns = ("shard", "key")

    def write(self) -> Iterator[Row]:
        begun, shards = Counter[str](), dict[str, Shard]()
        with ExitStack() as stack:
            for row, picture in self.entries():
                if (split := row["split"]) not in shards:
                    spool = stack.enter_context(self.bundle.spool())
                    shards[split] = Shard(f"{split}-{begun[split]:06}.tar", spool)
                    begun[split] += 1
                shard, key = shards[split], f"{row['id']:09}"
                parts = {".cls": b"%d" % row["label_id"], ".json": json.dumps(row).encode()}
                shard.add(key, parts | {picture.suffix: content_of(row, picture)})
                yield {"shard": shard.name, "key": key, **row}
                if shard.items >= SHARD_ITEMS or shard.spool.tell() >= SHARD_BYTES:
                    self._end(shards.pop(split))
            for shard in shards.values():
                self._end(shard)

    def _end(self, shard: Shard) -> None:
        with shard.spool:
            shard.tar.close()
            self.bundle.add_spooled(shard.name, shard.spool)


class OwnFormat(Layout):
    """The files that the workflow chose when the version was frozen."""

    added_columns = ()

    def write(self) -> Iterator[Row]:
        total = sum(1 for _ in manifest.own_files(self.dataset))
        for done, file in enumerate(manifest.own_files(self.dataset)):
            self.progress(done / total)
            self.bundle.add(file.name, self._original(file.sha256) or file.text.encode())
        yield from manifest.rows(self.dataset)

    def _original(self, sha256: str) -> bytes:
        if not sha256:
            return b""
        asset = self.dataset.project.assets.get(sha256=sha256)
        try:
            return original_path(asset).read_bytes()
        except OriginalMissing as error:
            raise JobError(f"{asset.file}: {error}") from error
