"""The one decoding loop, which defines what frame N is."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import av
from av import Packet, VideoFrame
from av.video.stream import VideoStream

from labeling.media.index import UNKNOWN
from labeling.media.pixels import Converter, Orientation
from labeling.media.video import OpenVideo, VideoError


class Source(NamedTuple):
    """The packet that a frame came from. It travels through the decoder's reordering."""

    position: int
    stamp: int
    key: bool
    damaged: bool


NO_SOURCE = Source(UNKNOWN, UNKNOWN, key=False, damaged=False)


def source(frame: VideoFrame) -> Source:
    return cast(Source, frame.opaque or NO_SOURCE)


def _source_of(packet: "Packet[VideoStream]") -> Source:
    position, stamp = packet.pos, packet.pts if packet.dts is None else packet.dts
    return Source(
        UNKNOWN if position is None else position,
        UNKNOWN if stamp is None else stamp,
        packet.is_keyframe,
        packet.is_corrupt,
    )


class Decoder:
    """Decodes past damage where it can, and notes that there was some."""

    def __init__(self, video: OpenVideo) -> None:
        self.video = video
        self.faults = 0  # packets that were damaged or gave an error
        self.stopped = False  # the demuxer gave up before the end
        self._codec = video.stream.codec_context
        self._codec.copy_opaque = True
        # Taken now: a decoder that works at reduced size overwrites them.
        self._size = (self._codec.width, self._codec.height)

    def packets(self) -> Iterator["Packet[VideoStream]"]:
        try:
            for packet in self.video.container.demux(self.video.stream):
                if packet.size:  # an empty one would tell the decoder that the stream has ended
                    packet.opaque = _source_of(packet)
                    yield packet
        except av.FFmpegError:
            self.stopped = True

    def frames(self, packets: Iterable["Packet[VideoStream]"]) -> Iterator[VideoFrame]:
        for packet in packets:
            self.faults += packet.is_corrupt
            yield from self._decode(packet)
        yield from self._decode(None)

    def start(self) -> tuple[VideoFrame, Iterator[VideoFrame], Converter]:
        """The first frame, those after it, and the converter for them all."""
        frames = self.frames(self.packets())
        first = next(frames, None)
        if first is None:
            raise VideoError("none of its pictures can be decoded")
        return first, frames, Converter(*self._size, Orientation.of(first))

    def _decode(self, packet: "Packet[VideoStream] | None") -> list[VideoFrame]:
        try:
            return self._codec.decode(packet)
        except av.FFmpegError:
            self.faults += 1
            return []
