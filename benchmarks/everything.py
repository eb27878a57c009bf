"""Times each feature through each interface, on a small input and on one ten times as large.

make bench [ARGS="--scenedetect PROGRAM"]

Each row stands beside a baseline on the large input: a peer, a plain script that does the least of
the same work, or for calls and pages an empty request. A row is remarked on if it grows faster than
its input, or keeps a person waiting for over 200 ms without showing progress. Whether a command or
a call shows progress is stated here, not observed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browsing import logged_in
from benchmarks.workload import Workload, workload
from tests.support.site import Site, until

GROWTH, PATIENCE = 10, 0.2
SILENT = ("--help",)  # the others have a bar, or say what they are doing
EACH_FILE = "import sys, pathlib\nfor path in sorted(pathlib.Path(sys.argv[1]).iterdir()): "
PLAIN = {
    "Python's start": "pass",
    "Django's start": "import django.db.models, django.core.management",
    "bare decoding": "import av\n" + EACH_FILE + "all(av.open(path).decode(video=0))",
    "hash and decode": "import hashlib; from PIL import Image\n"
    + EACH_FILE
    + "hashlib.sha256(path.read_bytes()); Image.open(path).load()",
    "read XML": "from xml.etree import ElementTree\n" + EACH_FILE + "ElementTree.parse(path)",
    "zip and hash": "import hashlib, zipfile; out = zipfile.ZipFile('plain.zip', 'w')\n"
    + EACH_FILE
    + "hashlib.sha256(path.read_bytes()); out.write(path)",
    "plain torch, one pass": "import timm, torch; from PIL import Image\n"
    "from torchvision.transforms.functional import to_tensor\n"
    "net = timm.create_model('mobilenetv3_large_100').eval(); torch.set_grad_enabled(False)\n"
    + EACH_FILE
    + "net(to_tensor(Image.open(path).convert('RGB'))[None])",
}
# Each page, and what is there once it is of use.
PAGES = {
    "/": ".card",
    "/projects/storms/": "#videos a",
    "/projects/storms/review/": "[data-item]",
    "/projects/storms/videos/2/": ".picture img",
    "/projects/storms/cameras/1/": "main svg",
    "/projects/storms/grid/": ".tile .state",
    "/projects/sprites/": ".wall",
    "/projects/sprites/review/": "[data-item]",
    "/projects/sprites/grid/": ".tile .state",
    "/projects/sprites/grid/?like={item}": ".tile .state",
    "/projects/sprites/team/": "#people",
    "/projects/sprites/models/": "#disputes",
    "/projects/sprites/models/1/": ".confusion",
    "/projects/sprites/exports/": "table",
    "/projects/sprites/exports/versions/1/": "table",
    "/projects/airport/": "#scans table",
    "/projects/airport/review/": "[data-item]",
    "/projects/airport/stations/1/history/": "h1",
    "/status/": "table",
    "/api/v1/": "details",
}
READS = (
    *("storms/funnel/", "storms/videos/", "storms/videos/2/trace/", "storms/cameras/1/tuning/"),
    *("sprites/status/", "sprites/items/", "sprites/items/?label=Elve", "sprites/items/ids/"),
    *("sprites/items/ids/?like={item}", "sprites/items/ids/?order=copies"),
    *("sprites/items/{item}/history/", "sprites/items/disputed/", "sprites/agreement/"),
    *("sprites/people/", "sprites/datasets/1/card/", "sprites/datasets/2/changes/?against=1"),
    *("airport/console/", "airport/scans/", "airport/stations/1/history/"),
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    baseline: str
    baseline_seconds: float
    shows_progress: bool


Timings = dict[tuple[str, str], Timing]  # by interface and feature


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def commands(site: Site, load: Workload, scenedetect: str | None) -> Timings:
    timings, baselines = {}, {}

    def run(*command: object) -> None:
        subprocess.run([*map(str, command)], cwd=site.folder, check=True, capture_output=True)

    def row(
        feature: str, words: str, baseline: str, of: Path | str = "", *, quick: bool = False
    ) -> None:
        repeats = 5 if quick else 1
        if (baseline, of) not in baselines:
            baselines[baseline, of] = seconds(
                partial(run, sys.executable, "-c", PLAIN[baseline], of), repeats
            )
        own = seconds(partial(site.run, *words.split()), repeats)
        timings["Command", feature] = Timing(
            own, baseline, baselines[baseline, of], words.split()[0] not in SILENT
        )

    videos, images, scans = load.videos, load.images, load.scans
    if scenedetect:
        detect = [(scenedetect, "-q", "-i", video, "detect-content") for video in videos.iterdir()]
        baselines["PySceneDetect", videos] = seconds(lambda: [run(*one) for one in detect])
    screening = "PySceneDetect" if scenedetect else "bare decoding"
    station = f"--landmarks {load.landmarks} " + " ".join(
        f"--reference {r}" for r in load.references
    )
    row("`--help`", "--help", "Python's start", quick=True)
    row("`screen`", f"screen {videos}", screening, videos)
    sighting = f"--landmarks {load.north_landmarks} --reference {load.references[0]}"
    row("`sight`", f"sight {load.north} {sighting}", "hash and decode", load.north)
    row("`report`", f"report {load.observations}", "read XML", load.observations)
    row("`import lightning`", f"import lightning {videos} --project storms", screening, videos)
    row(
        "`import tle`",
        f"import tle {images} --project sprites --labels {load.labels}",
        "hash and decode",
        images,
    )
    row(
        "`import visibility`",
        f"import visibility {scans} --project airport {station}",
        "hash and decode",
        scans,
    )
    row("`status`", "status sprites", "Django's start", quick=True)
    row("`train`", "train sprites", "plain torch, one pass", images)
    row("`predict`", f"predict sprites {images}", "plain torch, one pass", images)
    row("`dataset freeze`, with its card", "dataset freeze sprites one", "hash and decode", images)
    for form in ("csv", "jsonl"):
        row(
            f"`export`, {form}",
            f"export sprites --format {form} --output out.{form}",
            "Django's start",
        )
    for form in ("imagefolder", "coco", "yolo", "webdataset"):
        row(
            f"`export`, {form}",
            f"export sprites --format {form} --output {form}.zip",
            "zip and hash",
            images,
        )
    row("`backup`", "backup home.backup", "zip and hash", images)
    row("`doctor`", "doctor", "Django's start")
    return timings


def requests(site: Site, token: str, page: Page) -> Timings:
    def call(path: str, body: object = None, method: str | None = None):
        return site.call(token, f"projects/{path}", body, method)

    def act(**press: object) -> str:
        (outcome,) = call("sprites/actions/", [{"id": str(uuid.uuid4()), **press}])
        assert outcome["outcome"] == "saved", outcome
        return outcome["id"]

    def job(path: str, body: object) -> None:
        address = f"{path}{call(path, body)['id']}/"
        until(lambda: call(address)["job"]["state"] == "done", 300)

    def load(address: str, ready: str) -> None:
        page.goto(address, wait_until="commit")
        page.wait_for_function("(ready) => document.querySelector(ready)", arg=ready)

    timings = {}
    empty = seconds(partial(site.call, token, "projects/"), 9)

    def row(
        feature: str, work: Callable[[], object], repeats: int = 5, progress: bool = False
    ) -> None:
        timings["API", feature] = Timing(
            seconds(work, repeats), "listing projects", empty, progress
        )

    call("sprites/learning/", {"retrain": False}, "PATCH")
    waiting = call("sprites/items/ids/?state=waiting")["ids"]
    item = waiting[0]
    until(lambda: not call(f"sprites/items/ids/?like={item}")["job"], 300)
    until(lambda: call("sprites/items/?state=waiting&confidence_from=0")["results"], 300)
    row("Freeze a version", partial(job, "sprites/datasets/", {"name": "two"}), 1, True)
    for form in ("csv", "webdataset"):
        row(f"Export {form}", partial(job, "sprites/exports/", {"format": form}), 1, True)
    time.sleep(5)  # for the workers' last jobs
    row("Next", partial(call, "sprites/queue/", {"count": 1}))
    row("Save", lambda: act(kind="label", label="Elve", items=[waiting.pop()]))
    everything = {"kind": "label", "label": "Elve", "filter": {}}
    row("Label all, and undo", lambda: act(kind="undo", undoes=act(**everything)), 1, True)
    proposals = [{"item": one, "label": "Halo"} for one in waiting]
    row(
        "Outside predictions",
        partial(call, "sprites/predictions/", {"model": "m", "predictions": proposals}),
    )
    scan = call("airport/console/")["id"]
    row("Work out a report", partial(call, f"airport/scans/{scan}/preview/", {}))
    row(
        "Publish a report",
        lambda: call(f"airport/scans/{scan}/reports/", {"id": str(uuid.uuid4())}),
    )
    for path in READS:
        row(f"`{path}`", partial(call, path.format(item=item)))
    blank = seconds(partial(load, "/accounts/password/", "form"), 5)
    for address, ready in PAGES.items():
        own = seconds(partial(load, address.format(item=item), ready), 3)
        curtain = page.locator("#curtain").count() > 0  # which says that it is loading
        timings["Page", f"`{address}`"] = Timing(own, "the password page", blank, curtain)
    return timings


def measure(scratch: Path, scale: int, scenedetect: str | None) -> Timings:
    print(f"Measuring at a scale of {scale}", file=sys.stderr)
    load = workload(scratch, scale)
    (folder := scratch / f"site-{scale}").mkdir()
    site = Site(folder)
    try:
        site.add_user("ada")
        timings = commands(site, load, scenedetect)
        token = site.run("token", "ada").stdout.strip()
        site.serve()
        with logged_in(site, "ada") as page:
            return timings | requests(site, token, page)
    finally:
        site.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenedetect", metavar="PROGRAM", help="the peer for screening")
    scenedetect = parser.parse_args().scenedetect
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch), scale, scenedetect) for scale in (1, GROWTH))
    print("| Interface | Feature | Small, ms | Large, ms | Growth | Baseline | Over it | Remark |")
    print("|---|---|--:|--:|--:|---|--:|---|")
    for key, big in large.items():
        growth = big.seconds / small[key].seconds
        remarks = {
            "grows faster than its input": growth > GROWTH,
            "slow, and shows no progress": big.seconds > PATIENCE and not big.shows_progress,
        }
        cells = (
            *key,
            *(f"{1000 * one.seconds:,.0f}" for one in (small[key], big)),
            f"{growth:.1f}",
            big.baseline,
            f"{big.seconds / big.baseline_seconds:.2f}",
            ", ".join(remark for remark, true in remarks.items() if true),
        )
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
