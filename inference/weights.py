"""Finds a backbone's pretrained weights: in a folder, among earlier downloads, or by name."""

import os
from contextlib import suppress
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download

from inference.catalogue import Backbone
from inference.records import ModelError

FOLDER_VARIABLE = "SKYSIFT_WEIGHTS"
HUB_FILE = "model.safetensors"


def find_weights(backbone: Backbone) -> Path:
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and (path := Path(folder).expanduser() / backbone.file_name).is_file():
        return path
    try:
        return _from_hub(backbone.repository) if backbone.repository else _from_address(backbone)
    except Exception as error:  # each HTTP client has errors of its own
        where = folder or f"a folder, set {FOLDER_VARIABLE} to that folder"
        raise ModelError(
            f"The pretrained weights of {backbone.architecture} could not be downloaded. "
            f"Check the network, or fetch {backbone.address} on another machine, "
            f"save it as {backbone.file_name} in {where}, and train again."
        ) from error


def _from_hub(repository: str) -> Path:
    # An earlier download is used without asking the hub, which may be slow to say it is away.
    with suppress(FileNotFoundError):
        return Path(hf_hub_download(repository, HUB_FILE, local_files_only=True))
    return Path(hf_hub_download(repository, HUB_FILE))


def _from_address(backbone: Backbone) -> Path:
    path = Path(torch.hub.get_dir(), "checkpoints", backbone.file_name)
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Torchvision names a release by the start of its SHA-256.
        torch.hub.download_url_to_file(backbone.address, str(path), backbone.release, False)
    return path
