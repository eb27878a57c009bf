"""All that an interrupted run needs to go on as if it had not stopped. No pickle."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import astuple, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from inference.folders import pack
from inference.records import Epoch
from labeling.files import write_whole

FILE = "resume.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    run: str  # names the recipe and the examples: another run's checkpoint is ignored
    model: nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler

    def save(self, epochs: list[Epoch], *, finished: bool) -> None:
        """A finished run keeps only its record: its weights are the model's."""
        tensors = {}
        if not finished:
            tensors = {f"model/{name}": each for name, each in self.model.state_dict().items()}
            for at, state in self.optimiser.state_dict()["state"].items():
                tensors |= {f"{at}/{name}": each for name, each in state.items()}
        notes = {
            "run": self.run,
            "epochs": json.dumps([astuple(each) for each in epochs]),
            "scaler": json.dumps(self.scaler.state_dict()),
        }
        write_whole(self.folder / FILE, pack(tensors, notes))

    def restore(self) -> list[Epoch]:
        """The epochs that are done."""
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.folder / FILE, "pt") as file:
                notes = file.metadata() or {}
                if notes.get("run") != self.run:
                    return []
                for key in list(file.keys()):
                    owner, name = key.split("/")
                    parts[owner][name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError):
            return []
        if parts:
            self.model.load_state_dict(parts.pop("model"))
            state = {int(at): each for at, each in parts.items()}
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
            if scaler := json.loads(notes["scaler"]):
                self.scaler.load_state_dict(scaler)
        return [Epoch(*each) for each in json.loads(notes["epochs"])]
