"""Writing frames to a file, as a camera's recorder would."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from labeling.simulator.camera import keyframe_interval
from labeling.simulator.clip import Clip, Codec
from labeling.simulator.optics import Image


@dataclass(frozen=True)
class Format:
    container: str
    encoder: str
    pixels: str
    options: dict[str, str]
    tag: str | None = None


FORMATS: dict[Codec, Format] = {
    # With its macroblock tree on, x264 can give different bytes for the same frames.
    "h264": Format("mp4", "libx264", "yuv420p", {"preset": "veryfast", "crf": "22", "mbtree": "0"}),
    "mjpeg": Format("avi", "mjpeg", "yuvj420p", {"qmin": "4", "qmax": "4"}),
    "xvid": Format("avi", "mpeg4", "yuv420p", {"qmin": "3", "qmax": "3"}, tag="XVID"),
    "raw": Format("avi", "rawvideo", "yuv420p", {}, tag="I420"),
}


def encode(path: Path, clip: Clip, pictures: Iterable[Image]) -> None:
    """Write 8-bit RGB pictures as they come."""
    form, reformatter = FORMATS[clip.codec], VideoReformatter()
    with av.open(path, "w", format=form.container) as container:
        stream = container.add_stream(form.encoder, rate=clip.fps, options=dict(form.options))
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = clip.width, clip.height, form.pixels
        if clip.codec == "h264" and (clip.width % 2 or clip.height % 2):
            stream.pix_fmt = "yuv444p"  # H.264 cannot halve an odd side for colour
        stream.codec_context.gop_size = keyframe_interval(clip)
        # An encoder's output depends on its number of threads.
        stream.codec_context.thread_count = 1
        if form.tag:
            stream.codec_context.codec_tag = form.tag
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_numpy_buffer(picture, format="rgb24")
            frame = reformatter.reformat(frame, format=stream.pix_fmt, threads=1)
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
