"""The paper's plots of a dataset: samples by date, and brightness and saturation by class."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import cv2
import numpy as np

from annotation.core.charts import Plot
from annotation.core.workflow import ItemPicture, Row
from annotation.workflows.lightning.classes import GUIDE, NOTHING
from labeling.media.image import ImageError, load_image
from labeling.media.pixels import Pixels

STRONG = ("Clear", "Blur")
FEW = 5  # the paper pools the days with fewer strong samples than this
SHORT, LONGEST = 15, 60  # days: a short plot is not pooled at all, and none is longer
MEASURED = 1000  # pictures of each class, which puts a bin's share within about 3 points
BINS = 20
MEASURES = (  # each title, unit and top of its range
    ("Average brightness", "Grey level", 255),
    ("Average saturation", "Saturation, %", 100),
    ("Maximum saturation", "Saturation, %", 100),
)


def card_plots(
    rows: Iterable[Row],
    pictures_of: Callable[[Sequence[Row]], Iterator[ItemPicture]],
    progress: Callable[[float], None],
) -> list[Plot]:
    days: defaultdict[str, Counter[str]] = defaultdict(Counter)
    drawn: dict[str, list[tuple[bytes, int, Row]]] = {name: [] for name in GUIDE}
    for row in rows:
        if row["label"] != NOTHING:
            days[(row["time"] or "")[:10]][row["label"]] += 1
        lot = hashlib.sha256(f"{row['sha256']} {row['frame']}".encode()).digest()
        heapq.heappush(heap := drawn[row["label"]], (lot, row["id"], row))
        if len(heap) > MEASURED:
            heapq.heappop(heap)
    sample = sorted((row for heap in drawn.values() for *_, row in heap), key=lambda row: row["id"])
    values: dict[str, list[tuple[float, float, float]]] = {name: [] for name in GUIDE}
    for done, (row, picture) in enumerate(zip(sample, pictures_of(sample), strict=True)):
        progress(done / len(sample))
        with suppress(ImageError):
            values[row["label"]].append(measures_of(load_image(picture.path or "")))
    return [by_date(days), *_distributions(values)]


def measures_of(picture: Pixels) -> tuple[float, float, float]:
    """A TSC picture's saturation is how much its three frames differ."""
    saturation = cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)[..., 1]
    return float(picture.mean()), float(saturation.mean()) / 2.55, float(saturation.max()) / 2.55


def by_date(days: dict[str, Counter[str]]) -> Plot:
    """Samples that have no time are under the empty date."""
    strong = {day: sum(days[day][name] for name in STRONG) for day in days if day}
    shown, note = set(strong), f"The class {NOTHING} is not shown."
    if len(shown) > SHORT:
        busiest = sorted(strong, key=lambda day: (-strong[day], day))[:LONGEST]
        shown = {day for day in busiest if strong[day] >= FEW}
        note += (
            f" Other pools the days with under {FEW} Clear and Blur samples,"
            f" and any beyond the {LONGEST} busiest."
        )
    bars = {day: days[day] for day in sorted(shown)}
    bars["Other"] = sum((days[day] for day in strong.keys() - shown), Counter[str]())
    bars["No date"] = days.get("", Counter())
    bars = {place: counts for place, counts in bars.items() if counts}
    series: list[tuple[str, list[float]]] = [
        (name, [counts[name] for counts in bars.values()]) for name in GUIDE if name != NOTHING
    ]
    return Plot("bars", "Samples by date (UTC)", "Samples", list(bars), series, note)


def _distributions(values: dict[str, list[tuple[float, float, float]]]) -> Iterator[Plot]:
    measured = sum(map(len, values.values()))
    note = f"% of each class, from {measured:,} TSC pictures, at most {MEASURED:,} a class."
    for column, (title, unit, top) in enumerate(MEASURES):
        edges = np.linspace(0, top, BINS + 1)
        series = []
        for name, own in values.items():
            counts, _ = np.histogram(np.clip([one[column] for one in own], 0, top), edges)
            series.append((name, (100 * counts / len(own)).round(2).tolist() if own else []))
        centres = ((edges[1:] + edges[:-1]) / 2).tolist()
        yield Plot("lines", title, unit, centres, series, note)
