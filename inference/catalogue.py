"""The backbones, and where their pretrained weights come from. The standard library only."""

from dataclasses import dataclass

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
HALF = (0.5, 0.5, 0.5)
TORCHVISION_MODELS = "https://download.pytorch.org/models"


@dataclass(frozen=True)
class Backbone:
    family: str  # how it is built: a key of trunks.BUILDERS
    architecture: str  # its name in timm or torchvision
    release: str  # which of that architecture's published weights
    taps: tuple[int, ...] = (1, 2, 3, 4)  # where its four stages end: strides 4 to 32 in a CNN
    mean: tuple[float, ...] = IMAGENET_MEAN  # of red, green and blue, as the weights expect
    std: tuple[float, ...] = IMAGENET_STD

    @property
    def repository(self) -> str | None:
        """On the Hugging Face hub, which has timm's weights but not torchvision's."""
        return None if self.family == "torchvision" else f"timm/{self.architecture}.{self.release}"

    @property
    def file_name(self) -> str:
        if self.repository:
            return f"{self.architecture}.{self.release}.safetensors"
        return f"{self.architecture}-{self.release}.pth"

    @property
    def address(self) -> str:
        if self.repository:
            return f"https://huggingface.co/{self.repository}/resolve/main/model.safetensors"
        return f"{TORCHVISION_MODELS}/{self.file_name}"


CATALOGUE = {
    "mobilenetv3": Backbone("timm", "mobilenetv3_large_100", "ra_in1k"),
    "resnet18": Backbone("timm", "resnet18", "a1_in1k"),
    "resnet50": Backbone("timm", "resnet50", "a1_in1k"),
    "resnet152": Backbone("timm", "resnet152", "a1_in1k"),
    "resnext101-64x4d": Backbone("timm", "resnext101_64x4d", "tv_in1k"),
    "wide-resnet101-2": Backbone("timm", "wide_resnet101_2", "tv2_in1k"),
    "densenet161": Backbone("timm", "densenet161", "tv_in1k"),
    "googlenet": Backbone("torchvision", "googlenet", "1378be20", (3, 6, 12, 15), HALF, HALF),
    "squeezenet": Backbone("torchvision", "squeezenet1_1", "b8a52dc0", (4, 7, 10, 12)),
    "vit": Backbone(
        "transformer", "vit_base_patch16_224", "augreg2_in21k_ft_in1k", (2, 5, 8, 11), HALF, HALF
    ),
}

# The visibility paper's. It has no published weights, and takes levels from 0 to 1.
SHALLOW = {"one-layer": Backbone("plain", "one-layer", "", (2,), (0, 0, 0), (1, 1, 1))}
