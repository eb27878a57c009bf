"""A small station, whose landmarks are patterns that are in the picture or not."""

import cv2
import numpy as np

DIRECTIONS = ("N", "E", "S", "W")
DISTANCES = (300, 1200, 3000, 8000)
BOXES = [(40 + 110 * place, 150, 48, 48) for place in range(len(DISTANCES))]


def write_view(path, direction, seen, seed=0):
    """The `seen` nearest landmarks show."""
    fixed = np.random.default_rng(DIRECTIONS.index(direction))
    picture = np.full((360, 480), 150.0)
    picture[260:] += cv2.resize(fixed.normal(-40, 25, (25, 120)), (480, 100))  # the foreground
    for place, (x, y, width, height) in enumerate(BOXES):
        pattern = cv2.resize(fixed.normal(-30, 40, (12, 12)), (width, height))
        picture[y : y + height, x : x + width] += pattern * (place < seen)
    picture += np.random.default_rng([seed, DIRECTIONS.index(direction)]).normal(
        0, 3, picture.shape
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture.clip(0, 255).astype(np.uint8))[1].tobytes())
    return path


def write_scan(folder, clock, directions=DIRECTIONS, **seen):
    """A picture each ten seconds from `clock` (HHMM). Three landmarks show unless `seen` says."""
    for direction in directions:
        name = f"{direction}_20260714_{clock}{DIRECTIONS.index(direction)}0.png"
        write_view(folder / name, direction, seen.get(direction, 3), int(clock))
    return folder


def set_up(folder):
    """The options of an import that sets the station up."""
    rows = [
        f"{direction} {distance},{distance},{','.join(map(str, box))},{direction}"
        for direction in DIRECTIONS
        for distance, box in zip(DISTANCES, BOXES, strict=True)
    ]
    table = folder / "landmarks.csv"
    table.write_text("\n".join(["name,distance,x,y,width,height,direction", *rows]))
    clear = [write_view(folder / "clear" / f"{d}.png", d, len(DISTANCES)) for d in DIRECTIONS]
    return {"station": "TEST", "landmarks": table, "reference": clear}
