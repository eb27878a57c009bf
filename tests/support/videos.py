"""Small real video files with flashes at known frames."""

import av
import numpy as np

SIZE = (160, 128)


def write_video(path, flashes=(), *, frames=100, seed=0, noise=2.0, created=None, local=False):
    """`flashes` are frame numbers, or a mapping of them to their peak in grey levels.

    With `local`, they light the left half only.
    """
    peaks = flashes if isinstance(flashes, dict) else dict.fromkeys(flashes, 120)
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    sky = 40 + 8 * np.sin(x / 17 + seed) + 6 * np.cos(y / 11)
    glow = np.exp(-((x - 40) ** 2 + (y - 32) ** 2) / 2500)
    glow = glow * (x < 80) if local else 0.3 + 0.7 * glow
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", format="matroska") as container:
        if created:
            container.metadata["creation_time"] = created
        stream = container.add_stream("ffv1", rate=25, width=SIZE[0], height=SIZE[1])
        stream.pix_fmt = "gray"
        for number in range(frames):
            light = sky + rng.normal(0, noise, sky.shape) + peaks.get(number, 0) * glow
            picture = light.clip(0, 255).round().astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        container.mux(stream.encode())
    return path


def grey_frames(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
