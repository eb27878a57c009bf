"""The documents here have the shapes that Label Studio 1.23 and CVAT write."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labeling.media.listings import match_by_ending
from labeling.media.tables import TableError
from labeling.tle.exports import is_json, path_in, read_export
from tests.support.label_studio import choice, rectangle, task

CLASSES = {"Sprite", "Halo", "Elve", "Sprite-Halo"}


def read(folder, document, encoding="utf-8"):
    path = folder / "export.txt"
    path.write_text(json.dumps(document), encoding=encoding)
    assert is_json(path)
    entries = read_export(path, CLASSES.__contains__).entries
    return {key: entry.placed(200, 100) for key, entry in entries.items()}


def summary(entries):
    return {key: one.error or one.doubt or (one.label, *one.boxes) for key, one in entries.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_what_people_submitted_is_a_label(tmp_path, encoding):
    tasks = [
        task("a", [choice("Good", "quality"), choice("Elve")]),
        task("b", [choice("Halo")], was_cancelled=True),
        task("c") | {"predictions": [{"result": [choice("Halo")]}], "drafts": [{"result": []}]},
        task("d", []),
        task("e", [choice("Sprite-Halo"), rectangle("Sprite"), rectangle("Halo", x=50)]),
    ]
    assert summary(read(tmp_path, tasks, encoding)) == {
        "a": ("Elve",),
        "b": ("",),
        "c": ("",),
        "d": ("",),
        "e": ("Sprite-Halo", (20, 20, 40, 30), (100, 20, 40, 30)),
    }


def test_disagreement_is_left_to_people_unless_one_answer_is_the_truth(tmp_path):
    settled = task("b", [choice("Halo")], [choice("Elve")])
    settled["annotations"][0]["ground_truth"] = True
    tasks = [
        task("a", [choice("Halo")], [choice("Elve")]),
        settled,
        task("c", [rectangle("Halo")], [rectangle("Halo", x=0)]),
        task("d", [rectangle("Halo"), rectangle("Elve")]),
    ]
    assert summary(read(tmp_path, tasks)) == {
        "a": "its annotators disagree (Elve, Halo), so it waits",
        "b": ("Halo",),
        "c": ("Halo", (0, 20, 40, 30)),
        "d": "it has several classes (Elve, Halo), so it waits",
    }


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"x": 50, "rotation": 90}, ("Halo", (70, 20, 30, 40))),  # about its first corner
        ({"x": 90.00001, "y": -1e-9}, ("Halo", (180, 0, 20, 30))),
        ({"x": "50.5", "width": "20"}, ("Halo", (101, 20, 40, 30))),
        ({"x": 120}, "a box lies outside the picture"),
        ({"x": float("nan")}, "its annotation has a damaged box or an unknown category"),
        ({"size": (400, 200)}, ("Halo", (20, 20, 40, 30))),
        (
            {"size": (100, 200)},
            "its boxes were drawn on a 100x200 picture, and this one is 200x100",
        ),
    ],
)
def test_rectangles_in_percent_become_upright_boxes(tmp_path, changes, expected):
    tasks = [task("a", [rectangle("Halo", **changes)]), task("b", [choice("Elve")])]
    assert summary(read(tmp_path, tasks)) == {"a": expected, "b": ("Elve",)}


def test_json_min_has_a_row_for_each_annotation(tmp_path):
    def row(name, annotation=1, **controls):
        data = {"image": name, "guess": "Sprite"}
        return data | {"id": 1, **controls, "annotator": annotation, "annotation_id": annotation}

    box = rectangle("Halo")["value"] | {"original_width": 200, "original_height": 100}
    rows = [row("a", None), row("b", choice="Elve", note="faint"), row("c", label=[box])]
    rows += [row("d", choice="Elve"), row("d", choice="Halo")]
    rows += [row("e", choice={"choices": ["Elve", "Halo"]})]
    assert summary(read(tmp_path, rows)) == {
        "a": ("",),
        "b": ("Elve",),
        "c": ("Halo", (20, 20, 40, 30)),
        "d": "its annotators disagree (Elve, Halo), so it waits",
        "e": "it has several classes (Elve, Halo), so it waits",
    }


def test_coco(tmp_path):
    def mark(image, category=1, **fields):
        return {
            "image_id": image,
            "category_id": category,
            "bbox": [10.4, 20.6, 40.2, 9.9],
        } | fields

    images = [{"id": n, "file_name": str(n), "width": 200, "height": 100} for n in range(9)]
    images[6] |= {"width": None, "height": None}
    marks = [mark(0), mark(2), mark(2, 2), mark(3, score=0.8), mark(4, 9), mark(6)]
    marks += [mark(5, bbox=[50, 40, 40, 20], attributes={"rotation": 90.0}), mark(7, bbox=[])]
    marks += [mark(8, 3)]
    categories = [{"id": 1, "name": "Halo"}, {"id": 2, "name": "Elve"}, {"id": 3, "name": None}]
    document = {"images": images, "categories": categories, "annotations": marks}
    assert list(summary(read(tmp_path, document)).values()) == [
        ("Halo", (10, 21, 41, 9)),
        ("",),
        "it has several classes (Elve, Halo), so it waits",
        ("",),
        "its annotation has a damaged box or an unknown category",
        ("Halo", (60, 30, 20, 40)),
        ("Halo", (10, 21, 41, 9)),
        ("Halo",),
        "its annotation has a damaged box or an unknown category",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"data": {', "cut short"),
        ('{"a": 1}', "neither"),
        ("[" * 10**5, "nested too deeply"),
        ("// a note\n[]", "line 1: the JSON is damaged"),
    ],
    ids=["cut", "other", "deep", "commented"],
)
def test_other_json_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    assert is_json(tmp_path / "a.json")
    with pytest.raises(TableError, match=cause):
        read_export(tmp_path / "a.json", bool)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(
    derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=300
)
@given(data=st.data(), junk=st.sampled_from([None, "", "x", 0, -1, 1e308, [], {}, [1], "\ud800"]))
def test_any_wrong_value_gives_entries_or_a_refusal(tmp_path, data, junk):
    coco = {
        "images": [{"id": 1, "file_name": "a", "width": 200, "height": 100}],
        "categories": [{"id": 1, "name": "Halo"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}],
    }
    document = data.draw(st.sampled_from([coco, [task("a", [choice("Elve"), rectangle("Halo")])]]))
    holder, key = data.draw(st.sampled_from(list(places(document))))
    holder[key] = junk
    (tmp_path / "a.json").write_text(json.dumps(document))
    try:
        entries = read_export(tmp_path / "a.json", CLASSES.__contains__).entries
    except TableError:
        return
    for x, y, width, height in (b for one in entries.values() for b in one.placed(200, 100).boxes):
        assert 0 <= x < x + width <= 200 and 0 <= y < y + height <= 100


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("/data/upload/1/1a2b3c4d-%C3%A9clair_1.jpg", "/in/may/e\u0301clair (1).jpg"),
        ("/data/local-files/?d=sky/may/a%20b%2Bc.jpg", "/in/may/a b+c.jpg"),
        ("/data/local-files/?d=sky%5Cmay%5Ca b+c.jpg", "/in/may/a b+c.jpg"),
        ("s3://bucket/june/1.jpg", "/in/june/1.jpg"),
        ("https://bucket.example/may/1.JPG?signature=a/b.jpg", "/in/may/1.jpg"),
        ("/storage-data/uploaded/?filepath=upload/1/1a2b3c4d-a_bc.jpg", "/in/may/a b+c.jpg"),
        ("images/0a1b2c3d__éclair (1).jpg", "/in/may/e\u0301clair (1).jpg"),
        ("/data/upload/1/1a2b3c4d-1.jpg", None),
        ("/data/upload/1/1a2b3c4d-20240801-0630.jpg", "/in/20240801-0630.jpg"),
        ("20240802-0630.jpg", None),
    ],
)
def test_an_address_finds_its_one_file(address, path):
    local = ["/in/may/e\u0301clair (1).jpg", "/in/may/a b+c.jpg", "/in/20240801-0630.jpg"]
    local += ["/in/may/1.jpg", "/in/june/1.jpg"]
    assert list(match_by_ending([path_in(address)], local)) == ([path] if path else [])


def test_a_name_that_several_folders_use_is_never_guessed():
    keys = ["x/may/1.jpg", "x/june/1.jpg"]
    assert match_by_ending(keys, ["/may/1.jpg", "/july/1.jpg"]) == {"/may/1.jpg": keys[0]}
    assert match_by_ending(["u/0000000a-1.jpg", "u/0000000b-1.jpg"], ["/1.jpg"]) == {}
    both = {"/in/1.jpg": "1.jpg", "/in/may/1.jpg": "may/1.jpg"}
    assert match_by_ending(both.values(), both) == both
