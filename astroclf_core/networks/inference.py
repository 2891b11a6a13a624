"""Running a network over many inputs."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.jobs import Job
from astroclf_core.networks.augment import warp
from astroclf_core.networks.devices import Hardware

BATCH_SIZE = 64

View = tuple[float, bool] | None
"""Degrees of rotation and whether to mirror. None is the input as it is."""


class Inputs(Protocol):
    """An array with a row for each object, or anything that acts like one."""

    def __getitem__(self, rows: Ints, /) -> NDArray[Any]: ...


def as_tensor(inputs: Inputs, rows: Ints, hardware: Hardware) -> torch.Tensor:
    """No DataLoader: its workers hang when started from a thread. Bytes are scaled to 0 to 1."""
    values = torch.from_numpy(inputs[rows]).to(hardware.device)
    return values / 255 if values.dtype is torch.uint8 else values.float()


def of_own_head(outputs: torch.Tensor, is_mirrored: Any) -> torch.Tensor:
    """A network whose outputs are (objects, 2, classes) has a second head for mirror images."""
    if outputs.ndim == 2:
        return outputs
    mirrored = torch.as_tensor(is_mirrored, device=outputs.device).reshape(-1, 1)
    return torch.where(mirrored, outputs[:, 1], outputs[:, 0])


def spread_views(count: int, degrees: float, with_mirrors: bool) -> list[View]:
    """Within the rotations that training showed, and like them never square to the pixels."""
    turns = [degrees * ((2 * n + 1) / count - 1) + degrees / 9 for n in range(count)]
    views: list[View] = [(turn, with_mirrors and n % 2 == 1) for n, turn in enumerate(turns)]
    return views if count > 1 else [None]


def outputs(
    network: nn.Module,
    inputs: Inputs,
    rows: Ints,
    hardware: Hardware,
    job: Job,
    views: Sequence[View] = (None,),
) -> Floats:
    """(rows, any), averaged over the views. The job advances by each row."""
    hardware.place(network).eval()
    parts: list[Floats] = []
    start, size = 0, BATCH_SIZE
    while start < len(rows) or not parts:
        batch = rows[start : start + size]
        # Always a full batch: another size may pick other kernels, which round otherwise.
        full = np.resize(batch, size) if len(batch) else batch
        try:
            parts.append(_mean_output(network, as_tensor(inputs, full, hardware), hardware, views))
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
            continue
        parts[-1] = parts[-1][: len(batch)]
        start += size
        job.advance(len(batch))
    return np.concatenate(parts)


def _mean_output(
    network: nn.Module, values: torch.Tensor, hardware: Hardware, views: Sequence[View]
) -> Floats:
    results = []
    values = values if len(values) else values.new_zeros(1, *values.shape[1:])  # for the shape
    with torch.no_grad():
        shown = [values if view is None else warp(values, *view) for view in views]
        with hardware.fastest_arithmetic():  # one block, so that the weights are cast once
            for view, each in zip(views, shown, strict=True):
                raw = network(hardware.laid_out(each))
                results.append(of_own_head(raw, view is not None and view[1]).float())
    mean: Floats = torch.stack(results).mean(dim=0).cpu().numpy()
    return mean
