"""Full-quality frames by number."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from pathlib import Path

import av
from av import VideoFrame

from labeling.media.decoding import Decoder, source
from labeling.media.index import UNKNOWN, FrameIndex
from labeling.media.pixels import Pixels
from labeling.media.video import VideoError, open_video

MOST_LEADING_FRAMES = 16  # the deepest reordering that H.264 and HEVC allow
NO_TIMESTAMPS = 0x80  # the flag of bare streams, whose timestamps FFmpeg makes up


class _Lost(Exception):
    """A seek did not lead to the frames that the index holds."""


def read_frames(
    path: Path, numbers: Iterable[int], index: FrameIndex
) -> Iterator[tuple[int, Pixels]]:
    """Each frame once, in ascending order, as displayed and in BGR.

    Frame N is the Nth picture of a sequential decode. A seek is trusted only while every picture
    after it comes from the packet that the index recorded.
    """
    wanted = deque(sorted(set(numbers)))
    for number in wanted:
        if not 0 <= number < len(index):
            raise VideoError(f"there is no frame {number}: the video has {len(index)}")
    try:
        try:
            yield from _read(path, wanted, index, seek=True)
        except _Lost:
            yield from _read(path, wanted, index, seek=False)
    except _Lost:
        raise VideoError("the file has changed since it was screened") from None
    except av.FFmpegError as error:
        raise VideoError(f"frame {wanted[0]} cannot be decoded") from error


def _read(
    path: Path, wanted: deque[int], index: FrameIndex, *, seek: bool
) -> Iterator[tuple[int, Pixels]]:
    """Takes each number off `wanted` as it is delivered."""
    if not wanted:
        return
    with open_video(path) as video:
        decoder = Decoder(video)
        # Even before a seek: the first packet may be the only one with a palette or a rotation.
        first, rest, converter = decoder.start()
        frames: Iterator[VideoFrame] = chain([first], rest)
        number = 0
        while wanted:
            key, stamp = index.entry(wanted[0])
            if seek and key > number:
                frames, number = _frames_from(decoder, int(index.positions[key]), stamp), key
            frame = next(frames, None)
            if frame is None or source(frame).position != index.positions[number]:
                raise _Lost
            if number == wanted[0]:
                picture = converter.bgr(frame)
                yield wanted.popleft(), picture
            number += 1


def _frames_from(decoder: Decoder, position: int, stamp: int) -> Iterator[VideoFrame]:
    """The frames from the key frame whose packet is at `position`."""
    video = decoder.video
    try:
        if stamp == UNKNOWN or video.container.format.flags & NO_TIMESTAMPS:
            video.container.seek(position, unsupported_byte_offset=True)
        else:
            video.container.seek(stamp, stream=video.stream)
    except av.FFmpegError as error:
        raise _Lost from error
    # A seek may land early. Passing over packets costs little, as they are not decoded.
    packets = dropwhile(lambda packet: (packet.pos or 0) < position, decoder.packets())
    entry = next(packets, None)
    if entry is None or entry.pos != position:
        raise _Lost
    # In an open group, pictures stored after the key frame are shown before it.
    frames = decoder.frames(chain([entry], packets))
    for _, frame in zip(range(MOST_LEADING_FRAMES + 1), frames, strict=False):
        if source(frame).position == position:
            return chain([frame], frames)
    raise _Lost
