"""The plain PyTorch program that `selfcheck` times this training path against.

It reads its task as JSON, and prints the seconds of training and of prediction.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import timm
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision import io
from torchvision.transforms import v2

from astroclf_core.networks.inference import BATCH_SIZE
from astroclf_core.networks.weights import seeded

SIDE = 96
RESIZE = v2.Compose([v2.Resize((SIDE, SIDE)), v2.ToDtype(torch.float32, scale=True)])


class Files(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, paths: Sequence[Path | str], transform: Callable[..., torch.Tensor]) -> None:
        self._paths, self._transform = paths, transform

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return self._transform(io.decode_image(str(self._paths[index]), "RGB")), index % 2


def resnet() -> nn.Module:
    return seeded(lambda: timm.create_model("resnet18", num_classes=2), 0)


def seconds_of(work: Callable[[], object], device: torch.device) -> float:
    began = time.perf_counter()
    work()
    if device.type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - began


def _run(paths: Sequence[Path | str], device: torch.device, epochs: int) -> tuple[float, float]:
    workers = min(os.cpu_count() or 1, 8)
    network = resnet().to(device)
    optimiser = torch.optim.Adam(network.parameters())
    augment = v2.Compose([RESIZE, v2.RandomHorizontalFlip(), v2.RandomAffine(180, (0.05, 0.05))])

    def train() -> None:
        loader = DataLoader(Files(paths, augment), BATCH_SIZE, shuffle=True, num_workers=workers)
        for _ in range(epochs):
            for pixels, wanted in loader:
                optimiser.zero_grad()
                loss = nn.functional.cross_entropy(network(pixels.to(device)), wanted.to(device))
                torch.autograd.backward(loss)
                optimiser.step()

    def predict() -> None:
        with torch.no_grad():
            for pixels, _ in DataLoader(Files(paths, RESIZE), BATCH_SIZE, num_workers=workers):
                network.eval()(pixels.to(device)).cpu()

    return seconds_of(train, device), seconds_of(predict, device)


if __name__ == "__main__":
    task = json.load(sys.stdin)
    print(json.dumps(_run(task["paths"], torch.device(task["device"]), task["epochs"])))
