"""One pass through a video, in grey, which also makes its index and finds its damage."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from labeling.media.decoding import Decoder, source
from labeling.media.endings import ending_fault
from labeling.media.index import UNKNOWN, FrameIndex
from labeling.media.isolation import sign_of_life
from labeling.media.pixels import Pixels
from labeling.media.rate import frame_rate
from labeling.media.uncompressed import LumaReader
from labeling.media.video import OpenVideo, VideoError, open_video

MAX_FRAMES = 2_000_000  # nine hours at 60 a second; each costs about 100 bytes of measures
LARGEST_KEPT_BLOCK = 8_000_000  # bytes: a colour frame of 1920x1080, with room to spare
PROGRESS_FRAMES = 64  # between reports

# Decoders that can halve the picture for less than the cost of decoding it, and how often.
HALVING_DECODERS = {"mjpeg": 3, "mpeg1video": 2, "mpeg2video": 2, "mpeg4": 2}


class Scan:
    """Iterate `pictures()` once; the times, index and warnings are then complete."""

    def __init__(self, decoder: Decoder, fps: float, halvings: int) -> None:
        self.fps = fps
        self.halvings = halvings
        self.created = _creation_time(decoder.video)
        self._decoder = decoder
        first, rest, self._converter = self._decoder.start()
        self._frames = chain([first], rest)
        self.width, self.height = self._converter.width, self._converter.height
        self._tick = float(decoder.video.stream.time_base or 0)
        self._stamp: int | None = None
        self._times = array("d")
        self._positions, self._keys, self._key_stamps = array("q"), array("q"), array("q")
        self._first_fault: int | None = None

    def pictures(self, progress: Callable[[float], None] | None = None) -> Iterator[Pixels]:
        size = self._decoder.video.container.size or 1
        picture, done = None, 0.0
        for number, frame in enumerate(self._frames):
            _check_length(number + 1)
            self._record(number, frame)
            # Part of a torn picture is whatever the decoder's buffer held, which can look like a
            # flash. The picture before stands in for it.
            if picture is None or not source(frame).damaged:
                picture = self._grey(frame)
            if progress and number % PROGRESS_FRAMES == 0:
                done = min(max(done, self._positions[-1] / size), 1.0)
                progress(done)
            yield picture

    def times(self) -> NDArray[np.float64]:
        """Seconds from the first frame."""
        return np.array(self._times)

    def index(self) -> FrameIndex:
        positions, keys = np.array(self._positions), np.array(self._keys)
        # Where packets share a position, it does not say which of them a seek has reached.
        ordered, wanted = np.sort(positions), positions[keys]
        sharing = ordered.searchsorted(wanted, side="right") - ordered.searchsorted(wanted)
        usable = (sharing == 1) & (wanted != UNKNOWN)
        return FrameIndex(positions, keys[usable], np.array(self._key_stamps)[usable])

    def warnings(self) -> tuple[str, ...]:
        frames, found = len(self._times), []
        if fault := ending_fault(self._decoder.video):
            found.append(f"{fault}; {frames} frames were read")
        if self._first_fault is not None or self._decoder.faults:
            near = frames - 1 if self._first_fault is None else self._first_fault
            found.append(f"some pictures are damaged, the first near frame {near}")
        if self._decoder.stopped:
            found.append(f"the file is unreadable after frame {frames - 1}")
        return tuple(found)

    def _grey(self, frame: VideoFrame) -> Pixels:
        try:
            return self._converter.grey(frame, self.halvings)
        except av.FFmpegError as error:
            raise VideoError(f"its pixel format, {frame.format.name}, is not supported") from error

    def _record(self, number: int, frame: VideoFrame) -> None:
        packet = source(frame)
        self._positions.append(packet.position)
        if packet.key and frame.key_frame and not packet.damaged:
            self._keys.append(number)
            self._key_stamps.append(packet.stamp)
        if self._first_fault is None and (self._decoder.faults or frame.is_corrupt):
            self._first_fault = number
        # A timestamp that is missing or runs backwards counts as one ordinary step.
        stamp, step = frame.best_effort_timestamp, 0.0
        if stamp is not None and self._stamp is not None:
            step = (stamp - self._stamp) * self._tick
        self._stamp = stamp
        self._times.append(self._times[-1] + (step if step > 0 else 1 / self.fps) if number else 0)


@contextmanager
def scan_video(path: Path, most_pixels: int | None = None) -> Iterator[Scan]:
    """Exact pictures; or, given `most_pixels`, ones halved until they are no larger, with every
    short cut that the decoder offers. Frame numbers are the same either way."""
    # Freeing one large block makes glibc keep those up to its size. Otherwise it hands each
    # uncompressed frame's memory back to the system, and getting it again doubles the time.
    np.empty(LARGEST_KEPT_BLOCK, np.uint8)
    with open_video(path) as video:
        fps = frame_rate(video)
        pixels = video.stream.codec_context.width * video.stream.codec_context.height
        # A header may be wrong, so it only says when to count, which is far quicker than decoding.
        if (video.container.duration or 0) / av.time_base * fps > MAX_FRAMES:
            with open_video(path) as whole:
                for count, _ in enumerate(Decoder(whole).packets(), 1):
                    _check_length(count)
                    sign_of_life()
    halvings = 0
    while most_pixels and pixels >> 2 * halvings > most_pixels:
        halvings += 1
    with ExitStack() as stack:
        video = stack.enter_context(open_video(path))
        try:
            scan = Scan(
                _quick_decoder(video, halvings) if halvings else Decoder(video), fps, halvings
            )
        except VideoError:
            if not halvings:
                raise
            # Lossless JPEG, for one, cannot be decoded small.
            scan = Scan(Decoder(stack.enter_context(open_video(path))), fps, halvings)
        yield scan


def _check_length(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise VideoError(f"it has more than {MAX_FRAMES:,} frames: split it")


def _quick_decoder(video: OpenVideo, halvings: int) -> Decoder:
    if LumaReader.suits(video):
        return LumaReader(video)
    codec = video.stream.codec_context
    codec.options |= {
        "lowres": str(min(halvings, HALVING_DECODERS.get(codec.name, 0))),
        "skip_loop_filter": "all",
    }
    return Decoder(video)


def _creation_time(video: OpenVideo) -> datetime | None:
    for tags in (video.container.metadata, video.stream.metadata):
        try:
            moment = datetime.fromisoformat(tags.get("creation_time", ""))
        except ValueError:
            continue
        if moment.year > 1970:  # 1904 and 1970 are the zeros of clocks that were never set
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
