from pathlib import Path

import pytest

from labeling.media.xml import MAX_BYTES, MAX_DEPTH, XmlError, read_xml


@pytest.mark.parametrize(
    ("declared", "actual", "name"),
    [
        ("UTF-8", "utf-8-sig", "Važec"),
        ("UTF-16", "utf-16", "Važec"),
        ("Shift_JIS", "shift_jis", "東京の観測所"),
        ("windows-1250", "cp1250", "Kysucké Nové Město"),
        ("ISO-8859-1", "latin-1", "Orléans"),
        ("UTF-16", "utf-8", "Orléans"),
    ],
)
def test_encodings(tmp_path: Path, declared: str, actual: str, name: str) -> None:
    text = f'\n<?xml version="1.0" encoding="{declared}"?><record lid="{name}"/>'
    (tmp_path / "a.xml").write_bytes(text.encode(actual))
    assert read_xml(tmp_path / "a.xml").get("lid") == name


def test_namespaces_and_a_plain_doctype_make_no_difference(tmp_path: Path) -> None:
    (tmp_path / "a.xml").write_text('<!DOCTYPE a><a xmlns="urn:a"><b>one &amp; two</b></a>')
    assert read_xml(tmp_path / "a.xml").findtext("b") == "one & two"


REFUSED = {
    "empty": " ",
    "line 2: it is not valid XML": "<a>\n<b></a>",
    "entities": '<!DOCTYPE a [<!ENTITY other SYSTEM "other.txt">]><a>&other;</a>',
    "nested": "<a>" * (MAX_DEPTH + 1) + "</a>" * (MAX_DEPTH + 1),
    "larger than 4 MB": "<a>" + " " * MAX_BYTES + "</a>",
    "expands": f'<!DOCTYPE a [<!ATTLIST b c CDATA "{"x" * 10**5}">]><a>{"<b/>" * 500}</a>',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals(tmp_path: Path, cause: str) -> None:
    (tmp_path / "a.xml").write_text(REFUSED[cause])
    with pytest.raises(XmlError, match=cause):
        read_xml(tmp_path / "a.xml")
