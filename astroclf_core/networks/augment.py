"""Rotating, scaling, shifting and mirroring a whole batch at once, on its device."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from astroclf_core.domain.arrays import Bools, Floats


class Augmentation(NamedTuple):
    degrees: float = 180
    """The most that an image is rotated, either way."""
    scale: float = 0.0
    """0.3 scales by 0.7 to 1.3."""
    shift: float = 0.0
    """As a share of the side."""
    flips: bool = True

    def apply(self, pixels: torch.Tensor, rng: np.random.Generator) -> tuple[torch.Tensor, Bools]:
        """The new batch, and which of its images are now mirror images."""
        count = len(pixels)
        across, down = rng.random((2, count)) < (0.5 if self.flips else 0)
        # Flipping both ways is half a turn, and no mirroring.
        degrees = rng.uniform(-self.degrees, self.degrees, count) + 180 * down
        scale = rng.uniform(1 - self.scale, 1 + self.scale, count)
        shift = rng.uniform(-2 * self.shift, 2 * self.shift, (count, 2))  # the side spans -1 to 1
        return warp(pixels, degrees, across != down, scale, shift), across != down


def warp(
    pixels: torch.Tensor,
    degrees: Floats | float,
    is_mirrored: Bools | bool,
    scale: Floats | float = 1.0,
    shift: Floats | float = 0.0,
) -> torch.Tensor:
    """Bilinear, about the centre. The images must be square."""
    cosine, sine = np.cos(np.radians(degrees)) / scale, np.sin(np.radians(degrees)) / scale
    hand = np.where(is_mirrored, -1, 1)
    matrices = np.zeros((len(pixels), 2, 3), np.float32)
    matrices[:, 0, 0], matrices[:, 0, 1] = hand * cosine, -hand * sine
    matrices[:, 1, 0], matrices[:, 1, 1] = sine, cosine
    matrices[:, :, 2] = shift
    theta = torch.from_numpy(matrices).to(pixels.device)
    grid = functional.affine_grid(theta, list(pixels.shape), align_corners=False)
    return functional.grid_sample(pixels, grid, align_corners=False)
