"""Skysift beside Label Studio, on loopback, with the same simulated images and the same labels.

python -m benchmarks.label_studio ENVIRONMENT [--images 30000]

The tools run one after the other. Both import one file of Label Studio tasks, nine in ten of them
labelled. Label Studio's telemetry, Sentry, feature-flag service and version check are off, and the
browser can reach only loopback. Pages and calls are timed on PostgreSQL, and the rest on SQLite,
since that is where Label Studio does better.
"""

import argparse
import gzip
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psycopg2
from playwright.sync_api import Page, sync_playwright

from benchmarks.label_studio_tools import LabelStudio, Skysift, Tool, annotation
from benchmarks.processes import descendants, megabytes
from benchmarks.workload import simulated_skies
from labeling.simulator.tle import CLASSES
from tests.support.servers import Postgres

CALLS, TIMED_PRESSES, HURRIED_PRESSES = 60, 40, 20
PACES = (300, 100)  # milliseconds between labels
LEAST_WAITING = CALLS + TIMED_PRESSES + HURRIED_PRESSES * len(PACES) + 5
FILTERED = "Elve"  # part of no other class's name, since the peer filters by text
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]

# From the last key's own timestamp to the first task after the frame that shows another picture.
STOPWATCH = """() => {
  window.delays = [];
  let pressed = null, last = %(shown)s;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const look = () => {
    const now = %(shown)s, from = pressed;
    if (now && now !== last && from !== null) {
      [last, pressed] = [now, null];
      const channel = new MessageChannel();
      channel.port1.onmessage = () => delays.push(performance.now() - from);
      channel.port2.postMessage(0);
    }
    requestAnimationFrame(look);
  };
  look();
}"""

Figures = dict[str, float]  # by each row's title, which ends in its unit


def write_tasks(pictures: Path, labelled: int, path: Path) -> None:
    tasks = []
    for number, picture in enumerate(sorted(pictures.iterdir())):
        picture.read_bytes()  # so that both tools find it in the page cache
        labels = [annotation(CLASSES[number % len(CLASSES)])] if number < labelled else []
        address = f"/data/local-files/?d={pictures.name}/{picture.name}"
        tasks.append({"data": {"image": address}, "annotations": labels})
    path.write_text(json.dumps(tasks))


def timed(call: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def start(tool: Tool) -> subprocess.Popen:
    """Returns once its login page answers."""
    server = tool.start()
    while server.poll() is None:
        with suppress(OSError):
            tool.fetch(tool.login_page)
            return server
        time.sleep(0.02)
    raise SystemExit(f"{tool.name} did not start")


def stop(server: subprocess.Popen) -> None:
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(20)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)


def measure_bulk(tool: Tool, tasks: Path, labelled: int) -> Figures:
    figures = {}
    figures["First start, s"], server = timed(partial(start, tool))
    try:
        tool.set_up()
        figures["Import, s"], _ = timed(partial(tool.import_, tasks))
        figures["Export of the labels, s"], exported = timed(tool.export)
        assert exported == tool.labelled() == labelled, f"{tool.name} exported {exported}"
        stop(server)
        figures["Restart, s"], server = timed(partial(start, tool))
        tool.save(tool.next())
        time.sleep(5)
        return figures | {"Idle memory (PSS), MB": megabytes(descendants(server.pid))}
    finally:
        stop(server)


def measure_use(tool: Tool, tasks: Path) -> Figures:
    with Postgres() as database:
        tool.use(database)
        server = start(tool)
        try:
            tool.set_up()
            tool.import_(tasks)
            with closing(psycopg2.connect(database.url)) as direct, direct, direct.cursor() as sql:
                sql.execute("ANALYZE")  # as PostgreSQL would have by the time people come
            figures = measure_calls(tool)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=OFFLINE
                )
                page = browser.new_page(base_url=tool.url, viewport={"width": 1440, "height": 900})
                return measure_page(tool, page) | figures
        finally:
            stop(server)


def measure_calls(tool: Tool) -> Figures:
    rounds = []
    for _ in range(CALLS):
        taking, item = timed(tool.next)
        saving, _ = timed(partial(tool.save, item))
        listing, listed = timed(tool.list)
        filtering, passed = timed(partial(tool.filter, FILTERED))
        assert listed == 100 and passed, f"{tool.name} listed {listed}, and {passed} passed"
        rounds.append((taking, saving, listing, filtering))
    names = ("next", "save", "list 100", "filter by class")
    medians = map(statistics.median, zip(*rounds, strict=True))
    return {f"API: {name}, ms": 1000 * each for name, each in zip(names, medians, strict=True)}


def measure_page(tool: Tool, page: Page) -> Figures:
    def label() -> None:
        for key in tool.keys:
            page.keyboard.press(key)

    # The peer's server would fetch these tips from its maker's site.
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*"]})
    tool.log_in(page)
    page.goto(tool.labelling_page)
    page.wait_for_function(f"() => {tool.shown}", timeout=120_000)
    page.wait_for_timeout(1000)
    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    paths = {name.removeprefix(tool.url) for name in loaded if name.startswith(tool.url)}
    scripts = [tool.fetch(path) for path in paths if path.partition("?")[0].endswith(".js")]

    page.evaluate(STOPWATCH % {"shown": tool.shown})
    for done in range(TIMED_PRESSES):
        label()
        page.wait_for_function(f"() => delays.length > {done}")
        page.wait_for_timeout(300)
    delays = page.evaluate("delays")
    figures = {
        "Key press to next picture, median, ms": statistics.median(delays),
        "Key press to next picture, p95, ms": statistics.quantiles(delays, n=20)[-1],
    }
    for pace in PACES:
        before, begun = tool.labelled(), time.monotonic()
        for turn in range(HURRIED_PRESSES):
            time.sleep(max(0, begun + turn * pace / 1000 - time.monotonic()))
            label()
        saved = None
        while saved != (saved := tool.labelled() - before):  # a late save is not a lost one
            page.wait_for_timeout(3000)
        lost = HURRIED_PRESSES - saved
        figures[f"Presses lost at one per {pace} ms, of {HURRIED_PRESSES}"] = lost
    return figures | {"JavaScript, gzipped, kB": sum(map(len, map(gzip.compress, scripts))) / 1000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="a virtual environment with label-studio")
    parser.add_argument("--images", type=int, default=30_000)
    cache = Path(tempfile.gettempdir(), "skysift-benchmarks")
    parser.add_argument("--cache", type=Path, default=cache, help="where the images are kept")
    args = parser.parse_args()
    if args.images < 2 * LEAST_WAITING:
        parser.error(f"it takes at least {2 * LEAST_WAITING} images")
    pictures = simulated_skies(args.cache.resolve(), args.images)
    labelled = args.images - max(LEAST_WAITING, args.images // 10)
    with tempfile.TemporaryDirectory() as name:
        scratch, results = Path(name), []
        write_tasks(pictures, labelled, scratch / "tasks.json")
        for make in partial(LabelStudio, environment=args.environment), Skysift:
            folders = (Path(tempfile.mkdtemp(dir=scratch), "site") for _ in range(2))
            first, second = (make(folder, pictures) for folder in folders)
            figures = measure_use(first, scratch / "tasks.json")
            results.append(figures | measure_bulk(second, scratch / "tasks.json", labelled))
            print(f"{first.name}: {results[-1]}", file=sys.stderr)
    print(f"{args.images:,} simulated images, {labelled:,} of them labelled.\n")
    print("| | Label Studio | Skysift | Ratio |\n|---|---|---|---|")
    for title, peer in results[0].items():
        own = results[1][title]
        cells = (f"{each:.2f}" if title.endswith(", s") else f"{each:,.0f}" for each in (peer, own))
        print(f"| {title} | {' | '.join(cells)} | {f'{peer / own:.1f}' if own else '-'} |")


if __name__ == "__main__":
    main()
