"""A lens that keeps an object's middle sharp, and spends few pixels on its surroundings."""

import torch
from torch import nn
from torch.nn import functional


class Fisheye(nn.Module):
    """A point at radius r, where the edge is 1, shows the image at r (1 + r) / 2.

    The result has two thirds of the side, so an encoder does under half the work. Its middle still
    has a third more pixels across than the image had there.
    """

    grid: torch.Tensor

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = round(side * 2 / 3)
        places, radius = _places(self.side)
        self.register_buffer("grid", places * (1 + radius) / 2, persistent=False)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        grid = self.grid.expand(len(pixels), -1, -1, -1)
        return functional.grid_sample(pixels, grid, align_corners=False)


def straightened(seen: torch.Tensor) -> torch.Tensor:
    """Maps of (1, channels, side, side) that were made through the lens, as they lie on the sky."""
    places, radius = _places(seen.shape[-1])
    grid = places * 4 / (1 + (1 + 8 * radius).sqrt())
    return functional.grid_sample(seen, grid.to(seen.device), align_corners=False)


def _places(side: int) -> tuple[torch.Tensor, torch.Tensor]:
    places = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, side, side], align_corners=False)
    return places, places.norm(dim=-1, keepdim=True)
