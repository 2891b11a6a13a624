"""`curve-cnn`: Oliveira's convolutional network on drawings of each band's fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from astroclf_core.domain.arrays import Bytes
from astroclf_core.domain.learning import OptimiserName
from astroclf_core.domain.objects import Kind
from astroclf_core.evaluation.splits import DEFAULT_SPLIT, Fold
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
from astroclf_core.recipes.school import Network, School


class CurveCnnSettings(BandFitSettings):
    epochs: int = Field(10, ge=1, le=1000, description="Passes over the training objects.")
    batch_size: int = Field(32, ge=1, le=4096, description="Objects in each step.")
    learning_rate: float = Field(1e-3, gt=0, le=1, description="The optimiser's step size.")
    optimiser: OptimiserName = Field("adam", description="The optimiser.")


class CurveCnn:
    name = "curve-cnn"
    summary = "As published: each band's fit drawn as a small picture, and a convolutional network."
    kind = Kind.LIGHTCURVE
    settings: type[Settings] = CurveCnnSettings
    default_split = DEFAULT_SPLIT

    def train(self, task: Task, settings: CurveCnnSettings, job: Job) -> Trained:
        return train_against_rest(settings.target_class, task, partial(_train, settings, job))

    def restore(self, state: ModelState, settings: CurveCnnSettings, seed: int) -> Model:
        network = Network.restored(_builder(settings), state.arrays, "")
        return restore_against_rest(_CnnModel(settings, network), state)


@dataclass(frozen=True, eq=False)
class _CnnModel:
    settings: CurveCnnSettings
    network: Network

    def predict(self, objects: Objects, job: Job) -> Output:
        fits = band_fits(objects, self.settings, job)
        job.begin("Running the network", len(objects))
        pictures = _pictures(fits, self.settings)
        probabilities = self.network.probabilities(pictures, np.arange(len(objects)), job)
        probabilities[list(fits.problems)] = np.nan
        peak = np.abs(fits.values).max(axis=1, keepdims=True) + 1e-30
        return Output(probabilities, fits.values / peak, fits.problems, fits.reduced_chi2)

    def state(self) -> ModelState:
        return ModelState(self.network.arrays(""))


def _train(settings: CurveCnnSettings, job: Job, task: Task) -> Trained:
    from astroclf_core.networks.training import Schedule

    fits = band_fits(task.labelled, settings, job)
    school = School(task, settings, _pictures(fits, settings), fits.problems, job)
    build = partial(_builder(settings), len(task.classes))
    schedule = Schedule(
        settings.epochs, settings.batch_size, settings.learning_rate, settings.optimiser
    )
    passes = sum(settings.epochs * len(fold.train) + len(fold.test) for fold in task.folds)
    job.begin("Training", passes + settings.epochs * len(fits.usable))
    tested = []
    for name, fold in school.folds():
        network = school.train(build, schedule, fold, name + "network")
        tested.append(
            school.masked(network.probabilities(school.inputs, fold.test, job), fold.test)
        )
    network = school.train(build, schedule, Fold(fits.usable, fits.usable[:0]), "all labels")
    return Trained(_CnnModel(settings, network), tested, course=school.course([network]))


def _pictures(fits: Features, settings: CurveCnnSettings) -> Bytes:
    (count, width), bands = fits.values.shape, len(settings.band_names)
    return drawings(fits.values.reshape(count, bands, width // bands))


def _builder(settings: CurveCnnSettings) -> Callable[[int], Any]:
    from astroclf_core.networks.curve_cnn import curve_cnn

    return partial(curve_cnn, len(settings.band_names), HEIGHT, WIDTH)
