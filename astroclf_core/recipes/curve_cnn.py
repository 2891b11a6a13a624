"""`curve-cnn`: Oliveira's convolutional network on drawings of each band's fit."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from astroclf_core.domain.arrays import Bools, Bytes, Floats, Ints
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job
from astroclf_core.lightcurves.drawings import HEIGHT, WIDTH, drawings
from astroclf_core.recipes.band_fits import BandFitSettings, band_fits
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.one_against_rest import restore_against_rest, train_against_rest
from astroclf_core.recipes.protocol import (
    Model,
    ModelState,
    Objects,
    Output,
    Settings,
    Task,
    Trained,
)


class CurveCnnSettings(BandFitSettings):
    epochs: int = Field(10, ge=1, le=1000, description="Passes over the training objects.")
    batch_size: int = Field(32, ge=1, le=4096, description="Objects in each step.")
    learning_rate: float = Field(1e-3, gt=0, le=1, description="The optimiser's step size.")
    optimiser: Literal["adam", "nadam", "radam", "rmsprop", "sgd"] = Field(
        "adam", description="The optimiser."
    )


class CurveCnn:
    name = "curve-cnn"
    summary = "As published: each band's fit drawn as a small picture, and a convolutional network."
    kind = Kind.LIGHTCURVE
    settings: type[Settings] = CurveCnnSettings

    def train(self, task: Task, settings: CurveCnnSettings, job: Job) -> Trained:
        return train_against_rest(settings.target_class, task, partial(_train, settings, job))

    def restore(self, state: ModelState, settings: CurveCnnSettings, seed: int) -> Model:
        from astroclf_core.networks import training

        is_seen = state.arrays["is_seen"]
        network = _network(settings, len(is_seen), seed)
        training.set_weights(network, state.arrays)
        return restore_against_rest(_CnnModel(settings, network, is_seen, "auto"), state)


@dataclass(frozen=True, eq=False)
class _CnnModel:
    settings: CurveCnnSettings
    network: Any
    is_seen: Bools
    """A class that it never trained on gets no probability."""
    device: str

    def predict(self, objects: Objects, job: Job) -> Output:
        fits = band_fits(objects, self.settings, job)
        job.begin("Running the network", len(objects))
        pictures = _pictures(fits, self.settings)
        probabilities = self.probabilities(fits, pictures, np.arange(len(objects)), job, True)
        peak = np.abs(fits.values).max(axis=1, keepdims=True) + 1e-30
        return Output(probabilities, fits.values / peak, fits.problems, fits.reduced_chi2)

    def probabilities(
        self, fits: Features, pictures: Bytes, rows: Ints, job: Job, is_precise: bool
    ) -> Floats:
        from scipy.special import softmax

        from astroclf_core.networks import devices, training

        device = devices.pick_device(self.device)
        parts = training.logits(self.network, pictures, rows, device, job, is_precise=is_precise)
        logits = np.concatenate([np.empty((0, len(self.is_seen)), np.float32), *parts])
        probabilities: Floats = softmax(logits - np.float32(1e4) * ~self.is_seen, axis=1)
        probabilities[np.isin(rows, list(fits.problems))] = np.nan
        return probabilities

    def state(self) -> ModelState:
        from astroclf_core.networks import training

        return ModelState({**training.weights_of(self.network), "is_seen": self.is_seen})


def _train(settings: CurveCnnSettings, job: Job, task: Task) -> Trained:
    from astroclf_core.networks import devices, training

    device = devices.pick_device(task.device)
    fits = band_fits(task.labelled, settings, job)
    fits.check_trainable(task.targets)
    pictures = _pictures(fits, settings)
    schedule = training.Schedule(
        settings.epochs, settings.batch_size, settings.learning_rate, settings.optimiser
    )

    def trained_on(rows: Ints) -> _CnnModel:
        rows = np.intersect1d(rows, fits.usable)
        network = _network(settings, len(task.classes), task.seed)
        training.fit(network, pictures, task.targets, rows, schedule, device, task.seed, job)
        is_seen = np.isin(np.arange(len(task.classes)), task.targets[rows])
        return _CnnModel(settings, network, is_seen, task.device)

    passes = sum(settings.epochs * len(fold.train) + len(fold.test) for fold in task.folds)
    job.begin("Training", passes + settings.epochs * len(fits.usable))
    tested = [
        trained_on(fold.train).probabilities(fits, pictures, fold.test, job, is_precise=False)
        for fold in task.folds
    ]
    return Trained(trained_on(fits.usable), tested)


def _pictures(fits: Features, settings: CurveCnnSettings) -> Bytes:
    (count, width), bands = fits.values.shape, len(settings.band_names)
    return drawings(fits.values.reshape(count, bands, width // bands))


def _network(settings: CurveCnnSettings, classes: int, seed: int) -> Any:
    from astroclf_core.networks.curve_cnn import curve_cnn
    from astroclf_core.networks.training import seeded

    return seeded(partial(curve_cnn, len(settings.band_names), HEIGHT, WIDTH, classes), seed)
