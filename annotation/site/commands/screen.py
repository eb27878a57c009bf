"""`skysift screen`: find light pulses in videos, with no database."""

import argparse
import gc
import json
import math
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from annotation.jobs.cores import cores
from annotation.site.console import Row, UsageError, positive, progress, report
from labeling.lightning.settings import DEFAULT_THRESHOLDS, METHODS, Options, Polygon, Thresholds
from labeling.media.folders import Found, find_files
from labeling.media.isolation import STALL_SECONDS, Crash, map_isolated

COLUMNS = ("file", "frames", "verdict", "pulses at", "notes")
MOST_LISTED = 8  # pulses in a cell of the table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="VIDEO", help="a video, or a folder of them")
    add("--method", choices=METHODS, default=METHODS[0], help="default: %(default)s")
    add("--jobs", type=positive, metavar="N", help="videos at once (default: one for each core)")
    add("--pulse", type=_amount, metavar="SCORE", help="the least score of a pulse")
    add("--fq1", type=_amount, metavar="VALUE", help="a video with a lower FQ1 is quiet")
    add("--fq2", type=_amount, metavar="VALUE", help="a video with a lower FQ2 is quiet")
    add("--merge-to-fps", type=_amount, metavar="RATE", help="average frames down to this rate")
    add(
        "--stall",
        type=positive,
        default=os.environ.get("SKYSIFT_STALL_SECONDS") or STALL_SECONDS,
        metavar="SECONDS",
        help="refuse a video after this long with no progress (default: %(default)s)",
    )
    add(
        "--mask",
        type=Path,
        metavar="FILE",
        help="JSON polygons to ignore, in fractions of the picture: [[[x, y], ...], ...]",
    )


def run(args: argparse.Namespace) -> int:
    try:
        options = Options(args.method, _read_mask(args.mask), args.merge_to_fps)
    except ValueError as error:
        raise UsageError(str(error)) from error
    given = {name: getattr(args, name) for name in ("fq1", "fq2", "pulse")}
    thresholds = replace(
        DEFAULT_THRESHOLDS[args.method], **{k: v for k, v in given.items() if v is not None}
    )
    # Read when NumPy loads. Its threads would only compete with the other videos' processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loaded here, once for all those processes, and not for --help. Modules hold no garbage, and
    # looking for some among them would add a fifth to the start-up.
    gc.disable()
    import labeling.lightning.screening  # noqa: F401

    gc.freeze()
    gc.enable()

    files = list(find_files(args.paths))
    with progress("Screening", len(files)) as advance:
        work = partial(_screen, options, thresholds)
        results = map_isolated(work, files, args.jobs or cores(), advance, args.stall)
        rows = (
            {"file": found.path, **({"error": row.cause} if isinstance(row, Crash) else row)}
            for found, row in zip(files, results, strict=True)
            if row is not None
        )
        return report(rows, as_json=args.json, columns=COLUMNS, cells=_cells)


def _screen(
    options: Options, thresholds: Thresholds, found: Found, advance: Callable[[float], None]
) -> Row | None:
    from labeling.lightning.screening import judge, measure
    from labeling.media.video import VideoError, is_video_candidate

    if not found.named and not is_video_candidate(Path(found.path)):
        return None
    if found.error:
        return {"error": found.error}
    try:
        measures = measure(Path(found.path), options, advance)
    except VideoError as error:
        return {"error": str(error)}
    screening = judge(measures, thresholds)
    row = {
        "frames": measures.frames,
        "fps": round(measures.fps, 3),
        "width": measures.width,
        "height": measures.height,
        "verdict": screening.verdict,
        "pulses": [vars(pulse) | {"score": round(pulse.score, 3)} for pulse in screening.pulses],
        "warnings": measures.warnings,
    }
    if options.method == "paper":
        row |= {"heads": measures.heads, "fq1": measures.fq1, "fq2": measures.fq2}
    return row


def _cells(row: Row) -> tuple[object, ...]:
    if "error" in row:
        return row["file"], "", "refused", "", row["error"]
    frames = [str(pulse["frame"]) for pulse in row["pulses"]]
    more = f" and {len(frames) - MOST_LISTED} more" if len(frames) > MOST_LISTED else ""
    listed = ", ".join(frames[:MOST_LISTED]) + more
    return row["file"], row["frames"], row["verdict"], listed, "; ".join(row["warnings"])


def _amount(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more")


def _read_mask(path: Path | None) -> tuple[Polygon, ...]:
    if path is None:
        return ()
    try:
        polygons = json.loads(path.read_bytes())
        return tuple(tuple((float(x), float(y)) for x, y in polygon) for polygon in polygons)
    except OSError as error:
        raise UsageError(f"cannot read the mask {path}: {error.strerror}") from error
    except (TypeError, ValueError) as error:
        raise UsageError(f"the mask {path} is not a JSON list of polygons of [x, y]") from error
