import json
import zipfile

import pytest
from django.core.exceptions import ValidationError

from annotation.core.workflow import workflow_of
from tests.support.images import write_image
from tests.support.label_studio import choice, rectangle, task
from tests.support.project import add

TASKS = [
    task("/data/upload/1/1a2b3c4d-a.png", [rectangle("sprites", (160, 120))]),
    task("/data/local-files/?d=old/b.png", [choice("Halo")], [choice("Elve")]),
    task("s3://bucket/c.png", [choice("No TLE")]),
]
LABELS = {"a.png": ("Sprite", [[16, 24, 32, 36]]), "b.png": (None, []), "c.png": ("No TLE", [])}


def labels(project):
    return {i.asset.name: (i.label and i.label.name, i.boxes) for i in project.items.all()}


def pictures(folder):
    return [write_image(folder / name, seed) for seed, name in enumerate(LABELS)]


def test_an_export_labels_a_folder_and_tells_what_it_could_not_place(tle, tmp_path):
    pictures(tmp_path / "in")
    export = tmp_path / "export.json"
    export.write_text(json.dumps([*TASKS, task("gone.png", [choice("Halo")]), task("idle.png")]))
    a, b, _, rest = add(tle, tmp_path / "in", labels=export)
    assert labels(tle) == LABELS
    assert (a.outcome, b.outcome, "disagree" in b.details["warning"]) == ("added", "added", True)
    assert rest.error == "1 of its labels fit no image, or several of one name: gone.png"


def test_an_export_uploaded_beside_zips_is_for_their_images(tle, tmp_path):
    (upload := tmp_path / "upload").mkdir()
    for path in pictures(tmp_path):
        with zipfile.ZipFile(upload / f"{path.stem}.zip", "w") as archive:
            archive.write(path, path.name)
            archive.writestr("notes.json", '{"file_name": "notes"}')
    (upload / "project-1.json").write_text(json.dumps(TASKS))
    workflow = workflow_of(tle)
    outcomes = workflow.import_upload(tle, upload, workflow.prepare_import(tle, {}), lambda _: None)
    assert [one.error for one in outcomes if one.error] == []
    assert labels(tle) == LABELS


def test_a_zip_from_cvat_brings_each_subsets_labels(tle, tmp_path):
    with zipfile.ZipFile(tmp_path / "task.zip", "w") as archive:
        for path, subset in zip(pictures(tmp_path), ("train", "val"), strict=False):
            archive.write(path, f"images/{subset}/{path.name}")
            coco = {
                "categories": [{"id": 1, "name": "Elve"}],
                "images": [{"id": 1, "file_name": path.name, "width": 160, "height": 120}],
                "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1.2, 2.0, 30.1, 4.0]}],
            }
            archive.writestr(f"annotations/instances_{subset}.json", json.dumps(coco))
    assert not any(one.error for one in add(tle, tmp_path / "task.zip"))
    assert labels(tle) == dict.fromkeys(("a.png", "b.png"), ("Elve", [[1, 2, 30, 4]]))


def test_videos_are_told_to_use_a_table(project, tmp_path):
    (tmp_path / "export.json").write_text(json.dumps(TASKS))
    with pytest.raises(ValidationError, match="still images"):
        add(project, tmp_path, labels=tmp_path / "export.json")
