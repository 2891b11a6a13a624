"""What the recipes share that train networks on images.

Each fold gives a panel: one network, or several that decide together. The folds' panels together
are the run's model, so that a held-out score costs no second training.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import WHOLE
from astroclf_core.evaluation.splits import Fold
from astroclf_core.jobs import Job
from astroclf_core.recipes.network_settings import NetworkSettings
from astroclf_core.recipes.pixels import Pixels, radial_profiles
from astroclf_core.recipes.protocol import Model, ModelState, Objects, Output, Task, Trained
from astroclf_core.recipes.school import Network, School
from astroclf_core.recipes.steps import Step
from astroclf_core.store.encoders import fetch_encoder

if TYPE_CHECKING:  # these are slow to import
    from torch import nn

    from astroclf_core.imaging.preparation import Preparation
    from astroclf_core.networks.encoders import Blueprint

_IMAGES_EXAMINED = 15
_TRIAL_BATCH = 16
_PREDICTED_AT_ONCE = 256

Workload = list[tuple[Callable[[], "nn.Module"], int]]
"""An untrained network of each kind, and how many images it is shown in all."""


class Panel(Protocol):
    @property
    def networks(self) -> Mapping[str, Network]:
        """The one to explain predictions with comes first."""

    def opinions(self, pixels: Pixels, rows: Ints, job: Job) -> dict[str, Floats]:
        """Probabilities by member and as a whole."""


@dataclass(frozen=True, eq=False)
class Soloist:
    network: Network
    views: Sequence[Any] = (None,)

    @property
    def networks(self) -> Mapping[str, Network]:
        return {"network": self.network}

    def opinions(self, pixels: Pixels, rows: Ints, job: Job) -> dict[str, Floats]:
        return {WHOLE: self.network.probabilities(pixels, rows, job, self.views)}


@dataclass(frozen=True, eq=False)
class ImageModel:
    preparation: "Preparation"
    panels: Sequence[Panel]
    facts: Mapping[str, Any]

    def predict(self, objects: Objects, job: Job) -> Output:
        pixels = prepared(objects, self.preparation, job)
        job.begin("Running the network", len(objects))
        parts = []
        starts = range(_PREDICTED_AT_ONCE, len(objects), _PREDICTED_AT_ONCE)
        for part in job.spread(
            partial(self._mean_opinions, pixels, job.silent()),
            np.split(np.arange(len(objects)), starts),
        ):
            parts.append(part)
            job.advance(len(part[WHOLE]))
        means = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for probabilities in means.values():
            probabilities[list(pixels.problems)] = np.nan
        return Output(means.pop(WHOLE), radial_profiles(pixels), pixels.problems, members=means)

    def _mean_opinions(self, pixels: Pixels, job: Job, rows: Ints) -> dict[str, Floats]:
        each = [panel.opinions(pixels, rows, job) for panel in self.panels]
        return {name: np.mean([one[name] for one in each], axis=0) for name in each[0]}

    def state(self) -> ModelState:
        arrays: dict[str, Any] = {}
        for number, panel in enumerate(self.panels):
            for name, network in panel.networks.items():
                arrays |= network.arrays(f"{number}.{name}.")
        facts = {**self.facts, "preparation": asdict(self.preparation), "panels": len(self.panels)}
        return ModelState(arrays, facts=facts)


Restorer = Callable[[str, Callable[[int], "nn.Module"]], Network]
"""From a network's name in its panel, and what builds it for a number of classes."""


class ImageNetworkRecipe(ABC):
    kind = Kind.IMAGE
    default_split = "holdout-20"

    @abstractmethod
    def preparation(self, settings: Any, objects: Objects) -> "Preparation": ...

    @abstractmethod
    def workload(self, task: Task, settings: Any, shape: tuple[int, ...]) -> Workload: ...

    def facts(self, task: Task, settings: Any, job: Job) -> dict[str, Any]:
        """What a model must keep, beside its settings, to be built again."""
        return {}

    def lens(self, settings: Any, objects: Objects, side: int) -> "nn.Module":
        """What its network does to prepared pixels first, for a preview to do too."""
        from torch import nn

        return nn.Identity()

    @abstractmethod
    def train_panel(
        self, school: School, settings: Any, facts: Mapping[str, Any], fold: Fold, name: str
    ) -> Panel: ...

    @abstractmethod
    def restore_panel(
        self, restored: Restorer, settings: Any, facts: Mapping[str, Any], shape: tuple[int, ...]
    ) -> Panel: ...

    def suited(self, settings: Any, objects: Objects) -> "Preparation":
        return self.preparation(settings, objects).suited_to(objects.some_images(_IMAGES_EXAMINED))

    def train(self, task: Task, settings: Any, job: Job) -> Trained:
        facts, preparation = self.facts(task, settings, job), self.suited(settings, task.labelled)
        pixels = prepared(task.labelled, preparation, job)
        school = School(task, settings, pixels, pixels.problems, job)
        job.begin("Training", sum(n for _, n in self.workload(task, settings, preparation.shape)))
        panels = []
        tested: dict[str, list[Floats]] = {}
        for name, fold in school.folds():
            panels.append(
                self.train_panel(
                    school, settings, {**facts, "shape": preparation.shape}, fold, name
                )
            )
            for member, values in panels[-1].opinions(pixels, fold.test, job.silent()).items():
                tested.setdefault(member, []).append(school.masked(values, fold.test))
        course = school.course(list(panels[0].networks.values()), *facts.get("notes", ()))
        model = ImageModel(preparation, panels, facts)
        return Trained(
            model, tested.pop(WHOLE), {}, tested, course._replace(ends=facts.get("ends", ()))
        )

    def restore(self, state: ModelState, settings: Any, seed: int) -> Model:
        from astroclf_core.imaging.preparation import Preparation

        preparation = Preparation.from_json(state.facts["preparation"])

        def panel(number: int) -> Panel:
            def restored(name: str, build: Callable[[int], "nn.Module"]) -> Network:
                return Network.restored(build, state.arrays, f"{number}.{name}.")

            return self.restore_panel(restored, settings, state.facts, preparation.shape)

        return ImageModel(preparation, list(map(panel, range(state.facts["panels"]))), state.facts)

    def estimate(self, task: Task, settings: NetworkSettings, job: Job) -> float:
        """Seconds of training, from timing a few steps on this computer."""
        from astroclf_core.networks import devices, training

        hardware, seconds = devices.pick_hardware(job.device), 0.0
        shape = self.suited(settings, task.labelled).shape
        size = min(settings.batch_size, _TRIAL_BATCH if hardware.device.type == "cpu" else 64)
        rows = np.arange(size)
        lesson = training.Lesson(np.zeros((size, *shape), np.float32), rows % 2, rows)
        schedule = settings.schedule(size)._replace(epochs=4, batch_size=size, balance="none")
        for build, images in self.workload(task, settings, shape):
            job.check()
            ends: list[float] = []
            clock = Job(on_epoch=lambda _, ends=ends: ends.append(time.perf_counter()))  # type: ignore[misc]
            training.fit(build(), lesson, schedule, hardware, 0, clock)
            seconds += images / size * float(np.diff(ends).min())
        return seconds


def prepared(objects: Objects, preparation: "Preparation", job: Job) -> Pixels:
    step = Step("Preparing images", f"pixels 1 {preparation}", preparation)
    return objects.pixels(step, preparation.shape, job)


def images_shown(task: Task, settings: NetworkSettings) -> int:
    return sum(settings.schedule(len(fold.train)).epochs * len(fold.train) for fold in task.folds)


def encoder_folder(objects: Objects, name: str, job: Job) -> Path:
    """Choosing an encoder asks for its weights, which are fetched once."""
    return objects.weights_at_hand(name) or fetch_encoder(name, job)


def blueprint_of(objects: Objects, name: str) -> "Blueprint":
    """It fetches nothing for one of timm's own names."""
    import timm

    from astroclf_core.networks.encoders import Blueprint

    if not objects.weights_at_hand(name) and timm.is_model(name.removeprefix("timm/")):
        return Blueprint(name.removeprefix("timm/").partition(".")[0])
    return Blueprint.in_folder(encoder_folder(objects, name, Job()))
