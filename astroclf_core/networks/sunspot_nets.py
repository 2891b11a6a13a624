"""paraResNet and miniAlexNet (Chen et al.). Both read two channels, made from any bands."""

from pathlib import Path

import timm
import torch
import torchvision
from torch import nn

from astroclf_core.domain.errors import FileError, cause_of

_FEATURES = 512


def _channel(pixels: torch.Tensor, which: int, side: int) -> torch.Tensor:
    """The mean of the first or of the last half of the bands."""
    half = (pixels.shape[1] + 1) // 2
    plane = (pixels[:, -half:] if which else pixels[:, :half]).mean(dim=1, keepdim=True)
    if plane.shape[-1] == side:
        return plane
    resized: torch.Tensor = nn.functional.interpolate(plane, side, mode="bilinear")
    return resized


class Branch(nn.Module):
    """A ResNet-18 with ResNet-D downsampling on one channel, with a head for training alone."""

    def __init__(self, channel: int, side: int, is_resnet_d: bool, classes: int) -> None:
        super().__init__()
        self._channel, self._side = channel, side
        self.body = timm.create_model("resnet18", in_chans=1, avg_down=is_resnet_d, num_classes=0)
        self.head = nn.Linear(_FEATURES, classes)

    def features(self, pixels: torch.Tensor) -> torch.Tensor:
        features: torch.Tensor = self.body(_channel(pixels, self._channel, self._side))
        return features

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.features(pixels))
        return logits


class ParaResNet(nn.Module):
    def __init__(self, first: Branch, second: Branch, classes: int) -> None:
        super().__init__()
        self.first, self.second = first, second
        joined = (nn.Linear(2 * _FEATURES, 256), nn.ReLU(), nn.Dropout(0.5))
        self.head = nn.Sequential(*joined, nn.Linear(256, classes))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        both = torch.cat([self.first.features(pixels), self.second.features(pixels)], dim=1)
        logits: torch.Tensor = self.head(both)
        return logits


class MiniAlexNet(nn.Module):
    """Its logits come divided by the temperature."""

    def __init__(self, side: int, temperature: float, weights: Path | None, classes: int) -> None:
        super().__init__()
        self._side, self._temperature = side, temperature
        with torch.device("meta"):  # its dense layers are large, and not wanted
            layout = torchvision.models.alexnet().features
        self.features = layout.to_empty(device="cpu")
        for layer in self.features.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
                nn.init.zeros_(layer.bias)
        if weights:
            self._load(weights)
        self.head = nn.Sequential(
            nn.AdaptiveAvgPool2d(3), nn.Flatten(), nn.Linear(256 * 9, classes)
        )

    def _load(self, path: Path) -> None:
        try:
            stored = torch.load(path, "cpu", weights_only=True)
            self.features.load_state_dict(
                {n: stored[f"features.{n}"] for n in self.features.state_dict()}
            )
        except Exception as error:  # torch raises many kinds for a file that is not its own
            raise FileError(path, f"not torchvision's AlexNet: {cause_of(error)[:80]}") from error

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        first, second = (_channel(pixels, which, self._side) for which in (0, 1))
        # Four times the input has about the spread of the pictures that AlexNet knows.
        mixed = 4 * torch.cat([first, second, (first + second) / 2], dim=1)
        logits: torch.Tensor = self.head(self.features(mixed)) / self._temperature
        return logits
