"""Recipes: all that decides how a model is made, as data. The standard library only."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from inference.catalogue import CATALOGUE, SHALLOW

BACKBONES = tuple(CATALOGUE)
WEIGHTS = ("scratch", "pretrained", "frozen")
OPTIMISERS = ("adam", "sgd")
# What each design can be shown: a composite, its middle frame, a picture, or one filtered.
INPUTS = {
    "network": ("tsc", "frame", "picture", "denoised"),
    "probe": ("tsc",),
    "finder": ("picture",),
    "shallow": ("picture",),
}
# The weights that each design can start from. Cached features are those of a fixed backbone.
DESIGNS = {"network": WEIGHTS, "probe": ("frozen",), "finder": ("frozen",), "shallow": ("scratch",)}
LIGHTNING, NOT_LIGHTNING = "Lightning", "Not lightning"
# The labels that count as lightning in each binary task.
TASKS = {"classes": (), "strong": ("Clear", "Blur"), "any": ("Clear", "Blur", "Weak")}


@dataclass(frozen=True)
class Recipe:
    name: str
    workflow: str
    about: str  # one line, for a menu
    backbone: str
    design: str = "network"
    weights: str = "scratch"
    input: str = "picture"
    task: str = "classes"
    size: int = 224  # pixels: the side of the square that the backbone is given
    stages: int = 4  # of the backbone's four, from the first
    augment: bool = False
    optimiser: str = "adam"
    adam_rate: float = 1e-4
    sgd_rate: float = 1e-4
    momentum: float = 0.9  # SGD's
    weight_decay: float = 0.0
    decay: float = 1.0  # the rate is multiplied by this...
    decay_epochs: int = 1  # ...after every so many epochs
    batch: int = 32
    epochs: int = 15
    # Examples to an epoch, if not each one once: then few labels still get enough steps, and
    # retraining takes about as long whatever their number.
    epoch_size: int | None = None
    balance: float = 0.0  # 0: every example weighs the same; 1: every class does
    checkpoint_epochs: int | None = None  # a usable model is kept after every so many
    seed: int = 0

    def __post_init__(self) -> None:
        _choose("backbone", self.backbone, SHALLOW if self.design == "shallow" else BACKBONES)
        _choose("design", self.design, DESIGNS)
        _choose(f"weights for the recipe {self.name}", self.weights, DESIGNS[self.design])
        _choose("optimiser", self.optimiser, OPTIMISERS)
        _choose(f"input for the recipe {self.name}", self.input, INPUTS[self.design])
        _choose("task", self.task, TASKS)
        if min(self.epochs, self.batch) < 1:
            raise ValueError("epochs and batch must be 1 or more")

    def class_of(self, label: str) -> str:
        """The model's class for a project's label."""
        lightning = TASKS[self.task]
        if not lightning:
            return label
        return LIGHTNING if label in (*lightning, LIGHTNING) else NOT_LIGHTNING


def _choose(what: str, choice: str, choices: Collection[str]) -> None:
    if choice not in choices:
        raise ValueError(f"{choice!r} is not a choice of {what}: use {', '.join(choices)}")


_LIGHTNING = Recipe(
    "lightning-quick",
    "lightning",
    "What changed between the frames, on cached features. Retrains in seconds.",
    "mobilenetv3",
    design="probe",
    weights="frozen",
    input="tsc",
    adam_rate=6e-3,
    sgd_rate=2e-2,
    weight_decay=0.05,
    decay=0.85,
    batch=32,
    epoch_size=1536,
    balance=0.5,
)
_TLE = replace(
    _LIGHTNING,
    name="tle-quick",
    workflow="tle",
    about="Finds the event, then classifies its crop, on cached features. Retrains in seconds.",
    design="finder",
    input="picture",
    size=64,
    stages=3,
    batch=16,
    epoch_size=512,
    balance=1.0,
)
_LIGHTNING_PAPER = Recipe(
    "lightning-paper",
    "lightning",
    "The paper's settings on every class: DenseNet161 from scratch on composites. For a GPU.",
    "densenet161",
    input="tsc",
    optimiser="sgd",
    adam_rate=1e-3,
    sgd_rate=0.2,
    momentum=0.0,
    decay=0.9,
    decay_epochs=2,
    epochs=225,
    checkpoint_epochs=25,
)
_TLE_PAPER = Recipe(
    "tle-paper",
    "tle",
    "The paper's settings: ResNet50 from scratch on the whole filtered picture. For a GPU.",
    "resnet50",
    input="denoised",
    augment=True,
    batch=50,
    checkpoint_epochs=5,
)
_VISIBILITY = Recipe(
    "visibility-paper",
    "visibility",
    "The paper's one-layer CNN, on a 256-pixel patch round each landmark.",
    "one-layer",
    design="shallow",
    size=256,
    adam_rate=1e-3,
    epochs=10,
)


def _variant(base: Recipe, suffix: str, about: str, **changes: Any) -> Recipe:
    return replace(base, name=f"{base.name}-{suffix}", about=about, **changes)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        _LIGHTNING,
        _LIGHTNING_PAPER,
        _variant(_LIGHTNING_PAPER, "frame", "The same on single frames.", input="frame"),
        _variant(
            _LIGHTNING_PAPER,
            "strong",
            "The paper's first experiment: Clear and Blur against the rest.",
            task="strong",
        ),
        _variant(
            _LIGHTNING_PAPER,
            "strong-frame",
            "The paper's first experiment, on single frames.",
            task="strong",
            input="frame",
        ),
        _variant(
            _LIGHTNING_PAPER,
            "any",
            "The paper's second experiment: Weak counts as lightning too.",
            task="any",
        ),
        _TLE,
        _TLE_PAPER,
        _variant(
            _TLE_PAPER,
            "pretrained",
            "The paper's transfer learning: the same from ImageNet weights.",
            weights="pretrained",
        ),
        _VISIBILITY,
    )
}
DEFAULT_RECIPES = {recipe.workflow: recipe.name for recipe in (_LIGHTNING, _TLE, _VISIBILITY)}


def recipe_for(workflow: str, name: str | None = None, **changes: Any) -> Recipe:
    """A workflow's recipe, or its default, with each change that is not None."""
    _choose("workflow", workflow, DEFAULT_RECIPES)
    name = name or DEFAULT_RECIPES[workflow]
    _choose("recipe", name, [each.name for each in RECIPES.values() if each.workflow == workflow])
    return replace(RECIPES[name], **{k: v for k, v in changes.items() if v is not None})
