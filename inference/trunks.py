"""A backbone without its classifier: pixels in, each stage's feature map out."""

from __future__ import annotations

import copy
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import timm
import torch
import torchvision
from timm.models._features import FeatureGetterNet
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_weights

from inference.catalogue import CATALOGUE, SHALLOW, Backbone
from inference.records import ModelError
from inference.weights import find_weights

Taps = tuple[int, ...]
# GoogLeNet warns unless it is told whether to initialise itself.
OPTIONS: dict[str, dict[str, Any]] = {"googlenet": {"init_weights": False}}

# Timm warns that the classifier's weights go unused, which is the point here.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)


class Trunk(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, name: str, stages: int, *, pretrained: bool) -> None:
        super().__init__()
        backbone = (CATALOGUE | SHALLOW)[name]
        weights = find_weights(backbone) if pretrained else None
        try:
            self.body = BUILDERS[backbone.family](backbone, backbone.taps[:stages], weights)
        except Exception as error:  # a damaged file fails in many ways
            if weights is None:
                raise
            raise ModelError(
                f"{weights} does not hold the weights of {backbone.architecture}. "
                f"Replace it with {backbone.address}."
            ) from error
        for role, values in (("mean", backbone.mean), ("std", backbone.std)):
            self.register_buffer(role, 255 * torch.tensor(values).view(3, 1, 1))
        with torch.no_grad():
            self.channels = [stage.shape[1] for stage in self.eval()(self._blank())]

    def forward(self, pixels: Tensor) -> list[Tensor]:
        """Takes RGB levels from 0 to 255, with the channels last."""
        levels = (pixels.permute(0, 3, 1, 2) - self.mean) / self.std
        return list(self.body(levels.to(next(self.body.parameters()).dtype)))

    def for_inference(self, precision: torch.dtype) -> Trunk:
        """A faster copy, which can no longer be trained."""
        twin = copy.deepcopy(self).eval().requires_grad_(False)
        twin._fold_batch_norms()
        twin.body.to(precision)
        return twin

    def _blank(self) -> Tensor:
        return torch.zeros(1, 64, 64, 3, device=self.mean.device)

    def _fold_batch_norms(self) -> None:
        """Moves each batch norm into the convolution that feeds it: a pass over memory saved."""
        calls: list[tuple[Any, Tensor, Tensor]] = []
        hooks = [
            layer.register_forward_hook(lambda at, given, made: calls.append((at, given[0], made)))
            for layer in self.modules()
            if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)
        ]
        self(self._blank())
        for hook in hooks:
            hook.remove()
        makers = {id(made): layer for layer, _, made in calls if isinstance(layer, nn.Conv2d)}
        names = {layer: name for name, layer in self.named_modules()}
        for norm, given, _ in calls:
            if isinstance(norm, nn.BatchNorm2d) and (conv := makers.get(id(given))):
                assert norm.running_mean is not None and norm.running_var is not None
                statistics = (norm.running_mean, norm.running_var, norm.eps)
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, conv.bias, *statistics, norm.weight, norm.bias
                )
                # Timm keeps the activation inside some of its batch norms.
                self.set_submodule(names[norm], getattr(norm, "act", nn.Identity()))


class _Tapped(nn.Module):
    """A sequence of layers that returns what several of them make."""

    def __init__(self, layers: list[nn.Module], taps: Taps) -> None:
        super().__init__()
        self.layers, self.taps = nn.ModuleList(layers[: taps[-1] + 1]), taps

    def forward(self, levels: Tensor) -> list[Tensor]:
        stages = []
        for at, layer in enumerate(self.layers):
            levels = layer(levels)
            if at in self.taps:
                stages.append(levels)
        return stages


def _create(backbone: Backbone, weights: Path | None, **options: Any) -> nn.Module:
    model: nn.Module = timm.create_model(
        f"{backbone.architecture}.{backbone.release}",
        pretrained=weights is not None,
        pretrained_cfg_overlay={"file": str(weights)} if weights else None,
        **options,
    )
    return model


def _timm(backbone: Backbone, taps: Taps, weights: Path | None) -> nn.Module:
    model: Any = _create(backbone, weights, features_only=True, out_indices=taps)
    if hasattr(model, "blocks"):  # MobileNet would run even the stages that nobody asks for
        model.blocks = model.blocks[: model.feature_info.get("stage")[-1]]
    return cast(nn.Module, model)


def _transformer(backbone: Backbone, taps: Taps, weights: Path | None) -> nn.Module:
    model = _create(backbone, weights, dynamic_img_size=True)
    return FeatureGetterNet(model, out_indices=taps, norm=True)


def _torchvision(backbone: Backbone, taps: Taps, weights: Path | None) -> nn.Module:
    options = OPTIONS.get(backbone.architecture, {})
    model = torchvision.models.get_model(backbone.architecture, **options)
    if weights:
        model.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True))
    layers = list(getattr(model, "features", model).children())
    for layer in nn.ModuleList(layers).modules() if weights is None else ():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    return _Tapped(layers, taps)


def _plain(backbone: Backbone, taps: Taps, weights: Path | None) -> nn.Module:
    return _Tapped([nn.Conv2d(3, 8, 3), nn.ReLU(), nn.MaxPool2d(2)], taps)


BUILDERS: dict[str, Callable[[Backbone, Taps, Path | None], nn.Module]] = {
    "plain": _plain,
    "timm": _timm,
    "transformer": _transformer,
    "torchvision": _torchvision,
}
