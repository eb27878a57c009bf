"""From files to what a model takes: decoded and encoded ahead in threads, and cached."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import safetensors.numpy
from safetensors import SafetensorError

from inference.hardware import Arrays, Hardware
from inference.model import Model
from inference.records import Picture, Unreadable
from inference.threads import in_parallel
from inference.trunks import Trunk
from labeling.batches import batches
from labeling.files import write_whole
from labeling.media.image import ImageError, load_image

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Look:
    """A picture that has yet to be encoded."""

    arrays: Arrays
    entry: Path | None


class Reader:
    def __init__(self, model: Model, hardware: Hardware, cache: Path | None) -> None:
        self.model, self.hardware = model, hardware
        self.folder = cache / _shelf(model) if cache and model.cached else None

    def read(self, pictures: Iterable[Picture]) -> Iterator[Arrays | Unreadable]:
        return self.apply(lambda arrays: arrays, pictures)

    def apply(
        self, finish: Callable[[list[Arrays]], Iterable[Result]], pictures: Iterable[Picture]
    ) -> Iterator[Result | Unreadable]:
        """What `finish` makes of the readable pictures, a batch at a time in the same threads."""

        def work(batch: list[Picture]) -> list[Result | Unreadable]:
            fetched = [self._fetch(picture) for picture in batch]
            fresh = iter(self._encode([each for each in fetched if isinstance(each, _Look)]))
            readable = [each for each in fetched if not isinstance(each, Unreadable)]
            results = iter(finish([next(fresh) if isinstance(r, _Look) else r for r in readable]))
            return [each if isinstance(each, Unreadable) else next(results) for each in fetched]

        pieces = batches(pictures, self.hardware.batch)
        for results in in_parallel(work, pieces, self.hardware.threads):
            yield from results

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
        return self.model.trunk.for_inference(self.hardware.precision)

    def _encode(self, looks: Sequence[_Look]) -> list[Arrays]:
        encoded = [each.arrays for each in looks]
        if self.model.cached:
            parts = self.hardware.in_parts(
                lambda part: self.model.encode(part, self._trunk, self.hardware), encoded
            )
            encoded = [each for part in parts for each in part]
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
