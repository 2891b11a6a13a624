"""Oliveira's network for drawings of light curves."""

from torch import nn

_FILTERS = 64


def curve_cnn(bands: int, height: int, width: int, classes: int) -> nn.Module:
    def left_of(side: int) -> int:
        return ((side - 5) // 2 - 2) // 2

    return nn.Sequential(
        nn.Conv2d(bands, _FILTERS, 4),
        nn.ReLU(inplace=True),
        nn.Conv2d(_FILTERS, _FILTERS, 3),
        nn.MaxPool2d(2),  # before the ReLU: the same result from a quarter of the values
        nn.ReLU(inplace=True),
        nn.Conv2d(_FILTERS, _FILTERS, 3),
        nn.MaxPool2d(2),
        nn.ReLU(inplace=True),
        nn.Flatten(),
        nn.Linear(_FILTERS * left_of(height) * left_of(width), classes),
    )
