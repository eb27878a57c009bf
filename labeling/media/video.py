"""Opening a video: which files count as one, and why the others are turned away."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

MAX_PIXELS = 8192 * 4320  # 8K cinema: a decoder keeps up to 16 such pictures in memory

VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3gp", ".asf", ".avi", ".cine", ".dav", ".dv", ".flv", ".h264", ".h265",
    ".hevc", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",
    ".mts", ".mxf", ".nut", ".ogv", ".ser", ".ts", ".vob", ".webm", ".wmv", ".y4m",
})  # fmt: skip
PLAYLIST_SUFFIXES = frozenset({".concat", ".ffconcat", ".m3u", ".m3u8", ".mpd", ".pls", ".sdp"})

# Demuxers that open further files or addresses, and those that draw text as pictures.
BARRED_FORMATS = frozenset({
    "avisynth", "concat", "dash", "hls", "image2", "imf", "lavfi", "rtp", "rtsp", "sap", "sdp",
    "vapoursynth", "vobsub", "webm_dash_manifest", "adf", "bin", "idf", "tty", "xbin",
})  # fmt: skip
PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"[playlist]", b"v=0", b"<MPD")
STILL_BRANDS = frozenset({"avif", "heic", "heix", "mif1"})  # photographs in an MP4 box
FEWEST_BARE_PICTURES = 4  # a photograph may carry a preview, a depth map and a gain map


class VideoError(Exception):
    """A file cannot be read as a video. The text gives the cause, and no path."""


@dataclass(frozen=True)
class OpenVideo:
    file: BinaryIO
    container: InputContainer
    stream: VideoStream


@contextmanager
def open_video(path: Path) -> Iterator[OpenVideo]:
    """The file's main video stream, set to decode on one core."""
    with ExitStack() as stack:
        file = stack.enter_context(_open_file(path))
        container = stack.enter_context(_open_container(file))
        if _is_still(container, path):
            raise VideoError("a still image, not a video")
        stream = _main_stream(container)
        _check_decodable(stream)
        stream.codec_context.thread_count = 1
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        yield OpenVideo(file, container, stream)


def is_video_candidate(path: Path) -> bool:
    """Whether a file met in a folder is to be read or refused, rather than passed over."""
    if path.name.startswith("."):
        return False
    if path.suffix.lower() in VIDEO_SUFFIXES | PLAYLIST_SUFFIXES:
        return True
    try:
        with _open_file(path) as file, _open_container(file) as container:
            _main_stream(container)
            return not _is_still(container, path)
    except VideoError:
        return False


def _open_file(path: Path) -> BinaryIO:
    try:
        # Opening a pipe would wait for ever.
        if path.exists() and not path.is_file():
            raise VideoError("not an ordinary file")
        return path.open("rb", buffering=0)
    except OSError as error:
        raise VideoError(f"cannot open the file: {error.strerror}") from error


def _open_container(file: BinaryIO) -> InputContainer:
    # FFmpeg gets a descriptor and no name, so it judges by content, cannot take the name for an
    # address or a pattern, and has no protocol with which to open anything else.
    try:
        return av.open(
            "fd:",
            container_options={
                "fd": str(file.fileno()),
                "protocol_whitelist": "fd",
                "format_whitelist": _allowed_formats(),
            },
            options={"max_pixels": str(MAX_PIXELS), "threads": "1"},
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise VideoError(_why_unreadable(file)) from error


@cache
def _allowed_formats() -> str:
    return ",".join(av.formats_available - BARRED_FORMATS)


def _why_unreadable(file: BinaryIO) -> str:
    try:
        start = os.pread(file.fileno(), 512, 0)
    except OSError as error:
        return f"cannot read the file: {error.strerror}"
    if not start:
        return "the file is empty"
    if b"\0" not in start and any(mark in start for mark in PLAYLIST_MARKS):
        return "a playlist, not a video: give the videos that it lists"
    if start[4:8] == b"ftyp":
        return "its index is missing or damaged: the recording or the copy was not finished"
    return "not a video, or damaged at its start"


def _main_stream(container: InputContainer) -> VideoStream:
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not moving:
        raise VideoError("the file has no video stream")
    # Some cameras store a small preview beside the recording.
    return max(moving, key=_pixels)


def _pixels(stream: VideoStream) -> int:
    codec = stream.codec_context
    return codec.width * codec.height if codec else 0


def _check_decodable(stream: VideoStream) -> None:
    if not stream.codec_context:
        raise VideoError("there is no decoder for its video codec")
    if not 0 < _pixels(stream) <= MAX_PIXELS:
        raise VideoError(
            f"its pictures are damaged, or larger than {MAX_PIXELS / 1e6:.0f} million pixels"
        )


def _is_still(container: InputContainer, path: Path) -> bool:
    if container.metadata.get("major_brand") in STILL_BRANDS:
        return True
    name = container.format.name
    if not name.endswith("_pipe") and name not in ("gif", "ico", "mjpeg"):
        return False
    # Only a count tells a photograph from a bare stream of them. It is taken on a second opening,
    # since such a stream may not rewind.
    with _open_file(path) as file, _open_container(file) as again:
        try:
            pictures = (packet for packet in again.demux() if packet.size)
            return len(list(islice(pictures, FEWEST_BARE_PICTURES))) < FEWEST_BARE_PICTURES
        except av.FFmpegError:
            return True
