import shutil

import pytest
import torch
import torchvision

from inference import weights
from inference.catalogue import CATALOGUE
from inference.records import ModelError
from inference.trunks import Trunk

WIDTHS = {"mobilenetv3": 960, "resnet18": 512, "densenet161": 2208, "vit": 768}
WIDTHS |= {"googlenet": 1024, "squeezenet": 512}


@pytest.fixture
def offline(monkeypatch, tmp_path):
    def fail(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(weights, "hf_hub_download", fail)
    monkeypatch.setattr(torch.hub, "download_url_to_file", fail)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("SKYSIFT_WEIGHTS", str(tmp_path))


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_backbone_builds(name):
    with torch.device("meta"):
        channels = Trunk(name, 4, pretrained=False).channels
    assert (len(channels), channels[-1]) == (4, WIDTHS.get(name, 2048))


@pytest.mark.parametrize("name", ["mobilenetv3", "resnet18", "googlenet", "densenet161"])
def test_the_faster_copy_computes_the_same(name):
    torch.manual_seed(0)
    trunk, pixels = Trunk(name, 1, pretrained=False), torch.randint(256, (2, 64, 64, 3))
    with torch.no_grad():
        trunk.train()(pixels)  # so that the batch norms have something to fold
        fast = trunk.for_inference(torch.float32)
        torch.testing.assert_close(fast(pixels), trunk.eval()(pixels), atol=1e-3, rtol=1e-3)
    assert len(fast.state_dict()) < len(trunk.state_dict())


@pytest.mark.parametrize("name", ["resnet18", "squeezenet"])
def test_without_a_network_the_message_says_what_to_fetch(name, offline, tmp_path):
    with pytest.raises(ModelError) as raised:
        Trunk(name, 4, pretrained=True)
    for fact in (CATALOGUE[name].address, CATALOGUE[name].file_name, str(tmp_path)):
        assert fact in str(raised.value)


def test_weights_load_from_a_folder(request, tmp_path):
    backbone = CATALOGUE["mobilenetv3"]
    downloaded = Trunk("mobilenetv3", 4, pretrained=True)
    shutil.copy(weights.find_weights(backbone), tmp_path / backbone.file_name)
    request.getfixturevalue("offline")
    loaded = Trunk("mobilenetv3", 4, pretrained=True)
    torch.testing.assert_close(loaded.state_dict(), downloaded.state_dict())


def test_torchvision_weights_load_from_a_folder(offline, tmp_path):
    original = torchvision.models.squeezenet1_1()
    torch.save(original.state_dict(), tmp_path / CATALOGUE["squeezenet"].file_name)
    levels = torch.randn(1, 3, 64, 64)
    loaded = Trunk("squeezenet", 4, pretrained=True)
    torch.testing.assert_close(loaded.body(levels)[-1], original.features(levels))
