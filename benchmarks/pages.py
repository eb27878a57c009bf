"""Times the review page and the console in Chromium, against a real server and worker.

python -m benchmarks.pages [--samples 30000] [--training]
"""

import argparse
import hashlib
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browsing import logged_in
from benchmarks.fabricated import fabricate, use_home
from labeling.simulator.clip import Clip
from labeling.simulator.recording import write_clip
from tests.support.site import Site, until

SIZE = (1280, 1024)
PRESSES, PACE = 300, 0.1

# From the key's own timestamp to the first task after the frame that shows the change.
STOPWATCH = """([selector, attributes]) => {
  window.delays = [];
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const element = document.querySelector(selector);
  new MutationObserver(() => {
    const shown = attributes[0] === "class" ? !element.className : element.dataset.item;
    if (pressed === null || !shown) return;
    const from = pressed;
    pressed = null;
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => delays.push(performance.now() - from);
      channel.port2.postMessage(0);
    });
  }).observe(element, { attributeFilter: attributes });
}"""


def press_keys(page: Page, keys: list[str], pace: float) -> str:
    start = time.monotonic()
    for turn, key in enumerate(keys):
        time.sleep(max(0, start + turn * pace - time.monotonic()))
        page.keyboard.press(key)
    page.wait_for_timeout(500)
    page.wait_for_selector("#saved.good")
    delays = page.evaluate("delays")
    p95 = statistics.quantiles(delays, n=20)[-1]
    return f"median {statistics.median(delays):.0f} ms, p95 {p95:.0f} ms, of {len(delays)}"


def real_pictures(site: Site) -> list[dict[str, Path]]:
    """Those that Skysift cuts from a simulated video of the paper's size."""
    clip = Clip(
        seed=1000, width=SIZE[0], height=SIZE[1], seconds=4, flashes=("branched", "in_cloud")
    )
    write_clip(site.folder / "storm.mp4", clip)
    site.run("import", "lightning", "storm.mp4", "--project", "source")
    sha256 = hashlib.sha256((site.folder / "storm.mp4").read_bytes()).hexdigest()
    (folder,) = site.home.glob(f"derived/*/*/{sha256}")
    return [
        {
            "tsc-{}.jpg": path,
            "tsc-{}.png": path.with_suffix(".png"),
            "frame-{}.jpg": path.with_name(path.name.replace("tsc", "frame")),
        }
        for path in folder.glob("tsc-*.jpg")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=30_000)
    parser.add_argument("--training", action="store_true", help="also time it while a model trains")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch))
        try:
            site.add_user("ada")
            token = site.run("token", "ada").stdout.strip()
            site.serve("--demo")
            until(lambda: site.call(token, "projects/demo-visibility/scans/")["results"][5:], 300)
            until(lambda: not site.call(token, "projects/demo-lightning/funnel/")["screening"], 300)
            time.sleep(5)  # for the last scan's pictures
            site.server.terminate()  # filling the project holds the database for a minute
            site.server.wait()
            pictures = real_pictures(site)
            use_home(site.home)
            fabricate("sky", [pictures[n % len(pictures)] for n in range(args.samples)], SIZE)
            site.serve()
            site.call(token, "projects/sky/learning/", {"retrain": False}, "PATCH")
            with logged_in(site, "ada") as page:
                measure(site, token, page, args.training)
        finally:
            site.close()


def measure(site: Site, token: str, page: Page, training: bool) -> None:
    def review(title: str) -> None:
        before = site.call(token, "projects/sky/status/")["labelled"]
        page.goto("/projects/sky/review/")
        page.wait_for_selector("[data-item]")
        page.evaluate(STOPWATCH, [".picture", ["data-item"]])
        delays = press_keys(page, list("12345") * (PRESSES // 5), PACE)
        saved = site.call(token, "projects/sky/status/")["labelled"] - before
        print(f"{title}: {delays}; {saved} of {PRESSES} presses saved")

    review("Key press to next picture")

    page.goto("/projects/demo-visibility/review/")
    page.wait_for_selector("[data-item]")
    page.evaluate(STOPWATCH, ["#report", ["class"]])
    print(f"Toggle to new report: {press_keys(page, ['Space'] * 60, 0.4)}")

    if training:
        model = site.call(
            token, "projects/sky/models/", {"recipe": "lightning-paper", "backbone": "resnet18"}
        )
        until(
            lambda: site.call(token, f"projects/sky/models/{model['id']}/")["job"]["progress"], 300
        )
        review("The same while ResNet18 trains")


if __name__ == "__main__":
    main()
