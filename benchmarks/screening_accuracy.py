"""Score screening against known flashes: the local method beside the paper's rule at its best.

A flash is found when a pulse's span comes within a frame of it. A pulse is false when it comes
within a frame of no flash and no unsure run. Unlit frames are those more than six frames from
either, and spill is the share of them that lie inside spans.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import labeling.simulator
from labeling.lightning.screening import judge, measure
from labeling.lightning.settings import DEFAULT_THRESHOLDS, Options
from labeling.simulator.clip import CODECS, Codec
from labeling.simulator.suite import seed_range, suite_clip, write_suite

EDGE = 1  # frames by which a span may miss a flash
AFTERGLOW = 6  # frames beside a flash that count as neither lit nor unlit
PAPER_PULSES = (0.25, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 5, 8)  # grey levels

Spans = Sequence[Sequence[int]]
Truths = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Tally:
    flashes: int = 0
    found: int = 0
    false: int = 0
    unlit: int = 0
    spilled: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(**{name: count + vars(other)[name] for name, count in vars(self).items()})

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.flashes + self.found + self.false, 1)

    def cells(self) -> list[str]:
        found = f"{self.found}/{self.flashes} ({self.found / max(self.flashes, 1):.1%})"
        false = f"{1000 * self.false / max(self.unlit, 1):.2f} ({self.false})"
        rates = [false, f"{self.spilled / self.unlit:.1%}"] if self.unlit else ["", ""]
        return [found if self.flashes else "", *rates]


def touches(span: Sequence[int], others: Spans) -> bool:
    return any(span[0] <= last + EDGE and span[1] >= first - EDGE for first, last in others)


def tally(truth: dict[str, Any], pulses: Spans) -> Tally:
    excused = [*truth["flashes"], *truth.get("unsure", ())]
    unlit = np.ones(truth["frames"], bool)
    for first, last in excused:
        unlit[max(first - AFTERGLOW, 0) : last + AFTERGLOW + 1] = False
    spilled = np.zeros_like(unlit)
    for first, last in pulses:
        spilled[first : last + 1] = unlit[first : last + 1]
    found = sum(touches(flash, pulses) for flash in truth["flashes"])
    false = sum(not touches(pulse, excused) for pulse in pulses)
    return Tally(len(truth["flashes"]), found, false, int(unlit.sum()), int(spilled.sum()))


def total(truths: Truths, pulses: dict[str, Spans]) -> Tally:
    return sum((tally(truth, pulses[name]) for name, truth in truths.items()), Tally())


def cases(truth: dict[str, Any], pulses: Spans) -> Iterator[tuple[str, Tally]]:
    """A simulated clip's share in each case. All its nuisances answer for its false pulses."""
    for flash, kind in zip(truth["flashes"], truth["kinds"], strict=True):
        by_day = " by day" if kind == "weak" and truth["light"] == "day" else ""
        yield f"flash: {kind}{by_day}", Tally(flashes=1, found=touches(flash, pulses))
    whole = tally(truth, pulses)
    for nuisance in truth["nuisances"]:
        yield f"nuisance: {nuisance}", whole
    for name in ("light", "lens", "fps"):
        yield f"{name}: {truth[name]}", whole


def local_pulses(folder: Path, truths: Truths, jobs: int) -> dict[str, Spans]:
    """What the command that users run finds."""
    command = [str(Path(sys.executable).with_name("skysift")), "screen", str(folder), "--json"]
    run = subprocess.run([*command, f"--jobs={jobs}"], capture_output=True, text=True, check=False)
    results = [json.loads(line) for line in run.stdout.splitlines()]
    found: dict[str, Spans] = {
        Path(result["file"]).name: [(pulse["first"], pulse["last"]) for pulse in result["pulses"]]
        for result in results
        if "pulses" in result
    }
    if missing := sorted(truths.keys() - found.keys()):
        sys.exit(f"skysift screen gave no result for {', '.join(missing)}\n{run.stderr}")
    return found


def paper_sweep(path: Path) -> dict[float, Spans]:
    """One video's pulses at each threshold, from one decode."""
    measures, gates = measure(path, Options(method="paper")), DEFAULT_THRESHOLDS["paper"]
    return {
        level: [(p.first, p.last) for p in judge(measures, replace(gates, pulse=level)).pulses]
        for level in PAPER_PULSES
    }


def best_paper(folder: Path, truths: Truths, pool: Executor) -> tuple[float, dict[str, Spans]]:
    """The threshold with the best F1 on this very folder, which flatters the paper's rule."""
    sweeps = dict(zip(truths, pool.map(paper_sweep, [folder / n for n in truths]), strict=True))
    tries = [(level, {name: sweeps[name][level] for name in truths}) for level in PAPER_PULSES]
    return max(tries, key=lambda attempt: total(truths, attempt[1]).f1)


def simulated(cache: Path, seeds: range, codec: Codec) -> Path:
    """A suite's folder, written unless this very simulator has written it before."""
    sources = sorted(Path(labeling.simulator.__file__).parent.glob("*.py"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]
    folder = cache / f"{version}_{seeds[0]}-{seeds[-1]}_{codec}"
    if not (folder / "truth.json").exists():
        cv2.setNumThreads(0)
        write_suite(folder, (suite_clip(seed, codec) for seed in seeds))
    return folder


def print_table(subject: str, rows: Iterable[tuple[str, str, Tally]]) -> None:
    print(f"| {subject} | Method | Flashes found | False per 1,000 unlit frames (count) | Spill |")
    print("|---|---|--:|--:|--:|")
    for name, method, counts in rows:
        print("| " + " | ".join([name, method, *counts.cells()]) + " |")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=seed_range, default="0-19")
    parser.add_argument("--codecs", choices=CODECS, nargs="*", default=CODECS, help="may be none")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "skysift-suites"))
    parser.add_argument(
        "--folder", type=Path, action="append", default=[], help="videos with a truth.json"
    )
    parser.add_argument("--breakdown", action="store_true", help="by flash kind and nuisance too")
    parser.add_argument("--no-paper", action="store_true", help="score the local method alone")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    for folder in args.folder:
        if not (folder / "truth.json").is_file():
            parser.error(f"{folder} has no truth.json")
    return args


def main() -> None:
    args = arguments()
    rows = []
    by_case: dict[tuple[str, str], Tally] = defaultdict(Tally)
    with ProcessPoolExecutor(args.jobs, get_context("spawn")) as pool:
        suites = pool.map(partial(simulated, args.cache, args.seeds), args.codecs)
        folders = [(str(folder), folder) for folder in args.folder]
        folders += zip([f"Simulated, {codec}" for codec in args.codecs], suites, strict=True)
        for title, folder in folders:
            print(f"Screening {folder}", file=sys.stderr)
            truths = json.loads((folder / "truth.json").read_text())
            methods = [("local", "", local_pulses(folder, truths, args.jobs))]
            if not args.no_paper:
                level, pulses = best_paper(folder, truths, pool)
                methods.append(("paper", f", pulse {level:g}", pulses))
            for method, setting, pulses in methods:
                rows.append((title, method + setting, total(truths, pulses)))
                for name, truth in truths.items():
                    for case, counts in cases(truth, pulses[name]) if "kinds" in truth else ():
                        by_case[case, method] += counts
    print_table("Footage", rows)
    if args.breakdown:
        print()
        print_table("Simulated case", [(*key, by_case[key]) for key in sorted(by_case)])


if __name__ == "__main__":
    main()
