"""Replays simulated lightning samples through the learning loop, with a faultless annotator.

python -m benchmarks.replay [--items 4000] [--budget 5] [--cache FOLDER]

Samples arrive in storms. The annotator empties the queue after each, and between batches of
labels the worker's own upkeep decides when to retrain, pre-label and accept.
"""

import argparse
import random
import tempfile
import uuid
from datetime import timedelta
from pathlib import Path

from benchmarks.fabricated import STROKES_A_VIDEO, fabricate, use_home
from inference.studies.published import LIGHTNING_LABELS
from labeling.media.encoding import encode
from labeling.simulator.labelled import draw_sample

# The paper's counts, with as many false pulses as a third of the flashes.
MIX = LIGHTNING_LABELS | {"None": 2800}
FIRST_SEED = 2_000_000
STORM, BATCH = 500, 50


def samples(count: int, cache: Path) -> list[tuple[Path, str]]:
    cache.mkdir(parents=True, exist_ok=True)
    labels = random.Random(0).choices(list(MIX), list(MIX.values()), k=count)
    made = [(cache / f"{seed}-{label}.png", label) for seed, label in enumerate(labels, FIRST_SEED)]
    for seed, (path, label) in enumerate(made, FIRST_SEED):
        if not path.exists():
            path.write_bytes(encode(draw_sample(label, seed), "png"))
    return made


def replay(pictures: list[tuple[Path, str]], budget: float) -> None:
    from annotation.accounts.models import User
    from annotation.core import queue
    from annotation.core.access import Access
    from annotation.core.actions import Press, perform
    from annotation.core.projects import create_project
    from annotation.core.showing import show_units
    from annotation.learning import upkeep
    from annotation.learning.loop import change_loop, loop_of
    from tests.support.project import run_jobs

    upkeep.PAUSE = timedelta()  # the annotator takes no time
    project = create_project("replay", "lightning")
    access = Access(project, User.objects.create(username="replay"), "annotator")
    change_loop(project, {"budget_percent": budget})
    truth: dict[int, str] = {}
    print(
        "| Items so far | Key presses per 1,000 | Of those, Enter | Accepted | Wrongly |"
        "\n|--:|--:|--:|--:|--:|"
    )
    total = 0
    for start in range(0, len(pictures), STORM):
        storm = pictures[start : start + STORM]
        ids = fabricate("replay", [{"tsc-{}.png": path} for path, _ in storm], (640, 480))
        truth |= {item: label for item, (_, label) in zip(ids, storm, strict=True)}
        presses = confirmed = 0
        while True:
            upkeep.tend_all()
            run_jobs()
            if not (units := queue.claim(access, BATCH).new):
                break
            for item in (item for unit in show_units(project, units) for item in unit["items"]):
                perform(access, Press(uuid.uuid4(), "label", [item["id"]], truth[item["id"]]))
                presses += 1
                confirmed += (item["proposal"] or {}).get("label") == truth[item["id"]]
        accepted = project.items.filter(source="model").values_list("pk", "label__name")
        own = [label != truth[item] for item, label in accepted if item >= ids[0]]
        total += presses
        per_thousand = (f"{1000 * count / len(storm):.0f}" for count in (presses, confirmed))
        print(
            f"| {len(truth)} | {' | '.join(per_thousand)} | {len(own)} | {sum(own)} |", flush=True
        )
    wrong = sum(label != truth[item] for item, label in accepted)
    share = wrong / max(len(accepted), 1)
    print(
        f"\nKey presses per 1,000 items: {1000 * total / len(truth):.0f}; without a model, 1,000."
    )
    print(f"Accepted {len(accepted)}, {wrong} wrongly: {share:.2%}, of a {budget:g}% budget.")
    print(f"{project.versions.count()} models trained. {loop_of(project).breach}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=4000)
    parser.add_argument("--budget", type=float, default=5, help="in percent")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "skysift-replay"))
    args = parser.parse_args()
    # Seeds that share a scene then share a video, and so a split.
    pictures = samples(args.items - args.items % STROKES_A_VIDEO, args.cache)
    with tempfile.TemporaryDirectory() as home:
        use_home(Path(home))
        replay(pictures, args.budget)


if __name__ == "__main__":
    main()
