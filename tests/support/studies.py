"""The studies at a size that takes seconds."""

import csv
import io
from dataclasses import replace

from inference.studies import leak, lightning, tle, visibility


def shrink_studies(monkeypatch, folder):
    """Pretrained weights are made unloadable, so that nothing is downloaded."""
    folder.mkdir()
    (folder / "resnet18.a1_in1k.safetensors").write_bytes(b"damaged")
    monkeypatch.setenv("SKYSIFT_WEIGHTS", str(folder))
    tiny = {"size": 32, "stages": 1, "batch": 8, "epochs": 2, "epoch_size": 64}
    flash = replace(lightning.QUICK.recipe, **tiny | {"epochs": 3}, checkpoint_epochs=2)
    event = replace(tle.QUICK.recipe, **tiny)
    fog = replace(visibility.QUICK.recipe, size=32, epochs=2, epoch_size=96)
    monkeypatch.setattr(lightning, "QUICK", lightning.Size(flash, 200, ["densenet161"]))
    monkeypatch.setattr(tle, "QUICK", tle.Size(event, 200, leak.Size(event, 20, 120), ["resnet18"]))
    monkeypatch.setattr(visibility, "QUICK", visibility.Size(fog, 200, (60, 256), draws=2))


def by_place(numbers):
    """A report's numbers, by table, row and column. They may be a CSV file's bytes."""
    if isinstance(numbers, bytes):
        numbers = csv.reader(io.StringIO(numbers.decode()))
    return {(table, row, column): value for table, row, column, value in numbers}
