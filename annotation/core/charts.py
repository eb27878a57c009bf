"""Small charts, as numbers for a template to draw in SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

LEFT, RIGHT, TOP, BOTTOM = 44, 350, 10, 190  # the plot's edges in the template's view box
TICKS = 4
STYLES = 8

Point = Sequence[float]


@dataclass(frozen=True)
class Plot:
    """Figures as they are stored, and as the API gives them."""

    kind: Literal["bars", "lines"]
    title: str
    across: str
    places: list[str] | list[float]  # the bars' names, or the points' places across
    series: list[tuple[str, list[float]]]  # each name, and its value at each place
    note: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    across: str
    lines: list[tuple[str, str, int]]  # each name, its points, and its style
    x_ticks: list[tuple[str, str]]  # each place, and its text
    y_ticks: list[tuple[str, str]]


def chart(
    title: str, across: str, lines: Mapping[str, Sequence[Point]], *, whole: bool = False
) -> Chart:
    """Both axes begin at 0. With `whole`, the ticks across are whole numbers."""
    points = [point for line in lines.values() for point in line]
    x_step = _step(max((x for x, _ in points), default=1))
    x_step = math.ceil(x_step) if whole else x_step
    y_step = _step(max((y for _, y in points), default=1))

    def place_x(x: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * x / (TICKS * x_step):.1f}"

    def place_y(y: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * y / (TICKS * y_step):.1f}"

    return Chart(
        title,
        across,
        [
            (name, " ".join(f"{place_x(x)},{place_y(y)}" for x, y in line), place % STYLES)
            for place, (name, line) in enumerate(lines.items())
            if line
        ],
        [(place_x(n * x_step), f"{n * x_step:g}") for n in range(TICKS + 1)],
        [(place_y(n * y_step), f"{n * y_step:g}") for n in range(TICKS + 1)],
    )


@dataclass(frozen=True)
class Bars:
    """Stacked, from left to right."""

    # Each name, its total, and its parts: start and length in percent, and style.
    rows: list[tuple[str, float, list[tuple[str, str, int]]]]
    keys: list[tuple[str, int]]  # each series, and its style


def drawn(plot: Plot) -> Chart | Bars:
    if plot.kind == "lines":
        places = [float(place) for place in plot.places]
        lines = {name: list(zip(places, values, strict=False)) for name, values in plot.series}
        return chart(plot.title, plot.across, lines)
    stacks = list(zip(*(values for _, values in plot.series), strict=True))
    unit = 100 / (max(map(sum, stacks), default=0) or 1)

    def parts(stack: Sequence[float]) -> list[tuple[str, str, int]]:
        return [
            (f"{unit * sum(stack[:place]):.2f}", f"{unit * value:.2f}", place % STYLES)
            for place, value in enumerate(stack)
            if value
        ]

    return Bars(
        [(str(name), sum(one), parts(one)) for name, one in zip(plot.places, stacks, strict=True)],
        [(name, place % STYLES) for place, (name, _) in enumerate(plot.series)],
    )


def _step(most: float) -> float:
    """The smallest round step of which a few reach `most`."""
    least = (most or 1) / TICKS
    decade = 10.0 ** math.floor(math.log10(least))
    return next(
        decade * size for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if decade * size >= least
    )
