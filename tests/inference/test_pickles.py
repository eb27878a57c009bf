"""Loading weights never runs code, whatever the file holds."""

import os

import pytest
import torch

from inference.catalogue import CATALOGUE
from inference.records import ModelError
from inference.trunks import Trunk


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("name", ["resnet18", "squeezenet"])  # safetensors, and torch's own format
@pytest.mark.parametrize("zipped", [True, False])
def test_weights_that_hold_code_are_refused(tmp_path, monkeypatch, name, zipped):
    monkeypatch.setenv("SKYSIFT_WEIGHTS", str(tmp_path))
    path, sign = tmp_path / CATALOGUE[name].file_name, tmp_path / "it ran"
    with path.open("w+b") as file:
        torch.save({"weight": MakesAFolder(sign)}, file, _use_new_zipfile_serialization=zipped)
    with pytest.raises(ModelError, match="does not hold the weights"):
        Trunk(name, 1, pretrained=True)
    assert not sign.exists()
    with path.open("rb") as file:
        torch.load(file, weights_only=False)
    assert sign.exists()  # so the file was one that could
