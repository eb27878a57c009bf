"""Write a suite of simulated storm videos, with a truth.json."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from labeling.simulator.clip import CODECS, NUISANCES
from labeling.simulator.suite import seed_range, suite_clip, write_suite

OVERRIDES = ("width", "height", "fps", "seconds", "nuisances")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m labeling.simulator", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=seed_range, default="0-19", help="one clip a seed")
    parser.add_argument("--codec", choices=CODECS, nargs="+", default=["h264"])
    fixed = parser.add_argument_group("the same for every clip, in place of the seed's choice")
    for name in ("width", "height", "fps"):
        fixed.add_argument(f"--{name}", type=int)
    fixed.add_argument("--seconds", type=float)
    fixed.add_argument("--nuisances", choices=NUISANCES, nargs="*")
    args = parser.parse_args(argv)

    if args.nuisances is not None:
        args.nuisances = tuple(args.nuisances)
    changes = {name: value for name in OVERRIDES if (value := getattr(args, name)) is not None}
    try:
        clips = [
            replace(suite_clip(s, codec), **changes) for s in args.seeds for codec in args.codec
        ]
        truths = write_suite(args.folder, clips)
    except (ValueError, OSError) as error:
        parser.error(str(error))
    strokes = sum(len(truth["flashes"]) for truth in truths.values())
    print(f"{len(truths)} simulated videos with {strokes} strokes in {args.folder}")


if __name__ == "__main__":
    main()
