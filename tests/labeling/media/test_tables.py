import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling.media import tables
from labeling.media.tables import Row, TableError, read_table

PLAIN = "name,distance\nMast,310\nOld mill,1200\n"


def read(folder: Path, text: str, encoding: str = "utf-8") -> list[Row]:
    (folder / "table.csv").write_bytes(text.encode(encoding))
    return read_table(folder / "table.csv", ("name", "distance"))


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", separator) for separator in (",", ";", "\t", "|", " , ")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\r\r\n", "\n,\n", ",,\n")),
        "\ufeff" + PLAIN,
        "sep=:\n" + PLAIN.replace(",", ":"),
        'Landmarks; north, "2024\n\n' + PLAIN.rstrip(),
        "# " + PLAIN + "# checked in May\n",
        ' Distance;Note, if any;"NAME"\n310;a, b; "Mast"\n1200;"two\nlines";Old mill\xa0\n',
        "name,distance\nMast,310\nname,distance\nOld mill,1200\n",
    ],
)
def test_however_it_was_saved_a_table_reads_the_same(tmp_path: Path, text: str) -> None:
    rows = [(row.cells["name"], row.number("distance")) for row in read(tmp_path, text)]
    assert rows == [("Mast", 310), ("Old mill", 1200)]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Château d'eau", "cp1252"),
        ("Kirchturm Süd", "cp1252"),
        ("東京タワーの灯り", "cp932"),
        ("Važec", "utf-8"),
        ("稲妻 é", "utf-8"),
        ("Važec", "utf-16"),
    ],
)
def test_encodings(tmp_path: Path, name: str, encoding: str) -> None:
    assert read(tmp_path, PLAIN.replace("Mast", name), encoding)[0].cells["name"] == name


def test_rows_know_their_lines_and_every_column(tmp_path: Path) -> None:
    rows = read(tmp_path, 'Title\nname,distance,note\n\nMast,1,"a\nb"\nMill\n')
    assert [row.line for row in rows] == [4, 6]
    assert rows[1].cells == {"name": "Mill", "distance": "", "note": ""}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("Mast,310\n", "begin it with the line name,distance"),
        ("Title\nname,range\n", "line 2: the header has no column named distance"),
        ("name,distance,Name\n", "line 1: there are two columns named name"),
        (PLAIN + "Mast,310,5\n", "line 4: it has more cells"),
        (PLAIN + '"Mast,310\nMill,5\n', "line 4: a quotation mark is never closed"),
        (PLAIN + '"Mast,310\n"Mill,5\n', "line 4: name runs over several lines"),
        pytest.param(PLAIN + '"' + "Mast,310\n" * 20_000, "line 4: a cell is too", id="long"),
        ("PK\3\4\0\0\0", "not plain text"),
    ],
)
def test_a_refusal_names_line_and_cause(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(TableError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "larger"), ("MAX_CELLS", "cells")])
def test_limits(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, limit: str, message: str) -> None:
    monkeypatch.setattr(tables, limit, 3)
    with pytest.raises(TableError, match=message):
        read(tmp_path, PLAIN)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *((text, 12.5) for text in ("12.5", "12,5", "+1.25e1", "12,5000")),
        *((text, 1500.5) for text in ("1,500.5", "1.500,5", "1\xa0500,5", "1'500.5")),
        ("0,125", 0.125),
        ("\N{MINUS SIGN}3", -3),
        ("", None),
        ("NaN", None),
    ],
)
def test_numbers(text: str, number: float | None) -> None:
    assert Row(2, {"x": text}).number("x") == number


@pytest.mark.parametrize("text", ["1,500", "1.500", "inf", "1e999", "about 3", "1_000", "1,2,3"])
def test_a_doubtful_number_is_refused(text: str) -> None:
    with pytest.raises(TableError, match="line 2: x is"):
        Row(2, {"x": text}).number("x")


def test_a_bound_settles_an_ambiguous_number() -> None:
    assert Row(2, {"x": "123,456"}).number("x", most=20_000) == 123.456


@settings(derandomize=True, deadline=None, database=None)
@given(st.text('ab1.,;"\n\r\t #', max_size=40))
def test_any_text_gives_whole_rows_or_a_message(
    tmp_path_factory: pytest.TempPathFactory, text: str
) -> None:
    with contextlib.suppress(TableError):
        rows = read(tmp_path_factory.getbasetemp(), PLAIN + text)
        assert len(rows) >= 2
        assert all(row.cells.keys() == {"name", "distance"} for row in rows)
