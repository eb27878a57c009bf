"""Time `skysift screen` against its peers, whole process against whole process. Linux only.

python -m venv peer-venv && peer-venv/bin/pip install scenedetect
python -m benchmarks.screening_speed --peer-venv peer-venv --videos speed-videos
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

import av

from benchmarks.plain_paper import plain_measures
from benchmarks.speed_videos import CLIP, long_video, short_videos

Command = Sequence[object]

SCREEN = (sys.executable, "-P", "-m", "annotation.site", "screen", "--json")
BARE_DECODING = """import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].codec_context.thread_count = 1
for frame in container.decode(video=0): pass"""
# A child starts with its parent's peak memory on its account, so a small process starts each one.
LAUNCHER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
LOCAL, PAPER, PEER, PLAIN = "skysift, local", "skysift, paper", "PySceneDetect", "plain NumPy"
BATCH = 8  # files, for the run on two cores


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak resident memory of its largest process


def run(command: Command, cores: int = 1) -> Cost:
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:]))
    words = ["taskset", "-c", allowed, sys.executable, "-c", LAUNCHER, *map(str, command)]
    # Installed packages, the peer among them, run from compiled bytecode.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, env=env)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    seconds, kilobytes = map(float, done.stdout.split())
    return Cost(seconds, kilobytes * 1024 / 1e6)


def contenders(video: Path, scenedetect: Path) -> dict[str, Command]:
    scdet = ("-threads", 1, "-i", video, "-filter_threads", 1, "-vf", "scdet", "-f", "null", "-")
    return {
        LOCAL: (*SCREEN, video),
        PAPER: (*SCREEN, "--method", "paper", video),
        PEER: (scenedetect, "--quiet", "--input", video, "detect-content"),
        "ffmpeg scdet": ("ffmpeg", "-v", "error", *scdet),
        "bare decoding": (sys.executable, "-c", BARE_DECODING, video),
    }


def plain_seconds(video: Path, frames: int) -> float:
    """Scaled from the first frames, since the whole takes minutes; start-up is not counted."""
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_count = 1
        start = time.perf_counter()
        pictures = islice(container.decode(video=0), frames)
        measured = plain_measures(picture.to_ndarray(format="gray") for picture in pictures)  # type: ignore[misc]
    return (time.perf_counter() - start) * CLIP.frames / len(measured.means)


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def one_core(videos: dict[str, Path], scenedetect: Path, repeats: int, plain_frames: int) -> None:
    columns = []
    for video in videos.values():
        commands = contenders(video, scenedetect)
        run(commands["bare decoding"])  # brings the file into the page cache
        # Taking turns, so that a busy moment on the machine favours nobody.
        rounds = [{name: run(each) for name, each in commands.items()} for _ in range(repeats)]
        column = {name: median(costs[name].seconds for costs in rounds) for name in commands}
        columns.append(column | {PLAIN: plain_seconds(video, plain_frames)})
    rows = [[name, *(f"{CLIP.frames / each[name]:.0f}" for each in columns)] for name in columns[0]]
    for ours, theirs in ((LOCAL, PEER), (PAPER, PLAIN)):
        ratios = (f"{each[theirs] / each[ours]:.2f}x" for each in columns)
        rows.append([f"{ours}, over {theirs}", *ratios])
    rows.append(["file, MB", *(f"{video.stat().st_size / 1e6:.1f}" for video in videos.values())])
    print_table([f"Frames a second, one core, median of {repeats}", *videos], rows)


def two_cores(video: Path, repeats: int) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        print("Two cores: not measured, as only one is available.\n")
        return
    rounds = [
        [run((*SCREEN, "--jobs", cores, *[video] * BATCH), cores).seconds for cores in (1, 2)]
        for _ in range(repeats)
    ]
    one, two = map(median, zip(*rounds, strict=True))
    heading = [f"Seconds for {BATCH} files", "one core", "two cores", "gain"]
    print_table(heading, [[video.name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x"]])


def memory(videos: dict[str, Path], minutes: int) -> None:
    rows = [
        [
            f"{method}, 30 s",
            *(f"{run((*SCREEN, '--method', method, v)).megabytes:.0f}" for v in videos.values()),
        ]
        for method in ("local", "paper")
    ]
    long = run((*SCREEN, long_video(videos["Xvid"], minutes))).megabytes
    rows.append([f"local, {minutes} min", *(f"{long:.0f}" if c == "Xvid" else "" for c in videos)])
    print_table(["Peak memory of a process, MB", *videos], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--peer-venv", type=Path, required=True, help="a virtual environment with PySceneDetect")
    add("--videos", type=Path, required=True, help="where to keep the videos: about 4.5 GB")
    add("--repeats", type=int, default=3, help="default: %(default)s")
    add("--plain-frames", type=int, default=60, help="timed in plain NumPy; default: %(default)s")
    add("--minutes", type=int, default=60, help="of the long video; default: %(default)s")
    add("--high-bitrate", action="store_true", help="only the first table, on heavier files")
    args = parser.parse_args()
    scenedetect = args.peer_venv / "bin" / "scenedetect"
    for program in (scenedetect, "ffmpeg", "taskset"):
        if not shutil.which(program):
            parser.error(f"{program} is not installed")

    videos = short_videos(args.videos, high_bitrate=args.high_bitrate)
    print(f"Simulated video: {CLIP.width}x{CLIP.height}, {CLIP.fps} fps, {CLIP.seconds} s\n")
    one_core(videos, scenedetect, args.repeats, args.plain_frames)
    if not args.high_bitrate:
        two_cores(videos["Xvid"], args.repeats)
        memory(videos, args.minutes)


if __name__ == "__main__":
    main()
