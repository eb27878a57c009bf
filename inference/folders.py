"""A model's folder: its weights in safetensors, and a card with its classes and preprocessing."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from inference.calibration import Calibration
from inference.finder import Finder
from inference.model import Model
from inference.network import Network
from inference.probe import Probe
from inference.recipes import Recipe
from inference.records import ModelError
from inference.shallow import Shallow
from inference.trunks import Trunk
from labeling.files import write_whole

DESIGNS: dict[str, type[Model]] = {
    "network": Network,
    "probe": Probe,
    "finder": Finder,
    "shallow": Shallow,
}
CARD, WEIGHTS = "model.json", "model.safetensors"


@dataclass(frozen=True)
class Card:
    recipe: Recipe  # which includes the input and its size
    classes: tuple[str, ...]
    background: str | None
    calibration: Calibration = field(default_factory=Calibration)


def build(card: Card, *, pretrained: bool) -> Model:
    recipe = card.recipe
    trunk = Trunk(recipe.backbone, recipe.stages, pretrained=pretrained)
    return DESIGNS[recipe.design](recipe, card.classes, card.background, trunk)


def save(folder: Path, model: Model, calibration: Calibration) -> None:
    card = Card(model.recipe, model.classes, model.background, calibration)
    write_whole(folder / WEIGHTS, pack(model.state_dict()))
    text = json.dumps({"version": model.version, **asdict(card)}, indent=2)
    write_whole(folder / CARD, text.encode())


def load(folder: Path) -> tuple[Model, Card]:
    try:
        fields = json.loads((folder / CARD).read_bytes())
        recipe = Recipe(**fields["recipe"])
        calibration = Calibration(**fields["calibration"])
        card = Card(recipe, tuple(fields["classes"]), fields["background"], calibration)
        if fields["version"] != DESIGNS[recipe.design].version:
            raise ModelError(
                f"The model in {folder} was made by another version of Skysift. Train a new one."
            )
        with torch.random.fork_rng([]):  # building draws weights that are then replaced
            model = build(card, pretrained=False)
        model.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"The model in {folder} is missing or damaged. Restore it, or train a new one."
        ) from error
    return model.eval(), card


def pack(tensors: dict[str, Tensor], notes: dict[str, str] | None = None) -> bytes:
    return safetensors.torch.save({k: v.cpu().contiguous() for k, v in tensors.items()}, notes)
