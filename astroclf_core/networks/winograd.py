"""3×3 convolutions in fewer multiplications (Winograd's minimal filtering), for float32 on a CPU.

torch's own CPU kernels already run at the processor's peak, so only less arithmetic is faster. The
results are the same but for rounding.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

# The points at which the polynomials are evaluated, beside infinity. These round least.
_POINTS = (0, 1, -1, 2, -0.5)
# With fewer channels than this, or fewer tiles, the transforms cost more than they save.
_CHANNELS_FOR_EACH_ROW = 2.5
_FEWEST_CHANNELS = 64
_FEWEST_TILES = 24


class FewerMultiplications(TorchFunctionMode):
    """Inside this block, every convolution that gains from it is done this way."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is torch.conv2d and not kwargs and _gains(*args):
            return convolve(*args[:3])
        return func(*args, **(kwargs or {}))


def convolve(pixels: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    """As `conv2d` with a padding of 1, on square images."""
    count, channels, side, _ = pixels.shape
    inward, kernel, outward, tiles = _transforms(side)
    points = len(inward) // tiles

    def for_each_point(matrix: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        return torch.bmm(matrix.expand(points, -1, -1), values.reshape(points, matrix.shape[1], -1))

    by_pixel: Any = pixels.permute(2, 3, 0, 1)
    if by_pixel.requires_grad:  # the layers before are several times slower in another layout
        by_pixel.register_hook(lambda each: _channels_last(each).permute(2, 3, 0, 1))
    down = inward @ by_pixel.reshape(side, -1)
    spectra = for_each_point(inward, down.view(points, tiles, side, -1).transpose(1, 2))
    filters = kernel @ weight.permute(2, 3, 0, 1).reshape(9, -1)
    products = _Products.apply(*(each.view(points**2, -1, channels) for each in (spectra, filters)))
    across = for_each_point(outward, products).view(points, side, tiles, -1).transpose(1, 2)
    result = (outward @ across.reshape(points * tiles, -1)).view(side, side, count, -1)
    return _channels_last(result if bias is None else result + bias)


class _Products(torch.autograd.Function):
    """`spectra @ filters.mT`. Autograd would give the filters' gradient transposed, and copy it."""

    @staticmethod
    def forward(ctx: Any, spectra: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(spectra, filters)
        return spectra @ filters.mT

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        spectra, filters = ctx.saved_tensors
        return gradients[0] @ filters, gradients[0].mT @ spectra


def _channels_last(by_pixel: torch.Tensor) -> torch.Tensor:
    """From (height, width, images, channels)."""
    return by_pixel.permute(2, 3, 0, 1).contiguous(memory_format=torch.channels_last)


def _gains(pixels: torch.Tensor, weight: torch.Tensor, bias: object = None, *layout: Any) -> bool:
    """`layout` is the stride, padding, dilation and groups, as `nn.Conv2d` passes them."""
    if layout != ((1, 1), (1, 1), (1, 1), 1) or weight.shape[2:] != (3, 3):
        return False
    count, _, height, width = pixels.shape
    margin = 1 if torch.is_grad_enabled() else 2  # most of the gain is in the backward pass
    return (
        height == width > 1
        and min(weight.shape[:2]) >= margin * max(_CHANNELS_FOR_EACH_ROW * width, _FEWEST_CHANNELS)
        and count * _transforms(width).tiles ** 2 >= margin * _FEWEST_TILES
    )


class _Transforms(NamedTuple):
    inward: torch.Tensor
    """From a line of pixels to each point of each of its tiles, which overlap and are padded."""
    kernel: torch.Tensor
    outward: torch.Tensor
    tiles: int


@cache
def _transforms(side: int) -> _Transforms:
    step = min((2, 3, 4), key=lambda each: -(-side // each) * (each + 2))
    tiles, points = -(-side // step), step + 2

    def evaluation(terms: int) -> Any:
        finite = np.vander(_POINTS[: points - 1], terms, increasing=True)
        return np.vstack([finite, np.eye(terms)[-1]])

    inward = np.zeros((points, tiles, tiles * step + 2))
    outward = np.zeros((tiles * step, points, tiles))
    for tile, start in enumerate(range(0, side, step)):
        inward[:, tile, start : start + points] = np.linalg.inv(evaluation(points)).T
        outward[start : start + step, :, tile] = evaluation(step).T
    matrices = (
        inward[..., 1 : side + 1].reshape(-1, side),
        np.kron(evaluation(3), evaluation(3)),
        outward[:side].reshape(side, -1),
    )
    first, second, third = (torch.tensor(each, dtype=torch.float32) for each in matrices)
    return _Transforms(first, second, third, tiles)
