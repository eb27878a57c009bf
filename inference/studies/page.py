"""A report as one HTML file, which runs no script and asks for nothing from the network."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from itertools import groupby
from math import ceil
from pathlib import Path

from inference.studies.catalogue import POLICY
from inference.studies.document import (
    UNMEASURED,
    Block,
    Details,
    Gallery,
    Plot,
    Section,
    Table,
    Value,
)
from inference.studies.plots import draw

SHADES = 4


def render(title: str, notices: Sequence[str], sections: Sequence[Section]) -> str:
    links = (f'<a href="#s{at}">{escape(one.title)}</a>' for at, one in enumerate(sections))
    body = (
        f'<section><h2 id="s{at}">{escape(one.title)}</h2>{_blocks(one.blocks)}</section>\n'
        for at, one in enumerate(sections)
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{Path(__file__).with_name("page.css").read_text()}</style>
</head>
<body><main>
<h1>{escape(title)}</h1>
<div class="notice">{_blocks(notices)}</div>
<nav aria-label="Contents">{" ".join(links)}</nav>
{"".join(body)}</main></body>
</html>
"""


def _blocks(blocks: Sequence[Block]) -> str:
    """Plots that follow each other stand side by side."""
    parts = []
    for are_plots, run in groupby(blocks, lambda block: isinstance(block, Plot)):
        html = "\n".join(map(_block, run))
        parts.append(f'<div class="plots">{html}</div>' if are_plots and html.strip() else html)
    return "\n".join(parts)


def _block(block: Block) -> str:
    match block:
        case str():
            return f"<p>{escape(block)}</p>"
        case Table():
            return _table(block) if block.rows else ""
        case Details():
            title = escape(block.title)
            return f"<details><summary>{title}</summary>{_blocks(block.blocks)}</details>"
        case Plot():
            about = f"{block.y} against {block.x}"
            return _figure(block.title, about, "svg+xml", draw(block)) if block.lines else ""
        case Gallery():
            figures = (
                _figure(caption, "A patch, and its heat map", "jpeg", picture)
                for caption, picture in block.pictures
            )
            shown = "".join(figures) or "<p>None.</p>"
            return f'<h3>{escape(block.title)}</h3><div class="gallery">{shown}</div>'


def _figure(caption: str, about: str, form: str, content: bytes) -> str:
    source = f"data:image/{form};base64,{b64encode(content).decode()}"
    return (
        f"<figure><figcaption>{escape(caption)}</figcaption>"
        f'<img alt="{escape(about)}" src="{source}"></figure>'
    )


def _table(table: Table) -> str:
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in table.columns)
    rows = []
    for name, *values in table.rows:
        whole = sum(int(value or 0) for value in values) if table.shaded else 0
        cells = "".join(_cell(value, table.form, whole) for value in values)
        rows.append(f'<tr><th scope="row">{escape(str(name))}</th>{cells}</tr>')
    worded = all(isinstance(value, str) for row in table.rows for value in row[1:])
    return (
        f'<div class="table" tabindex="0"><table class="{"words" if worded else "numbers"}">'
        f"<caption>{escape(table.title)}</caption><thead><tr>{head}</tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _cell(value: Value, form: str, whole: int) -> str:
    if value is None:
        return '<td class="absent">&ndash;</td>'
    if isinstance(value, str):
        return f'<td class="{"absent" if value == UNMEASURED else ""}">{escape(value)}</td>'
    if whole:
        return f'<td class="shade{ceil(SHADES * value / whole)}">{value:,}</td>'
    return f"<td>{value:{',' if isinstance(value, int) else form}}</td>"
