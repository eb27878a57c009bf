"""Buildings and masts as flat polygons in a unit square, with y downward."""

from dataclasses import dataclass

import numpy as np

from labeling.simulator.optics import Point

Paint = tuple[int, int, int]  # RGB
Part = tuple[Paint, list[Point]]

STEEL, DARK, GLASS = (92, 98, 106), (38, 42, 48), (40, 66, 88)
WALL, SHADE, WHITE = (168, 162, 148), (104, 102, 98), (214, 214, 208)
RED, TILE, BRICK, LEAF = (176, 44, 34), (124, 62, 46), (118, 80, 64), (38, 62, 36)
YELLOW = (214, 172, 40)


@dataclass(frozen=True)
class Shape:
    aspect: float  # width over height
    parts: list[Part]
    lamps: tuple[Point, ...]
    beacon: bool = False  # its lamps are red obstacle lights


def bar(paint: Paint, left: float, top: float, right: float, bottom: float) -> Part:
    return paint, [(left, top), (right, top), (right, bottom), (left, bottom)]


def taper(paint: Paint, x: float, top: float, bottom: float, above: float, below: float) -> Part:
    return paint, [(x - above, top), (x + above, top), (x + below, bottom), (x - below, bottom)]


def oval(paint: Paint, x: float, y: float, across: float, down: float, turn: float = 1) -> Part:
    angles = np.linspace(0, 2 * np.pi * turn, 24)
    return paint, [(x + across * np.cos(a), y - down * np.sin(a)) for a in angles]


def rod(paint: Paint, start: Point, end: Point, half: float = 0.018) -> Part:
    (x, y), (u, v) = start, end
    right, down = np.array([v - y, x - u]) * half / np.hypot(u - x, v - y)
    return paint, [
        (x + right, y + down),
        (u + right, v + down),
        (u - right, v - down),
        (x - right, y - down),
    ]


def _banded(above: float, below: float, bands: int) -> list[Part]:
    edges, halves = np.linspace(0.02, 1, bands + 1), np.linspace(above, below, bands + 1)
    return [
        taper(WALL if n % 2 else RED, 0.5, edges[n], edges[n + 1], halves[n], halves[n + 1])
        for n in range(bands)
    ]


def _lattice(top: float, above: float, below: float) -> list[Part]:
    rows, halves = np.linspace(top, 1, 6), np.linspace(above, below, 6)
    legs = [rod(DARK, (0.5 + s * above, top), (0.5 + s * below, 1), 0.028) for s in (-1, 1)]
    return legs + [
        rod(DARK, (0.5 + s * halves[n], rows[n]), (0.5 - s * halves[n + 1], rows[n + 1]), 0.012)
        for n in range(5)
        for s in (-1, 1)
    ]


def _windows(
    left: float, top: float, right: float, bottom: float, across: int, down: int
) -> list[Part]:
    wide, high = (right - left) / across, (bottom - top) / down
    corners = [(left + i * wide, top + j * high) for i in range(across) for j in range(down)]
    return [bar(GLASS, x, y, x + 0.68 * wide, y + 0.6 * high) for x, y in corners]


def _house(wall: Paint, roof: Paint) -> list[Part]:
    return [
        bar(wall, 0.04, 0.45, 0.66, 1),
        (SHADE, [(0.66, 1), (0.66, 0.45), (0.81, 0.1), (0.96, 0.45), (0.96, 0.96)]),
        (roof, [(0, 0.5), (0.16, 0.08), (0.81, 0.08), (0.66, 0.5)]),
        *_windows(0.1, 0.6, 0.48, 0.92, 2, 1),
        bar(DARK, 0.5, 0.6, 0.6, 1),
    ]


def _cylinder(left: float, top: float, right: float) -> list[Part]:
    middle, half = (left + right) / 2, (right - left) / 2
    return [
        oval(STEEL, middle, top, half, 0.12, 0.5),
        bar(WALL, left, top, right, 1),
        bar(SHADE, middle + half / 3, top, right, 1),
        bar(DARK, left, top, right, top + 0.04),
    ]


TOP = ((0.5, 0.14), (0.5, 0.55))
EAVES = ((0.22, 0.6), (0.55, 0.6), (0.8, 0.66))
SOCK = [
    (
        WHITE if n % 2 else RED,
        [(x, 0.06 + 0.035 * n), (x + 0.16, 0.095 + 0.035 * n), (x + 0.16, 0.31), (x, 0.31)],
    )
    for n, x in enumerate(np.arange(5) * 0.16 + 0.18)
]
CHECKS = [
    bar(
        WHITE if (i + j) % 2 else RED,
        0.05 + 0.225 * i,
        0.28 + 0.24 * j,
        0.275 + 0.225 * i,
        0.52 + 0.24 * j,
    )
    for i in range(4)
    for j in range(3)
]
BLADES = [rod(STEEL, (0.5, 0.36), tip, 0.024) for tip in ((0.56, 0), (0.02, 0.5), (0.9, 0.6))]

SHAPES = {
    "windsock": Shape(0.9, [bar(DARK, 0.12, 0.02, 0.17, 1), *SOCK], ((0.16, 0.12), (0.5, 0.3))),
    "shelter": Shape(1.3, [*CHECKS, taper(DARK, 0.5, 0.16, 0.28, 0.4, 0.5)], EAVES),
    "sign": Shape(
        1.6,
        [
            bar(DARK, 0.15, 0.7, 0.2, 1),
            bar(DARK, 0.8, 0.7, 0.85, 1),
            bar(DARK, 0, 0.2, 1, 0.76),
            bar(YELLOW, 0.04, 0.26, 0.62, 0.7),
            bar(RED, 0.66, 0.26, 0.96, 0.7),
            bar(DARK, 0.12, 0.44, 0.42, 0.52),
            (DARK, [(0.4, 0.33), (0.55, 0.48), (0.4, 0.63)]),
        ],
        ((0.3, 0.45), (0.8, 0.45)),
    ),
    "floodlight": Shape(
        0.5,
        [taper(DARK, 0.5, 0.1, 1, 0.04, 0.07), bar(DARK, 0.1, 0.06, 0.9, 0.18)],
        ((0.28, 0.14), (0.72, 0.14)),
    ),
    "mast": Shape(0.5, [*_banded(0.05, 0.16, 7), bar(DARK, 0.22, 0.2, 0.78, 0.25)], TOP, True),
    "radar": Shape(
        0.7,
        [
            *_lattice(0.4, 0.2, 0.36),
            oval(SHADE, 0.5, 0.22, 0.32, 0.21),
            oval(WHITE, 0.46, 0.2, 0.26, 0.18),
            bar(DARK, 0.14, 0.38, 0.86, 0.44),
        ],
        TOP,
        True,
    ),
    "hangar": Shape(
        2.0,
        [
            oval(STEEL, 0.5, 0.5, 0.5, 0.42, 0.5),
            bar(WALL, 0, 0.5, 1, 1),
            bar(DARK, 0.3, 0.54, 0.7, 1),
            *_windows(0.04, 0.6, 0.28, 0.8, 2, 1),
            *_windows(0.75, 0.6, 0.99, 0.8, 2, 1),
        ],
        EAVES,
    ),
    "tanks": Shape(1.6, [*_cylinder(0, 0.25, 0.47), *_cylinder(0.52, 0.4, 1)], EAVES),
    "depot": Shape(
        2.0,
        [
            bar(BRICK, 0, 0.42, 1, 1),
            bar(DARK, 0, 0.34, 1, 0.44),
            bar(SHADE, 0.6, 0.1, 0.85, 0.34),
            *_windows(0.05, 0.54, 0.98, 0.98, 7, 2),
        ],
        EAVES,
    ),
    "farm": Shape(1.5, _house(WALL, TILE), EAVES),
    "barn": Shape(1.5, _house(RED, DARK), EAVES),
    "poplars": Shape(
        0.9,
        [oval(LEAF, x, 1 - y, 0.14, y) for x, y in ((0.18, 0.42), (0.5, 0.5), (0.82, 0.38))],
        TOP,
    ),
    "water tower": Shape(
        0.65,
        [
            taper(SHADE, 0.5, 0.3, 1, 0.12, 0.16),
            taper(STEEL, 0.5, 0.14, 0.38, 0.46, 0.3),
            taper(DARK, 0.5, 0.02, 0.14, 0.03, 0.48),
        ],
        TOP,
        True,
    ),
    "silo": Shape(0.8, [*_cylinder(0.05, 0.14, 0.5), *_cylinder(0.52, 0.34, 0.95)], TOP),
    "church": Shape(
        0.85,
        [
            bar(WALL, 0.3, 0.72, 0.98, 1),
            taper(TILE, 0.62, 0.55, 0.74, 0.3, 0.38),
            bar(SHADE, 0.1, 0.4, 0.38, 1),
            taper(DARK, 0.24, 0, 0.42, 0.01, 0.17),
            *_windows(0.45, 0.8, 0.95, 1, 3, 1),
        ],
        ((0.24, 0.45), (0.65, 0.8)),
    ),
    "chimney": Shape(0.55, [*_banded(0.1, 0.16, 5), bar(BRICK, 0.05, 0.8, 0.95, 1)], TOP, True),
    "flats": Shape(
        0.8,
        [
            bar(SHADE, 0.08, 0.08, 0.7, 1),
            bar(DARK, 0.7, 0.1, 0.92, 1),
            *_windows(0.14, 0.15, 0.7, 0.98, 3, 6),
        ],
        ((0.25, 0.25), (0.55, 0.5), (0.3, 0.75)),
    ),
    "pylon": Shape(
        0.65,
        [*_lattice(0.02, 0.03, 0.3), *(bar(DARK, 0.08, y, 0.92, y + 0.04) for y in (0.18, 0.36))],
        TOP,
        True,
    ),
    "turbine": Shape(
        0.75, [taper(STEEL, 0.5, 0.36, 1, 0.035, 0.06), *BLADES], ((0.5, 0.36),), True
    ),
    "castle": Shape(
        1.1,
        [
            bar(DARK, 0.05, 0.6, 0.95, 1),
            bar(DARK, 0.15, 0.3, 0.4, 1),
            bar(DARK, 0.7, 0.42, 0.9, 1),
            taper(DARK, 0.275, 0.02, 0.3, 0, 0.17),
        ],
        EAVES,
    ),
    "TV tower": Shape(
        0.55, [taper(DARK, 0.5, 0, 1, 0.03, 0.14), oval(DARK, 0.5, 0.38, 0.34, 0.08)], TOP, True
    ),
}
