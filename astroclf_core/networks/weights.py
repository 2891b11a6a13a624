"""A network's weights as plain arrays, and the checkpoints that let training resume."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import safetensors.torch
import torch
from torch import nn

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.learning import EpochScores

Built = TypeVar("Built")


def seeded(build: Callable[[], Built], seed: int) -> Built:
    """A new network whose weights follow from the seed, with the caller's generator untouched."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build()


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def weights_of(network: nn.Module, prefix: str = "") -> dict[str, Floats]:
    return {prefix + name: each.cpu().numpy().copy() for name, each in network.state_dict().items()}


def set_weights(network: nn.Module, weights: Mapping[str, Floats], prefix: str = "") -> None:
    shapes = {name: each.shape for name, each in network.state_dict().items()}
    network.load_state_dict(
        {n: torch.tensor(weights[prefix + n]).reshape(s) for n, s in shapes.items()}
    )


def save_checkpoint(
    path: Path,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    best: Mapping[str, Floats],
    history: list[EpochScores],
) -> None:
    tensors = {f"now.{name}": each for name, each in network.state_dict().items()}
    tensors |= {f"best.{name}": torch.from_numpy(each) for name, each in best.items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": each for name, each in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    packed = {name: each.detach().cpu().contiguous() for name, each in tensors.items()}
    safetensors.torch.save_file(packed, draft, {"history": json.dumps(history)})
    draft.replace(path)


def load_checkpoint(
    path: Path, network: nn.Module, optimiser: torch.optim.Optimizer
) -> tuple[dict[str, Floats], list[EpochScores]]:
    """The best weights so far and the history. Both are empty if there is nothing to resume."""
    try:
        with safetensors.safe_open(path, "pt") as stored:
            history = [EpochScores(*each) for each in json.loads(stored.metadata()["history"])]
        tensors = safetensors.torch.load_file(path)
    except (OSError, safetensors.SafetensorError):
        return {}, []
    parts: dict[str, dict[str, Any]] = {"now": {}, "best": {}, "optimiser": {}}
    for name, tensor in tensors.items():
        part, _, rest = name.partition(".")
        parts[part][rest] = tensor
    network.load_state_dict(parts["now"])
    parameters = [each for group in optimiser.param_groups for each in group["params"]]
    state: dict[int, dict[str, torch.Tensor]] = {}
    for name, tensor in parts["optimiser"].items():
        index, _, key = name.partition(".")
        like = parameters[int(index)]  # fused optimisers need their state in its memory layout
        value = (
            torch.empty_like(like).copy_(tensor) if tensor.shape == like.shape else tensor.clone()
        )
        state.setdefault(int(index), {})[key] = value
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return {name: each.numpy().copy() for name, each in parts["best"].items()}, history
