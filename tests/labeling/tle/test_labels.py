from pathlib import Path

import pytest

from labeling.media.listings import Listing
from labeling.tle.labels import Entry, LabelsTable, read_labels


def read(folder: Path, *rows: str) -> LabelsTable:
    text = "\n".join(["file;label;station;group;x;y;width;height", *rows])
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return read_labels(folder / "labels.csv")


def test_rows_for_one_file_are_its_boxes(tmp_path: Path) -> None:
    table = read(
        tmp_path,
        ".\\n\\a.jpg;Sprite;KNM;storm 1;1;2;3,2;4",
        "b.jpg;;KNM",
        "n/a.jpg;sprite;;;10;20;30;40",
        "n/a.jpg;;;;10;20;30;40",
        "c.jpg;None;;;0;0;0;0",
    )
    assert table.entries == {
        "n/a.jpg": Entry(
            ".\\n\\a.jpg", "Sprite", "KNM", "storm 1", ((1, 2, 3, 4), (10, 20, 30, 40))
        ),
        "b.jpg": Entry("b.jpg", "", "KNM"),
        "c.jpg": Entry("c.jpg", "None"),
    }


def test_a_file_is_found_in_any_spelling_that_fits_only_it(tmp_path: Path) -> None:
    table = read(tmp_path, "éclair.JPG;Elve", "ab.jpg;Halo", "AB.jpg;Sprite")
    names = ("./e\u0301clair.jpg", "AB.jpg", "Ab.jpg", "other.jpg")
    listing = Listing(table.entries, tmp_path)
    labels = [entry and entry.label for entry in (listing.find(tmp_path / name) for name in names)]
    assert labels == ["Elve", "Sprite", None, None]


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ("a.jpg;Elve", "label is 'Elve', but 'Sprite' on line 2"),
        ("a.jpg;Sprite;ARBO", "station is 'ARBO', but 'KNM' on line 2"),
        ("a.jpg;Sprite;;;1;2;3;", "the box has no height"),
        ("a.jpg;Sprite;;;1;2;wide;4", "width is 'wide', which is not a number"),
        ("a.jpg;Sprite;;;0.5;0.5;0.1;0.2", "the box's width and height must be 1 pixel or more"),
        ("a.jpg;Sprite;;;-9;2;3;4", "the box reaches outside the picture"),
    ],
)
def test_a_bad_row_spoils_only_its_own_file(tmp_path: Path, row: str, error: str) -> None:
    table = read(tmp_path, "a.jpg;Sprite;KNM", row, "b.jpg;Halo")
    assert table.entries["a.jpg"] == Entry("a.jpg", error=f"line 3: {error}")
    assert table.entries["b.jpg"].label == "Halo"


def test_rows_without_a_relative_name_are_problems(tmp_path: Path) -> None:
    table = read(tmp_path, ";Sprite", "/data/a.jpg;Sprite", "D:\\a.jpg;Sprite")
    assert table.entries == {}
    assert [problem[:6] for problem in table.problems] == ["line 2", "line 3", "line 4"]
