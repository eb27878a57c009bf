import stat
import struct
import zipfile
from pathlib import Path

import pytest

from labeling.media import archive
from labeling.media.archive import ArchiveError, is_zip, unpack

CONTENT = b"sprite" * 1000


def make_zip(folder: Path, *names: str | zipfile.ZipInfo) -> Path:
    with zipfile.ZipFile(folder / "night.zip", "w", zipfile.ZIP_DEFLATED) as file:
        for name in names:
            file.writestr(name, CONTENT)
    return folder / "night.zip"


def patch_index(path: Path, offset: int, value: bytes) -> None:
    """Change a field of the first entry in the zip's index."""
    data = bytearray(path.read_bytes())
    start = data.index(b"PK\1\2") + offset
    data[start : start + len(value)] = value
    path.write_bytes(data)


def files_in(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_files_come_out_in_their_folders_and_again_without_complaint(tmp_path: Path) -> None:
    path = make_zip(tmp_path, "Sprite/", "Sprite/稲妻.jpg", "Elve\\b.jpg", "__MACOSX/._b.jpg")
    assert unpack(path, tmp_path / "out") == unpack(path, tmp_path / "out") == []
    assert files_in(tmp_path / "out") == ["Elve/b.jpg", "Sprite/稲妻.jpg"]
    assert (tmp_path / "out/Elve/b.jpg").read_bytes() == CONTENT


def test_a_name_in_unmarked_utf8_is_understood(tmp_path: Path) -> None:
    path = make_zip(tmp_path, "XXclair.jpg")
    path.write_bytes(path.read_bytes().replace(b"XX", "é".encode()))
    unpack(path, tmp_path / "out")
    assert files_in(tmp_path / "out") == ["éclair.jpg"]


def test_names_and_links_stay_inside(tmp_path: Path) -> None:
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    (out := tmp_path / "out").mkdir()
    (out / "up").symlink_to(tmp_path)
    bad = ["../a.jpg", "b\\..\\..\\a.jpg", str(tmp_path / "a.jpg"), "C:\\a.jpg", "up/a.jpg"]
    problems = unpack(make_zip(tmp_path, *bad, link, "good.jpg"), out)
    assert [problem.split(": ")[1] for problem in problems] == [
        *["its name leads outside the folder"] * len(bad),
        "it is a link, not a file",
    ]
    assert files_in(tmp_path) == ["night.zip", "out/good.jpg"]


def test_clashes_and_long_names_fail_alone(tmp_path: Path) -> None:
    (out := tmp_path / "out").mkdir()
    (out / "mine.jpg").write_bytes(b"mine")
    path = make_zip(tmp_path, "mine.jpg", "mine.jpg/a.jpg", "x" * 300, "x/" * 99 + "a", "good.jpg")
    assert len(unpack(path, out)) == 4
    assert files_in(out) == ["good.jpg", "mine.jpg"]
    assert (out / "mine.jpg").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [(8, b"\1", "password"), (10, b"\x0c", "Deflate"), (24, struct.pack("<I", 10), "damaged")],
    ids=["encrypted", "bzip2", "understated size"],
)
def test_an_unreadable_entry_leaves_nothing(
    tmp_path: Path, offset: int, value: bytes, cause: str
) -> None:
    patch_index(path := make_zip(tmp_path, "bad.jpg", "good.jpg"), offset, value)
    [problem] = unpack(path, tmp_path / "out")
    assert problem.startswith("bad.jpg: ") and cause in problem
    assert files_in(tmp_path / "out") == ["good.jpg"]


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MAX_ENTRIES", 1, "entries"), ("MAX_INDEX_BYTES", 60, "entries"), ("MAX_BYTES", 9000, "GB")],
)
def test_limits_refuse_before_anything_is_written(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, limit: str, value: int, cause: str
) -> None:
    monkeypatch.setattr(archive, limit, value)
    with pytest.raises(ArchiveError, match=cause):
        unpack(make_zip(tmp_path, "a.jpg", "b.jpg"), tmp_path / "out")
    assert files_in(tmp_path) == ["night.zip"]


def test_a_zip_that_swells_is_refused(tmp_path: Path) -> None:
    patch_index(path := make_zip(tmp_path, "a.jpg"), 24, struct.pack("<I", 2 * 10**9))
    with pytest.raises(ArchiveError, match="100 times"):
        unpack(path, tmp_path / "out")


def test_half_a_zip_is_known_and_refused(tmp_path: Path) -> None:
    path = make_zip(tmp_path, "a.jpg")
    path.write_bytes(path.read_bytes()[:60])
    assert is_zip(path)
    with pytest.raises(ArchiveError, match="cut short"):
        unpack(path, tmp_path / "out")


def test_workbooks_text_and_folders_are_not_zips(tmp_path: Path) -> None:
    (tmp_path / "text.zip").write_text("words")
    workbook = make_zip(tmp_path, "sheet.xml").rename(tmp_path / "labels.xlsx")
    assert not any(map(is_zip, (tmp_path / "text.zip", workbook, tmp_path)))
