"""What passes between the application and the models. The standard library only."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Box = tuple[int, int, int, int]  # x, y, width, height, in the picture as displayed


class ModelError(Exception):
    """Why a model cannot be trained or used, and the way out, in a user's words."""


@dataclass(frozen=True)
class Picture:
    path: Path
    key: str | None = None  # names the content, safely as a file name; features are cached under it


@dataclass(frozen=True)
class Example:
    picture: Picture
    label: str  # the project's; the recipe turns it into the model's class
    split: str  # "train" or "val"
    boxes: tuple[Box, ...] = ()
    group: str = ""


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    train_loss: float
    train_accuracy: float
    val_loss: float | None
    val_accuracy: float | None


@dataclass(frozen=True)
class Guess:
    label: str
    scores: dict[str, float]  # calibrated; they sum to 1
    box: Box | None
    heat: NDArray[np.uint8] | None  # a small Grad-CAM map that spans the whole picture


@dataclass(frozen=True)
class Unreadable:
    cause: str
