"""Times the calls that people wait for in projects of a million items, through a real server.

python -m benchmarks.million [--items 1000000]
"""

import argparse
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
from playwright.sync_api import Page

from benchmarks.browsing import logged_in
from benchmarks.fabricated import use_home
from labeling.simulator.tle import draw_tle
from tests.support.site import Site

WORKFLOWS = ("lightning", "tle", "visibility")
REPEATS = 9
# Some pass nearly everything, some only the last few items, and some nothing.
FILTERS = (
    *("state=waiting", "state=flagged", "label={0}", "label={3}", "label={0}&label={3}"),
    *("source=person", "source=model", "source=rule&label={0}", "person=ada", "camera=new"),
    *("since=2026-06-01", "since=2026-08-05", "until=2026-07-01", "camera=new&since=2026-06-01"),
    *("proposal={0}", "proposal={3}", "confidence_from=0.5", "confidence_from=0.999"),
    *("state=waiting&proposal={1}&confidence_to=0.2", "gold=yes"),
)
# Frame times while the wall moves at two screens a second.
SCROLL = """async () => {
  const wall = document.querySelector("#wall"), frames = [];
  wall.scrollTop = wall.scrollHeight / 2;
  for (let last = await new Promise(requestAnimationFrame), now; frames.length < 300; last = now) {
    now = await new Promise(requestAnimationFrame);
    wall.scrollTop += (now - last) * wall.clientHeight / 500;
    frames.push(now - last);
  }
  return frames;
}"""


def milliseconds(call: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def calls(site: Site, token: str, page: Page, slug: str) -> dict[str, str]:
    def call(path: str, body: object = None):
        return site.call(token, f"projects/{slug}/{path}", body)

    def act(**press: object) -> str:
        (outcome,) = call("actions/", [{"id": str(uuid.uuid4()), **press}])
        assert outcome["outcome"] == "saved", outcome
        return outcome["id"]

    def open_page(path: str) -> None:
        assert page.request.get(f"/projects/{slug}/{path}").ok

    def take() -> dict:
        return call("queue/", {"count": 1})["units"][0]

    def save(unit: dict) -> None:
        act(kind="label", label_id=0, items=[unit["items"][0]["id"]])

    def take_scan() -> dict:
        return call(f"console/?scan={next(scans)['id']}")

    def publish(scan: dict) -> None:
        items = [one["item"] for view in scan["views"] for one in view["landmarks"]]
        call(f"scans/{scan['id']}/reports/", {"id": str(uuid.uuid4()), "visible": items})

    def one_round(
        taking: Callable[[], dict], saving: Callable[[dict], None]
    ) -> tuple[float, float]:
        taken = []
        first = milliseconds(lambda: taken.append(taking()), 1)
        return first, milliseconds(partial(saving, taken[0]), 1)

    names = 2 * [label["name"] for label in call("")["labels"]]
    scans = iter(call("scans/")["results"] if slug == "visibility" else ())
    steps = (take_scan, publish) if slug == "visibility" else (take, save)
    rounds = [one_round(*steps) for _ in range(REPEATS)]
    figures = dict(
        zip(("Next", "Save"), map(statistics.median, zip(*rounds, strict=True)), strict=True)
    )
    figures["List"] = milliseconds(partial(call, "items/"))
    filters = {one: milliseconds(partial(call, f"items/?{one.format(*names)}")) for one in FILTERS}
    figures[f"Filter, median of {len(FILTERS)}"] = statistics.median(filters.values())
    figures["Filter, the slowest"] = max(filters.values())
    for title, path in {
        "Project": "",
        "Review": "review/",
        "Team": "team/",
        "Models": "models/",
    }.items():
        figures[f"{title} page"] = milliseconds(partial(open_page, path))
    done = []
    bulk = partial(act, kind="label", label_id=0, filter={"state": "waiting"})
    figures["Label a tenth of the items at once"] = milliseconds(lambda: done.append(bulk()), 1)
    figures["Undo that"] = milliseconds(partial(act, kind="undo", undoes=done[0]), 1)
    return {title: f"{value:,.0f}" for title, value in figures.items()}


def grid(page: Page) -> None:
    start = time.perf_counter()
    page.goto("/projects/tle/grid/?state=waiting")
    page.wait_for_selector(".tile .state")
    print(
        f"\nThe grid shows {page.inner_text('#counts')} after {time.perf_counter() - start:.2f} s."
    )
    frames = page.evaluate(SCROLL)
    median, p95 = statistics.median(frames), statistics.quantiles(frames, n=20)[-1]
    print(f"Scrolling two screens a second, a frame takes {median:.0f} ms, and {p95:.0f} at p95.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000, help="in each project")
    count = parser.parse_args().items
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch))
        site.add_user("ada")
        token = site.run("token", "ada").stdout.strip()
        cv2.imwrite(str(picture := site.folder / "sprite.jpg"), draw_tle("Sprite", 1)[0])
        use_home(site.home)
        from annotation.accounts.models import User
        from benchmarks.crowded import crowded_project

        for workflow in WORKFLOWS:
            crowded_project(workflow, workflow, count, picture, User.objects.get())
        try:
            site.serve("--no-worker")
            with logged_in(site, "ada") as page:
                columns = [calls(site, token, page, slug) for slug in WORKFLOWS]
                print(f"Milliseconds, with {count:,} items in each project, on SQLite.\n")
                print("| | Lightning | TLE | Visibility |\n|---|--:|--:|--:|")
                for title in columns[0]:
                    print(f"| {title} | {' | '.join(column[title] for column in columns)} |")
                grid(page)
        finally:
            site.close()


if __name__ == "__main__":
    main()
