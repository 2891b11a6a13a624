"""Checks a GPU against the CPU, and times this training path against a plain PyTorch program.

    python -m astroclf_core.networks.selfcheck [--device cuda] [--images FOLDER_OF_JPEGS]

It needs only torch, torchvision, timm and numpy, so it runs from a checkout on a bare GPU host.
"""

import argparse
import copy
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torchvision import io
from torchvision.transforms import v2

from astroclf_core.domain.arrays import Floats
from astroclf_core.jobs import Job
from astroclf_core.networks import plain_program
from astroclf_core.networks.augment import Augmentation
from astroclf_core.networks.devices import Hardware, pick_hardware
from astroclf_core.networks.inference import BATCH_SIZE, Inputs, outputs
from astroclf_core.networks.plain_program import RESIZE, SIDE, Files, resnet, seconds_of
from astroclf_core.networks.training import Lesson, Schedule, fit

_LARGEST_DIFFERENCE = 0.05


def _plain(paths: Sequence[Path], hardware: Hardware, epochs: int) -> list[float]:
    """In a process of its own, where torch has its default settings."""
    task = {"paths": list(map(str, paths)), "device": str(hardware.device), "epochs": epochs}
    printed = subprocess.check_output(
        [sys.executable, "-m", plain_program.__name__],
        input=json.dumps(task).encode(),
        env=os.environ | {"THP_MEM_ALLOC_ENABLE": "0"},
    )
    return list(json.loads(printed))


def compare_speed(
    paths: Sequence[Path], decode: Callable[[], Inputs], hardware: Hardware, epochs: int
) -> None:
    """Training pays for `decode` once. Prediction is timed with that cost and without."""
    began = time.perf_counter()
    inputs, rows = decode(), np.arange(len(paths))
    decoding, network = time.perf_counter() - began, resnet()
    schedule = Schedule(epochs, BATCH_SIZE, 1e-3, augmentation=Augmentation(shift=0.05))
    fit(resnet(), Lesson(inputs, rows % 2, rows[:BATCH_SIZE]), schedule, hardware, 0, Job())
    lesson = Lesson(inputs, rows % 2, rows)
    training = seconds_of(
        lambda: fit(network, lesson, schedule, hardware, 0, Job()), hardware.device
    )
    predicting = seconds_of(
        lambda: outputs(network, inputs, rows, hardware, Job()), hardware.device
    )
    plain_training, plain_predicting = _plain(paths, hardware, epochs)
    print(f"ResNet-18, {SIDE} pixels, batch {BATCH_SIZE}, {len(paths)} images, {hardware.device}")
    for title, passes, ours, plain in (
        (f"training, {epochs} epochs", epochs, training + decoding, plain_training),
        ("prediction, cached pixels", 1, predicting, plain_predicting),
        ("prediction, from files", 1, predicting + decoding, plain_predicting),
    ):
        rates = (passes * len(paths) / seconds for seconds in (ours, plain))
        print("{}: {:.0f} images/s against {:.0f}, {:.2f}×".format(title, *rates, plain / ours))


def difference_from_cpu(hardware: Hardware) -> float:
    """The largest gap between a briefly trained network's probabilities there and in float32."""
    rng, rows = np.random.default_rng(0), np.arange(BATCH_SIZE)
    inputs = rng.random((len(rows), 3, 64, 64), np.float32) + rng.random((len(rows), 1, 1, 1)) / 4
    network = resnet()
    lesson = Lesson(inputs, (inputs.mean(axis=(1, 2, 3)) > 0.625).astype(int), rows)
    fit(network, lesson, Schedule(3, 16, 1e-4, augmentation=Augmentation()), hardware, 0, Job())
    there, here = (
        torch.from_numpy(outputs(copy.deepcopy(network), inputs, rows, each, Job())).softmax(dim=1)
        for each in (hardware, Hardware(torch.device("cpu"), None))
    )
    return float((there - here).abs().max())


def _noise_files(folder: Path, count: int) -> list[Path]:
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for path in paths:
        coarse = torch.randint(0, 255, (3, 53, 53), dtype=torch.uint8)
        io.write_jpeg(v2.functional.resize(coarse, [423, 423]), str(path))
    return paths


def _decoded(paths: Sequence[Path]) -> Floats:
    files = Files(paths, RESIZE)
    with ThreadPoolExecutor() as threads:
        return np.stack(list(threads.map(lambda n: files[n][0].half().numpy(), range(len(files)))))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--images", type=Path, help="JPEG files; by default, simulated ones")
    parser.add_argument("--count", type=int, default=2048)
    parser.add_argument("--epochs", type=int, default=10)
    options = parser.parse_args(arguments)
    hardware = pick_hardware(options.device)
    difference = difference_from_cpu(hardware)
    print(f"{hardware} differs from float32 on the CPU by {difference:.4f}")
    with tempfile.TemporaryDirectory() as folder:
        given = sorted(options.images.glob("*.jp*g"))[: options.count] if options.images else []
        paths = given or _noise_files(Path(folder), options.count)
        compare_speed(paths, lambda: _decoded(paths), hardware, options.epochs)
    return int(not difference <= _LARGEST_DIFFERENCE)


if __name__ == "__main__":
    raise SystemExit(main())
