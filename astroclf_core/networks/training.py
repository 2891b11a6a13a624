"""The one training loop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.learning import Balance, EpochScores, OptimiserName
from astroclf_core.jobs import Job
from astroclf_core.networks.augment import Augmentation
from astroclf_core.networks.devices import Hardware
from astroclf_core.networks.inference import Inputs, as_tensor, of_own_head, outputs
from astroclf_core.networks.sampling import epoch_order, loss_weights
from astroclf_core.networks.weights import load_checkpoint, save_checkpoint, set_weights, weights_of

_OPTIMISERS: dict[OptimiserName, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adamw": partial(torch.optim.AdamW, fused=True, weight_decay=0.05),
    "nadam": torch.optim.NAdam,
    "radam": torch.optim.RAdam,
    "rmsprop": torch.optim.RMSprop,
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}
_WARM_UP = 0.15
_SECONDS_BETWEEN_CHECKPOINTS = 5.0


class Schedule(NamedTuple):
    epochs: int
    batch_size: int
    learning_rate: float
    optimiser: OptimiserName = "adam"
    balance: Balance = "none"
    augmentation: Augmentation | None = None
    is_annealed: bool = False
    """The rate rises at first, then falls to zero along a cosine."""
    patience: int = 0
    """Stop after this many epochs with no lower watched loss, and go back to the best. 0: never."""

    def rate(self, share_done: float) -> float:
        if not self.is_annealed:
            return self.learning_rate
        fall = max(share_done - _WARM_UP, 0) / (1 - _WARM_UP)
        rise = min(0.05 + share_done / _WARM_UP, 1)
        return self.learning_rate * rise * (1 + math.cos(math.pi * fall)) / 2


class Lesson(NamedTuple):
    inputs: Inputs
    targets: Ints
    rows: Ints
    """Those to train on."""
    watched: Ints = np.arange(0)
    """Those to score after each epoch. With patience, they decide when training stops."""
    name: str = ""


def fit(
    network: nn.Module,
    lesson: Lesson,
    schedule: Schedule,
    hardware: Hardware,
    seed: int,
    job: Job,
    checkpoint: Path | None = None,
) -> list[EpochScores]:
    """Train, resuming from `checkpoint` if it exists. The job advances by rows × epochs in all."""
    trainer = _Trainer(hardware.place(network), lesson, schedule, hardware, job)
    best, history = (
        load_checkpoint(checkpoint, network, trainer.optimiser) if checkpoint else ({}, [])
    )
    for epoch in history:
        job.record(epoch)
    job.advance(len(history) * len(lesson.rows))
    saved_at = time.monotonic()
    while (
        len(history) < schedule.epochs and len(lesson.rows) and not _has_stalled(history, schedule)
    ):
        history.append(trainer.run_epoch(len(history), seed))
        if schedule.patience and len(lesson.watched) and _best_of(history) == len(history) - 1:
            best = weights_of(network)
        if checkpoint and time.monotonic() - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
            save_checkpoint(checkpoint, network, trainer.optimiser, best, history)
            saved_at = time.monotonic()
        job.record(history[-1])
    job.advance((schedule.epochs - len(history)) * len(lesson.rows))
    if best:
        set_weights(network, best)
    network.zero_grad()
    return history


def _best_of(history: list[EpochScores]) -> int:
    return int(np.argmin([epoch.watched_loss or 0 for epoch in history]))


def _has_stalled(history: list[EpochScores], schedule: Schedule) -> bool:
    is_watched = bool(history) and history[-1].watched_loss is not None
    return is_watched and 0 < schedule.patience < len(history) - _best_of(history)


@dataclass(eq=False)
class _Trainer:
    network: nn.Module
    lesson: Lesson
    schedule: Schedule
    hardware: Hardware
    job: Job

    def __post_init__(self) -> None:
        schedule, lesson = self.schedule, self.lesson
        build = _OPTIMISERS[schedule.optimiser]
        self.optimiser = build(self.network.parameters(), lr=schedule.learning_rate)
        self._scaler = torch.GradScaler("cuda", enabled=self.hardware.half is torch.float16)
        self._weights = loss_weights(lesson.rows, lesson.targets, schedule.balance)
        self._at_once = schedule.batch_size

    def run_epoch(self, number: int, seed: int) -> EpochScores:
        """Its randomness follows from the seed and its number, so a resumed run is the same run."""
        lesson, schedule = self.lesson, self.schedule
        rng = np.random.default_rng([seed, number])
        torch.manual_seed(int(rng.integers(2**31)))
        order = epoch_order(lesson.rows, lesson.targets, schedule.balance, rng)
        # Batches of nearly equal size: a last one of a single object would break batch norm.
        count = max(min(-(-len(order) // schedule.batch_size), len(order) // 2), 1)
        shares = np.diff(np.linspace(0, len(lesson.rows), count + 1).astype(int)).tolist()
        totals = torch.zeros(2, device=self.hardware.device)
        self.network.train(len(order) > 1)
        for step, batch in enumerate(np.array_split(order, count)):
            for group in self.optimiser.param_groups:
                group["lr"] = schedule.rate((number + step / count) / schedule.epochs)
            totals += self._step(batch, rng)
            self.job.advance(shares[step])
        loss, accuracy = (totals / len(order)).tolist()
        if not math.isfinite(loss):
            raise SettingError("training diverged; lower the learning_rate")
        return EpochScores(lesson.name, number + 1, loss, accuracy, *self._watch())

    def _step(self, batch: Ints, rng: np.random.Generator) -> torch.Tensor:
        """One update. Short of memory, it goes through the batch in smaller parts."""
        while True:
            self.optimiser.zero_grad()
            try:
                parts = np.array_split(
                    batch, max(min(-(-len(batch) // self._at_once), len(batch) // 2), 1)
                )
                totals = torch.stack([self._backward(part, len(batch), rng) for part in parts])
                break
            except torch.OutOfMemoryError as error:
                if self._at_once <= 2:
                    raise SettingError("the GPU has too little memory; lower the side") from error
                self._at_once //= 2
        self._scaler.step(self.optimiser)
        self._scaler.update()
        return totals.sum(dim=0)

    def _backward(self, rows: Ints, batch_size: int, rng: np.random.Generator) -> torch.Tensor:
        """The summed loss, and the number that were right."""
        hardware, augmentation = self.hardware, self.schedule.augmentation
        values, is_mirrored = as_tensor(self.lesson.inputs, rows, hardware), np.zeros(1, bool)
        if augmentation:
            values, is_mirrored = augmentation.apply(values, rng)
        with hardware.fastest_arithmetic():
            logits = of_own_head(self.network(hardware.laid_out(values)), is_mirrored).float()
        wanted = torch.from_numpy(self.lesson.targets[rows]).to(hardware.device, torch.long)
        losses = nn.functional.cross_entropy(logits, wanted, reduction="none")
        loss = losses @ torch.from_numpy(self._weights[rows]).to(hardware.device)
        torch.autograd.backward(self._scaler.scale(loss / batch_size))
        return torch.stack([loss.detach(), (logits.argmax(dim=1) == wanted).sum()])

    def _watch(self) -> tuple[float, float] | tuple[()]:
        rows = self.lesson.watched
        if not len(rows):
            return ()
        logits: Floats = outputs(
            self.network, self.lesson.inputs, rows, self.hardware, self.job.silent()
        )
        wanted = torch.from_numpy(self.lesson.targets[rows]).long()
        loss = nn.functional.cross_entropy(torch.from_numpy(logits), wanted)
        return float(loss), float(np.mean(logits.argmax(axis=1) == self.lesson.targets[rows]))
