"""GMC-net and the four networks that it was compared with.

The paper's layer tables are lost, so these are reconstructions, near its parameter counts.
"""

from collections.abc import Callable

import timm
import torch
from torch import nn


def _gmc_net(bands: int, side: int, classes: int) -> nn.Module:
    activations = (nn.Tanh(), nn.Tanh(), nn.ReLU(), nn.ReLU(), nn.LeakyReLU())
    layers: list[nn.Module] = []
    for filters, activation in zip((32, 64, 128, 256, 292), activations, strict=True):
        convolution = nn.Conv2d(bands, filters, 3, padding=1)
        # Each activation only rises, so pooling first gives the same from a quarter of the values.
        layers += [convolution, nn.BatchNorm2d(filters), nn.MaxPool2d(2), activation]
        bands = filters
    dense = (nn.Linear(bands * (side // 32) ** 2, 1600), nn.ReLU(), nn.Linear(1600, classes))
    return nn.Sequential(*layers, nn.Flatten(), *dense)


class _Maxout(nn.Module):
    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return torch.maximum(*values.chunk(2, dim=1))


def _dieleman(bands: int, side: int, classes: int) -> nn.Module:
    return nn.Sequential(
        nn.Upsample(45, mode="bilinear"),
        *(nn.Conv2d(bands, 32, 6), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(32, 64, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(64, 128, 3), nn.ReLU()),
        *(nn.Conv2d(128, 128, 3), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(512, 2048), _Maxout(), nn.Dropout(0.5)),
        *(nn.Linear(1024, 2240), _Maxout(), nn.Dropout(0.5)),
        nn.Linear(1120, classes),
    )


def _c2(bands: int, side: int, classes: int) -> nn.Module:
    def block(inputs: int, filters: int, size: int) -> list[nn.Module]:
        convolution = nn.Conv2d(inputs, filters, size, padding=size // 2)
        return [convolution, nn.BatchNorm2d(filters), nn.MaxPool2d(2), nn.ReLU()]

    return nn.Sequential(
        *block(bands, 32, 7),
        *(nn.Conv2d(32, 64, 5, padding=2), nn.ReLU()),
        *block(64, 64, 5),
        *block(64, 128, 3),
        *(nn.Flatten(), nn.Dropout(0.5), nn.Linear(128 * (side // 8) ** 2, 256), nn.ReLU()),
        *(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, classes)),
    )


def _alexnet(bands: int, side: int, classes: int) -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(bands, 96, 11, stride=4, padding=2), nn.MaxPool2d(3, 2), nn.ReLU()),
        *(nn.Conv2d(96, 256, 5, padding=2), nn.MaxPool2d(3, 2), nn.ReLU()),
        *(nn.Conv2d(256, 384, 3, padding=1), nn.ReLU()),
        *(nn.Conv2d(384, 384, 3, padding=1), nn.ReLU()),
        *(nn.Conv2d(384, 256, 3, padding=1), nn.AdaptiveMaxPool2d(1), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(256, 4096), nn.ReLU(), nn.Dropout(0.5)),
        *(nn.Linear(4096, 4096), nn.ReLU(), nn.Dropout(0.5)),
        nn.Linear(4096, classes),
    )


def _resnet26(bands: int, side: int, classes: int) -> nn.Module:
    return timm.create_model("resnet26", in_chans=bands, num_classes=classes)


ARCHITECTURES: dict[str, Callable[[int, int, int], nn.Module]] = {
    "gmc-net": _gmc_net,
    "dieleman": _dieleman,
    "c2": _c2,
    "alexnet": _alexnet,
    "resnet-26": _resnet26,
}
