"""Many short simulated clips."""

from pathlib import Path

import av
import numpy as np

SIZE, FRAMES, FPS = (160, 128), 40, 25
SCENES = 20  # one has a flash: most of a network's files hold nothing
CAMERAS = 5


def write_clips(folder: Path, count: int, first: int = 0) -> list[Path]:
    """Copies of a few scenes."""
    folder.mkdir(parents=True)
    scenes = [_scene(folder / "scene.mp4", seed) for seed in range(SCENES)]
    paths = []
    for number in range(first, first + count):
        paths.append(path := folder / f"camera{number % CAMERAS}" / f"{number:06}.mp4")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(numbered(scenes[number % SCENES], number))
    return paths


def numbered(mp4: bytes, number: int) -> bytes:
    """With the number in a box that players skip, so that each copy has a hash of its own."""
    return mp4 + b"\0\0\0\x10free" + number.to_bytes(8)


def _scene(path: Path, seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    sky = 40 + 8 * np.sin(x / 17 + seed) + 6 * np.cos(y / 11)
    glow = 120 * np.exp(-((x - 40) ** 2 + (y - 32) ** 2) / 2500)
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=FPS, width=SIZE[0], height=SIZE[1])
        for number in range(FRAMES):
            light = sky + rng.normal(0, 2, sky.shape) + glow * ((seed, number) == (0, FRAMES // 2))
            picture = light.clip(0, 255).astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        container.mux(stream.encode())
    content = path.read_bytes()
    path.unlink()
    return content
