"""Checks of the codecs and the GPU. Each does a little real work."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from annotation.site.doctor.finding import Finding, first_line

GREY, SHAPE = 150, (48, 64, 3)
REINSTALL = "Install {0} again: pip install --force-reinstall {0}"
# An encoder, its container and pixels: what network, all-sky and high-speed cameras write.
VIDEOS = {
    "H.264": ("libx264", "mp4", "yuv420p"),
    "Motion JPEG": ("mjpeg", "avi", "yuvj420p"),
    "FFV1": ("ffv1", "matroska", "gray"),
    "raw AVI": ("rawvideo", "avi", "bgr24"),
}


def codecs() -> Iterator[Finding]:
    trials = dict.fromkeys(VIDEOS, (_try_video, "av"))
    trials |= dict.fromkeys(("JPEG", "PNG"), (_try_picture, "pillow opencv-python-headless"))
    working = []
    for name, (trial, packages) in trials.items():
        try:
            # In the system's folder, so that a fault of the home's is not taken for a codec's.
            with tempfile.TemporaryDirectory() as folder:
                if abs(trial(name, Path(folder, "trial")) - GREY) > 8:
                    raise ValueError("the picture that came back is not the one written")
        except Exception as error:  # each library has errors of its own
            yield Finding("fault", f"{name}: {first_line(error)}", REINSTALL.format(packages))
        else:
            working.append(name)
    if working:
        yield Finding("ok", f"{', '.join(working)} were encoded and decoded")


def _try_video(name: str, path: Path) -> float:
    import av
    import numpy as np

    from labeling.media.decoding import Decoder
    from labeling.media.video import open_video

    codec, container, pixels = VIDEOS[name]
    with av.open(path, "w", format=container) as written:
        stream = written.add_stream(codec, rate=25)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width, stream.pix_fmt = SHAPE[0], SHAPE[1], pixels
        for _ in range(5):
            written.mux(stream.encode(av.VideoFrame.from_ndarray(np.full(SHAPE, GREY, np.uint8))))
        written.mux(stream.encode())
    with open_video(path) as video:
        first, _, _ = Decoder(video).start()
        return float(first.to_ndarray(format="rgb24").mean())


def _try_picture(name: str, path: Path) -> float:
    import numpy as np

    from labeling.media.encoding import encode
    from labeling.media.image import load_image

    path.write_bytes(encode(np.full(SHAPE, GREY, np.uint8), "png" if name == "PNG" else "jpg"))
    return float(load_image(path).mean())


def gpu() -> Iterator[Finding]:
    try:
        import torch
    except (ImportError, OSError) as error:
        yield Finding("fault", f"torch: {first_line(error)}", REINSTALL.format("torch"))
        return
    mend = (
        f"Install an NVIDIA driver for CUDA {torch.version.cuda}; in Docker, use the gpu profile."
    )
    if not torch.cuda.is_available():
        mend = mend if torch.version.cuda else "Install the CUDA build of torch."
        yield Finding("note", "none, so models run on the CPU", f"To use one: {mend}")
        return
    try:
        ones = torch.ones(1, 1, 3, 3, device="cuda")
        torch.nn.functional.conv2d(ones, ones).item()
        free = torch.cuda.mem_get_info()[0]
    except RuntimeError as error:
        yield Finding("fault", first_line(error), f"Stop what else fills the GPU. {mend}")
    else:
        yield Finding("ok", f"{torch.cuda.get_device_name()} works, with {free / 1e9:.0f} GB free")
