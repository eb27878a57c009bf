"""The simulated videos that the speed benchmark times. They are made once, and kept."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from labeling.files import writing
from labeling.simulator.clip import Clip
from labeling.simulator.recording import write_clip

# The size, rate and length that the paper's cameras record.
CLIP = Clip(
    seed=1000,
    width=1280,
    height=1024,
    fps=60,
    seconds=30,
    codec="raw",
    flashes=("branched", "multi_stroke", "thin_channel", "in_cloud"),
    nuisances=("beacons", "clock"),
    noise=2.0,
)
ENCODINGS = {
    "MJPEG": ("mjpeg.avi", "-c:v mjpeg -q:v 4"),
    "Xvid": ("xvid.avi", "-c:v mpeg4 -vtag XVID -q:v 4 -g 60"),
    "H.264": ("h264.mp4", "-c:v libx264 -preset veryfast -crf 20"),
}
# These keep the noise that those mostly discard, so that unpacking bits is most of any decoding.
HIGH_BITRATE = {
    "MJPEG": ("mjpeg_high.avi", "-c:v mjpeg -q:v 2"),
    "Xvid": ("xvid_high.avi", "-c:v mpeg4 -vtag XVID -b:v 8M -g 60"),
    "H.264": ("h264_high.mp4", "-c:v libx264 -preset veryfast -b:v 6M"),
}


def short_videos(folder: Path, *, high_bitrate: bool = False) -> dict[str, Path]:
    """The same 30 seconds in each codec. The raw one takes 3.5 GB."""
    raw = _kept(folder / "raw.avi", lambda path: write_clip(path, CLIP))
    videos = {
        codec: _kept(folder / name, partial(_ffmpeg, "-i", raw, *options.split()))
        for codec, (name, options) in (HIGH_BITRATE if high_bitrate else ENCODINGS).items()
    }
    return videos if high_bitrate else videos | {"raw": raw}


def long_video(short: Path, minutes: int) -> Path:
    """A short video, looped."""
    loops = round(minutes * 60 / CLIP.seconds) - 1
    path = short.with_stem(f"{short.stem}_{minutes}min")
    return _kept(path, partial(_ffmpeg, "-stream_loop", loops, "-i", short, "-c", "copy"))


def _kept(path: Path, write: Callable[[Path], object]) -> Path:
    if not path.exists():
        with writing(path) as draft:
            write(draft)
    return path


def _ffmpeg(*words: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, words)], check=True)
