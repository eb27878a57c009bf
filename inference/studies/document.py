"""A report's content, from which both its page and its table of numbers are made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Value = str | float | None  # None: there is no such figure
UNMEASURED = "unmeasured"
NUMBER_COLUMNS = ("table", "row", "column", "value")


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]  # each begins with its name
    form: str = ".1f"  # how floats are shown
    shaded: bool = False  # a confusion matrix: each count by its share of its row


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[Sequence[float]]
    colour: int = 0  # lines that belong together share one
    dashed: bool = False


@dataclass(frozen=True)
class Plot:
    title: str
    x: str
    y: str
    lines: Sequence[Line]
    log_x: bool = False
    whole_x: bool = False


@dataclass(frozen=True)
class Gallery:
    title: str
    pictures: Sequence[tuple[str, bytes]]  # a caption, and a JPEG


@dataclass(frozen=True)
class Details:
    """Folded until it is asked for."""

    title: str
    blocks: Sequence[Block]


Block = str | Table | Plot | Gallery | Details


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def percent(share: float | None) -> float | None:
    return None if share is None else 100.0 * share


def numbers(sections: Sequence[Section]) -> Iterator[Sequence[Value]]:
    """Every value of every table, and every point of every plot, under `NUMBER_COLUMNS`."""
    for section in sections:
        yield from _numbers(section.blocks)


def _numbers(blocks: Sequence[Block]) -> Iterator[Sequence[Value]]:
    for block in blocks:
        if isinstance(block, Details):
            yield from _numbers(block.blocks)
        elif isinstance(block, Table):
            for name, *values in block.rows:
                for column, value in zip(block.columns[1:], values, strict=True):
                    yield block.title, name, column, value
        elif isinstance(block, Plot):
            for line in block.lines:
                yield from ((block.title, line.name, x, y) for x, y in line.points)
