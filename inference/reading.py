"""From files to what a model takes: decoded ahead in threads, encoded in batches, and cached."""

from __future__ import annotations

import hashlib
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

import safetensors.numpy
import torch
from safetensors import SafetensorError

from inference.hardware import Arrays, Hardware
from inference.model import Model
from inference.records import Picture, Unreadable
from inference.trunks import Trunk
from labeling.media.image import ImageError, load_image

GPU_CHUNKS = 8  # a GPU takes this many times the pictures that suit a CPU's cache
Item = TypeVar("Item")


@dataclass(frozen=True)
class _Look:
    """A picture that has yet to be encoded."""

    arrays: Arrays
    entry: Path | None


class Reader:
    def __init__(self, model: Model, hardware: Hardware, cache: Path | None) -> None:
        self.model, self.hardware = model, hardware
        self.chunk = model.chunk * (GPU_CHUNKS if hardware.cuda else 1)
        self.folder = cache / _shelf(model) if cache and model.cached else None

    def read(self, pictures: Iterable[Picture]) -> Iterator[Arrays | Unreadable]:
        """In order, with a bounded number of pictures in memory."""
        for chunk in chunks(self._ahead(pictures), self.chunk):
            looks = [each for each in chunk if isinstance(each, _Look)]
            fresh = (one for part in self.hardware.in_parts(self._encode, looks) for one in part)
            yield from (next(fresh) if isinstance(each, _Look) else each for each in chunk)

    def _ahead(self, pictures: Iterable[Picture]) -> Iterator[Arrays | Unreadable | _Look]:
        threads = torch.get_num_threads()
        pool = ThreadPoolExecutor(threads, "reader")
        waiting: deque[Future[Arrays | Unreadable | _Look]] = deque()
        try:
            for picture in pictures:
                waiting.append(pool.submit(self._fetch, picture))
                if len(waiting) > self.chunk + 2 * threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _fetch(self, picture: Picture) -> Arrays | Unreadable | _Look:
        entry = self._entry(picture)
        if entry:
            with suppress(OSError, SafetensorError):  # absent or damaged: it is made again
                return safetensors.numpy.load(entry.read_bytes())
        try:
            return _Look(self.model.look(load_image(picture.path)), entry)
        except ImageError as error:
            return Unreadable(str(error))

    def _entry(self, picture: Picture) -> Path | None:
        if not (self.folder and picture.key):
            return None
        name = digest(picture.key.encode())
        return self.folder / name[:2] / f"{name}.safetensors"

    @cached_property
    def _trunk(self) -> Trunk:
        model = self.model
        return model.trunk.for_inference(self.hardware.precision) if model.cached else model.trunk

    def _encode(self, looks: Sequence[_Look]) -> list[Arrays]:
        with torch.no_grad():
            encoded = self.model.encode([each.arrays for each in looks], self._trunk, self.hardware)
        for look, arrays in zip(looks, encoded, strict=True):
            if look.entry:
                with suppress(OSError):  # a full or read-only cache only costs time
                    write_whole(look.entry, safetensors.numpy.save(dict(arrays)))
        return encoded


def _shelf(model: Model) -> str:
    """A folder name that changes with anything that would change the features."""
    recipe = model.recipe
    weights = (
        each.cpu().contiguous().numpy().tobytes() for each in model.trunk.state_dict().values()
    )
    making = repr((model.version, recipe.input, recipe.size, recipe.stages)).encode()
    return f"{recipe.design}-{recipe.backbone}-{digest(making, *weights)[:12]}"


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk


def write_whole(path: Path, content: bytes) -> None:
    """Another process sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
