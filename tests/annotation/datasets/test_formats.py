"""Each format, read back by someone else's reader."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotation.core.labels import add_label, change_label
from annotation.core.projects import create_project
from annotation.datasets import layouts
from tests.support.datasets import attempt, freeze, rows, unpacked
from tests.support.images import box_of
from tests.support.project import add

SPLITS = ("train", "val", "test")


def table(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]


def expected_boxes(night):
    kinds = ["Sprite", "Halo", "Sprite"]
    return {
        night[seed]: [] if seed % 4 == 3 else [(kinds[seed % 4], box_of(seed))]
        for seed in range(1, 12)
    }


def test_torchvision_opens_an_image_folder_with_its_defaults(night, tle, owner, tmp_path):
    from torchvision.datasets import ImageFolder

    change_label(tle.labels.get(number=1), {"retired": True})
    for name, seed in (("a/b", 0), ("a:b", 1), ("..", 2)):
        owner.label(add_label(tle, name).name, night[seed])
    root = unpacked(owner, "imagefolder", tmp_path)
    found, ids = ImageFolder(root), json.loads((root / "classes.json").read_text())
    assert "Sprite" in found.classes and len(ids) == tle.labels.count()
    by_id = {
        int(Path(path).stem.split("-")[1]): ids[found.classes[place]]
        for path, place in found.samples
    }
    assert by_id == dict(tle.items.values_list("pk", "label__number"))
    assert found[0][0].size == (160, 120)


def test_pycocotools_finds_each_box_and_no_unboxed_event_as_a_negative(night, tle, owner, tmp_path):
    from torchvision.datasets import CocoDetection

    folder, boxes = unpacked(owner, "coco", tmp_path), {}
    for split in SPLITS:
        found = CocoDetection(folder / "images" / split, folder / "annotations" / f"{split}.json")
        names = {number: one["name"] for number, one in found.coco.cats.items()}
        assert names == dict(tle.labels.values_list("number", "name"))
        for pk, (picture, annotations) in zip(found.ids, found, strict=True):
            assert picture.size == (found.coco.imgs[pk]["width"], found.coco.imgs[pk]["height"])
            boxes[pk] = [(names[one["category_id"]], one["bbox"]) for one in annotations]
    assert boxes == expected_boxes(night)
    assert "as an event with no box: 1." in (folder / "README.md").read_text()
    assert attempt(owner, "coco").items() >= {"items": 11, "left_out": 1}.items()


def test_labelformat_finds_each_yolo_class_and_box(night, tle, owner, tmp_path):
    from labelformat.formats import YOLOv8ObjectDetectionInput
    from labelformat.model.bounding_box import BoundingBoxFormat

    add_label(tle, 'a: "b" #\\ 🌩')
    folder, boxes = unpacked(owner, "yolo", tmp_path), {}
    for split in SPLITS:
        found = YOLOv8ObjectDetectionInput(folder / "data.yaml", split)
        names = {one.id: one.name for one in found.get_categories()}
        assert names == dict(tle.labels.values_list("number", "name"))
        for picture in found.get_labels():
            boxes[int(Path(picture.image.filename).stem)] = [
                (
                    one.category.name,
                    pytest.approx(one.box.to_format(BoundingBoxFormat.XYWH), abs=0.01),
                )
                for one in picture.objects
            ]
    assert boxes == expected_boxes(night)


def test_webdataset_reads_every_item_from_its_splits_shards(
    night, tle, owner, tmp_path, monkeypatch
):
    import webdataset

    monkeypatch.setattr(layouts, "SHARD_ITEMS", 3)
    folder, seen = unpacked(owner, "webdataset", tmp_path), {}
    assert (folder / "train-000002.tar").exists()
    for split in SPLITS:
        shards = [str(path) for path in folder.glob(f"{split}-*.tar")]
        samples = webdataset.WebDataset(shards, shardshuffle=False).decode("pil")
        for picture, number, row in samples.to_tuple("png;jpg", "cls", "json"):
            assert (picture.size, row["split"]) == ((160, 120), split)
            seen[row["id"]] = number
    assert seen == dict(tle.items.values_list("pk", "label__number"))


@pytest.mark.parametrize("format", ["imagefolder", "coco", "yolo", "webdataset"])
def test_mlcroissant_and_sha256sum_accept_a_folder(night, owner, tmp_path, format):
    import mlcroissant

    freeze(owner)
    folder = unpacked(owner, format, tmp_path, dataset="v1")
    checked = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=folder, capture_output=True)
    assert checked.returncode == 0
    assert checked.stdout.count(b": OK") == sum(path.is_file() for path in folder.rglob("*")) - 1
    found = mlcroissant.Dataset(folder / "croissant.json")
    labels = {one["items/id"]: one["items/label"].decode() for one in found.records("items")}
    assert labels == {row["id"]: row["label"] for row in table(folder)} != {}
    if format != "webdataset":
        pictures = {
            one["pictures/path"].decode(): one["pictures/content"].size
            for one in found.records("pictures")
        }
        assert pictures == {row["image"]: (160, 120) for row in table(folder)}


def test_a_missing_original_fails_the_export_by_name(night, owner, tmp_path):
    (tmp_path / "in" / "07.jpg").unlink()
    for format in ("imagefolder", "coco", "yolo", "webdataset"):
        failed = attempt(owner, format)
        assert failed["download"] is None
        assert "07.jpg: the original file has been moved" in failed["job"]["error"]
    assert len(rows(owner)) == 12


def test_a_lightning_box_is_the_detectors_and_the_readme_says_so(storm, admin, tmp_path):
    first, *others = admin.items()
    admin.label("Clear", first)
    admin.label("None", *others)
    folder = unpacked(admin, "coco", tmp_path)
    (annotation,) = json.loads((folder / "annotations/train.json").read_text())["annotations"]
    assert (annotation["image_id"], annotation["bbox"]) == (first, storm.samples.get(pk=first).box)
    assert "No person drew or checked it" in (folder / "README.md").read_text()


def test_a_visible_landmarks_box_holds_its_pixels_in_the_patch(airport, publish, chief, tmp_path):
    states = publish(airport.scans.get())
    folder = unpacked(chief, "coco", tmp_path)
    annotations = json.loads((folder / "annotations/train.json").read_text())["annotations"]
    assert Counter(one["image_id"] for one in annotations) == Counter(states["visible"])
    row = next(row for row in table(folder) if row["id"] == annotations[0]["image_id"])

    def pixels(path, x, y, width, height):
        return np.asarray(Image.open(path).convert("L"))[y : y + height, x : x + width]

    assert row["shift"] == [0, 0]
    assert np.array_equal(
        pixels(folder / row["image"], *annotations[0]["bbox"]),
        pixels(row["file"], *row["landmark_box"]),
    )


@pytest.mark.parametrize("format", ["imagefolder", "coco", "yolo"])
def test_an_export_imports_back(night, tle, owner, tmp_path, format):
    folder, copy = unpacked(owner, format, tmp_path), create_project("copy", "tle")
    assert not any(one.error for one in add(copy, folder, labels=folder / "labels.csv"))
    fields = "asset__sha256", "label__name", "boxes", "group"
    back, before = (list(one.items.values_list(*fields)) for one in (copy, tle))
    assert len(back) >= 11 and all(row in before for row in back)
