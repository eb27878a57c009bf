"""Reading only the luma of uncompressed AVI, where reading is nearly all of the work."""

import os
from collections.abc import Iterator

import numpy as np
from av import Packet
from av.video.stream import VideoStream

from labeling.media.decoding import Decoder, Source
from labeling.media.pixels import FULL_RANGE, VIDEO_RANGE
from labeling.media.video import OpenVideo

CHUNK_HEADER = 8  # bytes between the place that the index gives and the picture


class LumaReader(Decoder):
    """Its frames share one buffer, and their colour is not filled in."""

    @staticmethod
    def suits(video: OpenVideo) -> bool:
        """Whether the file is whole pictures, luma first, and its index leaves no room for more."""
        codec, entries = video.stream.codec_context, video.stream.index_entries
        if (video.container.format.name, codec.name) != ("avi", "rawvideo") or not len(entries):
            return False
        size = entries[0].size
        if codec.pix_fmt not in (FULL_RANGE | VIDEO_RANGE) - {"gray"} or codec.width % 16:
            return False  # nothing to skip, or rows that may be padded
        starts = [entry.pos for entry in entries if entry.size == size]
        steps = np.diff([*starts, (video.container.size or 0) - CHUNK_HEADER])
        gapless = (steps >= size).all() and (steps < 2 * size).all()
        return bool(len(starts) == len(entries) and gapless)

    def packets(self) -> Iterator["Packet[VideoStream]"]:
        entries = self.video.stream.index_entries
        buffer = memoryview(bytearray(entries[0].size))
        luma = buffer[: self._size[0] * self._size[1]]
        for entry in entries:
            position = entry.pos + CHUNK_HEADER
            try:
                self.stopped = os.preadv(self.video.file.fileno(), [luma], position) < len(luma)
            except OSError:
                self.stopped = True
            if self.stopped:
                return
            packet: Packet[VideoStream] = Packet(buffer)  # type: ignore[assignment]
            packet.pts = packet.dts = entry.timestamp
            packet.opaque = Source(position, entry.timestamp, key=True, damaged=False)
            yield packet
