"""The one training loop. Inputs are (objects, channels, height, width)."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.jobs import Job
from astroclf_core.networks.devices import mixed_precision

OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": torch.optim.Adam,
    "nadam": torch.optim.NAdam,
    "radam": torch.optim.RAdam,
    "rmsprop": torch.optim.RMSprop,
    "sgd": torch.optim.SGD,
}
_PREDICTED_AT_ONCE = 128


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    optimiser: str = "adam"


def seeded(build: Callable[[], nn.Module], seed: int) -> nn.Module:
    """A new network whose weights follow from the seed, with the caller's generator untouched."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build()


def fit(
    network: nn.Module,
    inputs: NDArray[Any],
    targets: Ints,
    rows: Ints,
    schedule: Schedule,
    device: torch.device,
    seed: int,
    job: Job,
) -> list[float]:
    """Train on `rows`, and return each epoch's mean loss. The job advances by each input."""
    _move(network, device).train()
    optimiser = OPTIMISERS[schedule.optimiser](network.parameters(), lr=schedule.learning_rate)
    rng, losses = np.random.default_rng(seed), []
    for _ in range(schedule.epochs):
        total = torch.zeros((), device=device)
        for batch, pixels in _batches(inputs, rng.permutation(rows), schedule.batch_size, device):
            with mixed_precision(device):
                wanted = torch.from_numpy(targets[batch]).to(device, torch.long)
                loss = nn.functional.cross_entropy(network(pixels), wanted)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.detach() * len(batch)
            job.advance(len(batch))
        losses.append(float(total) / max(len(rows), 1))
    return losses


def logits(
    network: nn.Module,
    inputs: NDArray[Any],
    rows: Ints,
    device: torch.device,
    job: Job,
    *,
    is_precise: bool = True,
) -> Iterator[Floats]:
    """Batch by batch. Only in full precision is a result free of its batch's other members."""
    _move(network, device).eval()
    for batch, pixels in _batches(inputs, rows, _PREDICTED_AT_ONCE, device):
        with torch.inference_mode(), mixed_precision(device, not is_precise):
            values = network(pixels).float().cpu().numpy()
        job.advance(len(batch))
        yield values


def weights_of(network: nn.Module) -> dict[str, Floats]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def set_weights(network: nn.Module, weights: Mapping[str, Floats]) -> None:
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})


def _move(network: nn.Module, device: torch.device) -> nn.Module:
    moved: nn.Module = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return moved


def _batches(
    inputs: NDArray[Any], rows: Ints, size: int, device: torch.device
) -> Iterator[tuple[Ints, torch.Tensor]]:
    """No DataLoader: its workers hang when started from a thread. Bytes are scaled to 0 to 1."""
    for start in range(0, len(rows), size):
        batch = rows[start : start + size]
        pixels = torch.from_numpy(inputs[batch]).to(device)
        pixels = pixels / 255 if pixels.dtype is torch.uint8 else pixels.float()
        yield batch, pixels.contiguous(memory_format=torch.channels_last)
