"""The ground plan of the simulated airport, and how each view looks down on it."""

from functools import cache

import cv2
import numpy as np

from labeling.simulator.aerodrome.shapes import Paint
from labeling.simulator.optics import Colour, Image, Point
from labeling.visibility.compass import OCTANTS

HORIZON = 0.44  # of the picture's height
VANISHING_ROW = HORIZON + 0.015
CAMERA_HEIGHT = 46  # plan pixels
MAP = 2048  # pixels across the plan, with the camera at its centre

CROPS = ((96, 122, 58), (122, 138, 66), (170, 156, 92), (78, 106, 54), (132, 112, 78))
GRASS, MOWN = (98, 124, 62), (106, 132, 66)
ASPHALT, CONCRETE = (76, 78, 82), (108, 108, 106)
MARKING, GUIDE = (222, 222, 214), (196, 172, 70)
RUNWAY_LAMP, TAXIWAY_LAMP = (1.0, 0.92, 0.75), (0.15, 0.35, 1.0)

# Left, top, right and bottom, from the camera.
RUNWAY = (-290, -124, 290, -102)
TAXIWAYS = ((-128, 104, 128, 117), (-128, -102, -115, 117), (115, -102, 128, 117))


@cache
def ground_plan() -> Image:
    """Fields, and among them the airfield with its runway and taxiways."""
    rng = np.random.default_rng(0)
    fields = np.array(CROPS, np.uint8)[rng.integers(len(CROPS), size=(28, 36))]
    plan: Image = cv2.resize(fields, (MAP, MAP), interpolation=cv2.INTER_NEAREST)

    def lay(paint: Paint, left: int, top: int, right: int, bottom: int, inset: int = 0) -> None:
        low, high = MAP // 2 + inset, MAP // 2 - inset
        plan[low + top : high + bottom, low + left : high + right] = paint

    lay(GRASS, -312, -220, 312, 220)
    for stripe in range(-312, 312, 24):
        lay(MOWN, stripe, -220, stripe + 12, 220)
    for paint, inset in (CONCRETE, 0), (GUIDE, 6):
        for taxiway in TAXIWAYS:
            lay(paint, *taxiway, inset)
    lay(MARKING, *RUNWAY)
    lay(ASPHALT, *RUNWAY, 1)
    middle = (RUNWAY[1] + RUNWAY[3]) // 2
    for dash in range(RUNWAY[0] + 10, RUNWAY[2] - 20, 14):
        lay(MARKING, dash, middle, dash + 8, middle + 1)
    return plan


def on_plan(direction: str, columns: Image, rows: Image | float) -> tuple[Image, Image]:
    """The places on the plan, from the camera, seen at these shares of a picture."""
    ahead = CAMERA_HEIGHT / (rows - VANISHING_ROW)
    aside, (cos, sin) = ahead * (columns - 0.5), _heading(direction)
    return aside * cos + ahead * sin, aside * sin - ahead * cos


def is_paved(direction: str, columns: Image, row: float) -> Image:
    x, y = on_plan(direction, columns, row)
    verge = 2
    inside = [
        (left - verge < x) & (x < right + verge) & (top - verge < y) & (y < bottom + verge)
        for left, top, right, bottom in (RUNWAY, *TAXIWAYS)
    ]
    return np.asarray(np.any(inside, axis=0))


def edge_lamps(direction: str) -> list[tuple[Point, Colour]]:
    """The runway's and taxiways' lamps that a view shows, in shares of its picture."""
    cos, sin = _heading(direction)
    lamps = []
    for area in (RUNWAY, *TAXIWAYS):
        left, top, right, bottom = area
        if right - left > bottom - top:
            places = [(x, y) for x in range(left, right + 1, 12) for y in (top, bottom)]
        else:
            places = [(x, y) for y in range(top, bottom + 1, 12) for x in (left, right)]
        for x, y in places:
            aside, ahead = x * cos + y * sin, x * sin - y * cos
            if ahead > 2 * abs(aside):
                point = 0.5 + aside / ahead, VANISHING_ROW + CAMERA_HEIGHT / ahead
                lamps.append((point, RUNWAY_LAMP if area == RUNWAY else TAXIWAY_LAMP))
    return lamps


def _heading(direction: str) -> tuple[float, float]:
    turn = np.radians(45 * OCTANTS.index(direction) + 12)  # askew, so that no edge lies level
    return float(np.cos(turn)), float(np.sin(turn))
