"""Every class of each workflow, on simulated pictures whose seeds were not trained on.

The default recipe gets 100 labels a class, of which about a sixth only validate and calibrate.
This shows that the classes can be learnt. It says nothing of accuracy on real pictures.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path
from statistics import fmean, median

from benchmarks.trials import fit, guess, overlap, parse, simulated
from inference.metrics import evaluate
from inference.recipes import recipe_for
from labeling.simulator import labelled, tle

# The last class of each is the one with no event.
CLASSES = {"lightning": labelled.CLASSES, "tle": tle.CLASSES}
TEST_SEED = 1_000_000


def report(workflow: str, options: argparse.Namespace) -> None:
    classes, features = CLASSES[workflow], options.cache / "features"
    seeds = range(options.test_seed, options.test_seed + options.tests)
    taught = simulated(workflow, classes, range(options.labels), options.cache)
    tests = simulated(workflow, classes, seeds, options.cache)
    with tempfile.TemporaryDirectory() as folder:
        fit(recipe_for(workflow), taught, classes[-1], Path(folder), features)
        guesses = guess(Path(folder), tests, features)
    result = evaluate(classes, [each.label for each in tests], [each.scores for each in guesses])
    print(f"\n{workflow}: macro F1 {result.macro_f1:.3f} on {result.count} simulated pictures")
    confidence = fmean(each.scores[each.label] for each in guesses)
    print(f"Accuracy {result.accuracy:.3f}, at a mean confidence of {confidence:.3f}")
    if ious := [overlap(g.box, e.boxes) for g, e in zip(guesses, tests, strict=True) if e.boxes]:
        print(f"Median IoU of boxes: {median(ious):.2f}")
    print(f"| Truth | F1 | {' | '.join(result.classes)} |\n{'|---' * (len(classes) + 2)}|")
    for each, row in zip(result.per_class, result.confusion, strict=True):
        print(f"| {each.name} | {each.f1:.3f} | {' | '.join(map(str, row))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workflow", choices=CLASSES, help="default: both")
    parser.add_argument("--labels", type=int, default=100, help="for each class")
    parser.add_argument("--tests", type=int, default=100, help="for each class")
    parser.add_argument("--test-seed", type=int, default=TEST_SEED, help="the first of them")
    options = parse(parser)
    for workflow in [options.workflow] if options.workflow else CLASSES:
        report(workflow, options)


if __name__ == "__main__":
    main()
