import csv
import io
import json
import zipfile
from collections import Counter

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from annotation.datasets.splits import assign_splits, balance
from tests.support.datasets import attempt, export
from tests.support.project import run_jobs
from tests.support.videos import grey_frames, write_video


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def test_an_export_holds_the_labelled_items_and_their_sources(storm, admin):
    first, second, *_ = admin.items()
    admin.label("Clear", first)
    admin.press("flag", second)
    rows = [json.loads(line) for line in export(admin, "jsonl").splitlines()]
    assert Counter((row["label"], row["source"]) for row in rows) == {
        ("Clear", "person"): 1,
        ("None", "rule"): storm.samples.filter(kind="background").count(),
    }
    (clear,) = (row for row in rows if row["id"] == first)
    expected = {"file": str(storm.asset.path), "frame": 20, "seconds": 0.8, "split": "train"}
    assert clear.items() >= (expected | {"label_id": 0, "simulated": False}).items()
    as_text = [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]
    assert table(export(admin, "csv")) == as_text


def test_pictures_are_the_right_frames_exactly_even_with_the_original_gone(storm, admin):
    admin.label("Blur", *admin.items())
    frames = grey_frames(storm.asset.path)
    storm.asset.path.unlink()
    archive = zipfile.ZipFile(io.BytesIO(export(admin, "imagefolder")))
    rows = table(archive.read("labels.csv"))
    assert {row["image"].split("/")[0] for row in rows} == {"Blur", "None"}
    for row in rows:
        at, picture = int(row["frame"]), Image.open(archive.open(row["image"]))
        assert np.array_equal(picture, np.dstack([frames[at + 1], frames[at], frames[at - 1]]))


def test_a_name_like_a_formula_stays_text(admin, tmp_path):
    upload = SimpleUploadedFile("=1+1.mkv", write_video(tmp_path / "a.mkv", noise=0).read_bytes())
    admin.post("videos/upload/", {"file": upload}, 201, format="multipart")
    run_jobs()
    assert {row["file"] for row in table(export(admin, "csv"))} == {"'=1+1.mkv"}


def test_splits_share_out_rare_classes_too():
    groups = {f"dull {n}": Counter(none=2) for n in range(200)}
    groups |= {f"storm {n}": Counter(none=2, clear=1 + n % 3) for n in range(20)}
    splits = balance(groups, {})
    for label in ("none", "clear"):
        counts = Counter()
        for group, split in splits.items():
            counts[split] += groups[group][label]
        shares = [counts[split] / counts.total() for split in ("train", "val", "test")]
        assert shares == pytest.approx([0.7, 0.15, 0.15], abs=0.05)


def test_a_group_keeps_its_split_as_the_project_grows(project):
    before = assign_splits(project, [(f"video {n}", "None") for n in range(10)])
    after = assign_splits(project, [(f"video {n}", "Clear") for n in range(5, 40)])
    assert len(set(before.values())) == 3
    assert after.items() > before.items()


def test_a_client_may_accept_only_the_files_own_type(storm, admin):
    answer = admin.client.get(attempt(admin, "csv")["download"], HTTP_ACCEPT="text/csv")
    assert answer.getvalue().startswith(b"id,file,label")
