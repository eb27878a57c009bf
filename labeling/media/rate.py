"""A video's frame rate, from its timestamps, since headers are often wrong."""

from itertools import islice, pairwise

import numpy as np

from labeling.media.decoding import Decoder
from labeling.media.video import OpenVideo

FALLBACK_FPS = 25.0  # FFmpeg's own guess for a stream without timing
SAMPLE = 64  # steps between frames
AGREEMENT = 0.02  # share by which a header may differ from the timestamps and be believed


def frame_rate(video: OpenVideo) -> float:
    """The usual rate, leaving out gaps where frames were dropped. It may use up some packets."""
    stream = video.stream
    declared = [float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate]
    steps = np.sort([step for step in _steps(video) if step > 0]) * float(stream.time_base or 0)
    if not steps.any():
        return declared[-1] if declared else FALLBACK_FPS
    usual = steps[(len(steps) - 1) // 2]
    measured = 1 / float(steps[abs(steps - usual) < usual * 0.75].mean())
    # Timestamps are rounded, often to milliseconds, so a header that agrees is the more exact.
    nearest = min(declared, key=lambda rate: abs(rate - measured), default=measured)
    return nearest if abs(nearest / measured - 1) < AGREEMENT else measured


def _steps(video: OpenVideo) -> list[int]:
    entries = video.stream.index_entries
    # These containers list every frame, so the sample can span the whole recording.
    if video.container.format.name.startswith(("avi", "mov")) and len(entries) > SAMPLE // 2:
        spread = range(1, len(entries), max(len(entries) // SAMPLE, 1))
        return [entries[at].timestamp - entries[at - 1].timestamp for at in spread]
    packets = islice(Decoder(video).packets(), SAMPLE)
    stamps = sorted(packet.pts for packet in packets if packet.pts is not None)
    return [later - earlier for earlier, later in pairwise(stamps)]
