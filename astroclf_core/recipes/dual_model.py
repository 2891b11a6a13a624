"""`dual-model`: a large network for one end class, a small one for the other (Chen et al.)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.labels import class_index
from astroclf_core.domain.learning import Balance, OptimiserName
from astroclf_core.domain.runs import WHOLE
from astroclf_core.evaluation.fusion import corrected, fused
from astroclf_core.evaluation.splits import Fold
from astroclf_core.jobs import Job
from astroclf_core.recipes.image_network import ImageNetworkRecipe, Panel, Restorer, Workload
from astroclf_core.recipes.network_settings import NetworkSettings, with_default
from astroclf_core.recipes.pixels import Pixels
from astroclf_core.recipes.protocol import Objects, Settings, Task
from astroclf_core.recipes.school import Network, School
from astroclf_core.store.encoders import ALEXNET, weights_file

if TYPE_CHECKING:
    from torch import nn

    from astroclf_core.imaging.preparation import Preparation
    from astroclf_core.networks.training import Schedule

_LARGE, _SMALL = "paraResNet", "miniAlexNet"


class DualModelSettings(NetworkSettings):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "laptop": {
            "side": 64,
            "epochs": 8,
            "branch_epochs": 6,
            "batch_size": 32,
            "learning_rate": 1e-3,
            "anneal": True,
            "patience": 0,
            "rotation": 180.0,
            "small_side": 96,
            "small_epochs": 25,
            "small_learning_rate": 3e-4,
            "small_optimiser": "adam",
        }
    }

    preset: Literal["published", "laptop"] = Field(
        "published", description="laptop lowers the defaults, to end in minutes on a CPU."
    )
    low_class: str = Field("", description="The end that paraResNet decides. Empty for the first.")
    high_class: str = Field("", description="The end that miniAlexNet decides. Empty for the last.")
    branch_epochs: int = Field(
        50, ge=0, le=10_000, description="Epochs of each branch alone. 0 trains in one stage."
    )
    resnet_d: bool = Field(True, description="Downsample by average pooling, as ResNet-D does.")
    small_side: int = Field(432, ge=64, le=1024, description="The side of miniAlexNet's input.")
    small_epochs: int = Field(50, ge=1, le=10_000, description="miniAlexNet's epochs.")
    small_learning_rate: float = Field(8e-4, gt=0, le=1, description="Its step size.")
    small_optimiser: OptimiserName = Field("sgd", description="Its optimiser.")
    small_rotation: float = Field(90, ge=0, le=180, description="The most that its copies turn.")
    pretrained: bool = Field(True, description="Start it from ImageNet, if those weights are here.")
    temperature: float = Field(20, gt=0, le=1000, description="Divides its logits. 1 for none.")
    thinning: int = Field(
        4, ge=1, le=100, description="It sees one in this many frames of the high class. 1 for all."
    )
    correction: float = Field(
        0.5, ge=0, le=100, description="The lead in logits that the high class needs. 0 for none."
    )
    side: int = with_default("side", 224)
    epochs: int = with_default("epochs", 50)
    learning_rate: float = with_default("learning_rate", 2e-6)
    balance: Balance = with_default("balance", "weights")
    patience: int = with_default("patience", 10)
    rotation: float = with_default("rotation", 0.0)
    scale: float = with_default("scale", 0.0)
    shift: float = with_default("shift", 0.0)

    def small_schedule(self) -> "Schedule":
        large = self.schedule(0)
        assert large.augmentation
        return large._replace(
            epochs=self.small_epochs,
            learning_rate=self.small_learning_rate,
            optimiser=self.small_optimiser,
            augmentation=large.augmentation._replace(degrees=self.small_rotation),
        )


@dataclass(frozen=True, eq=False)
class _Duo:
    networks: Mapping[str, Network]
    settings: DualModelSettings
    low: int
    high: int

    def opinions(self, pixels: Pixels, rows: Ints, job: Job) -> dict[str, Floats]:
        from scipy.special import softmax

        ends, settings = (self.low, self.high), self.settings
        large = self.networks[_LARGE].probabilities(pixels, rows, job)
        logits = self.networks[_SMALL].logits(pixels, rows, job)
        small = softmax(
            corrected(logits, *ends, settings.correction / settings.temperature), axis=1
        )
        middle = np.setdiff1d(np.flatnonzero(self.networks[_LARGE].is_seen), ends)
        return {WHOLE: fused(large, small, *ends, middle), _LARGE: large, _SMALL: small}


class DualModel(ImageNetworkRecipe):
    name = "dual-model"
    summary = (
        "As published for sunspots: two networks, each trusted on one end of three ordered "
        "classes. On a CPU, choose the laptop preset."
    )
    settings: type[Settings] = DualModelSettings

    def preparation(self, settings: DualModelSettings, objects: Objects) -> "Preparation":
        from astroclf_core.imaging.preparation import Preparation

        return Preparation(max(settings.side, settings.small_side), "object")

    def workload(self, task: Task, settings: DualModelSettings, shape: tuple[int, ...]) -> Workload:
        objects, high = sum(len(fold.train) for fold in task.folds), _ends(task, settings)[1]
        thinned = sum(
            len(_thinned(task, fold.train, high, settings.thinning)) for fold in task.folds
        )
        return [
            (partial(_branch, settings, 0, 2), 2 * settings.branch_epochs * objects),
            (partial(_large, settings, None, 2), settings.epochs * objects),
            (partial(_small, settings, None, 2), settings.small_epochs * thinned),
        ]

    def facts(self, task: Task, settings: DualModelSettings, job: Job) -> dict[str, Any]:
        low, high = _ends(task, settings)
        notes = []
        if settings.pretrained and not task.labelled.weights_at_hand(ALEXNET):
            notes = [
                "miniAlexNet started from scratch: ImageNet's weights are not on this computer "
                "(`astroclf weights fetch alexnet`)."
            ]
        return {
            "low": low,
            "high": high,
            "ends": [task.classes[low], task.classes[high]],
            "notes": notes,
        }

    def train_panel(
        self,
        school: School,
        settings: DualModelSettings,
        facts: Mapping[str, Any],
        fold: Fold,
        name: str,
    ) -> Panel:
        task, schedule = school.task, settings.schedule(len(fold.train))
        classes, alone = len(task.classes), schedule._replace(epochs=settings.branch_epochs)
        branches = [
            school.train(
                partial(_branch, settings, n, classes), alone, fold, f"{name}branch {n + 1}"
            ).module
            for n in (0, 1)
        ]
        large = school.train(
            partial(_large, settings, branches, classes), schedule, fold, name + _LARGE
        )
        folder = task.labelled.weights_at_hand(ALEXNET) if settings.pretrained else None
        build = partial(_small, settings, folder and weights_file(folder), classes)
        fewer = fold._replace(train=_thinned(task, fold.train, facts["high"], settings.thinning))
        small = school.train(build, settings.small_schedule(), fewer, name + _SMALL)
        return _Duo({_LARGE: large, _SMALL: small}, settings, facts["low"], facts["high"])

    def restore_panel(
        self,
        restored: Restorer,
        settings: DualModelSettings,
        facts: Mapping[str, Any],
        shape: tuple[int, ...],
    ) -> Panel:
        networks = {
            _LARGE: restored(_LARGE, partial(_large, settings, None)),
            _SMALL: restored(_SMALL, partial(_small, settings, None)),
        }
        return _Duo(networks, settings, facts["low"], facts["high"])


def _ends(task: Task, settings: DualModelSettings) -> tuple[int, int]:
    low = class_index(settings.low_class or task.classes[0], task.classes)
    high = class_index(settings.high_class or task.classes[-1], task.classes)
    if low == high:
        raise SettingError(f"'{task.classes[low]}' is both ends; set low_class and high_class")
    return low, high


def _thinned(task: Task, rows: Ints, high: int, step: int) -> Ints:
    """Frames close in time are nearly copies. Each group keeps its first, and one in `step`."""
    if task.times is None:
        return rows
    frames = rows[task.targets[rows] == high]
    frames = frames[np.lexsort((task.times[frames], task.groups[frames]))]
    groups = task.groups[frames]
    place_in_group = np.arange(len(frames)) - np.searchsorted(groups, groups)
    return np.setdiff1d(rows, frames[place_in_group % step > 0])


def _branch(settings: DualModelSettings, channel: int, classes: int) -> Any:
    from astroclf_core.networks.sunspot_nets import Branch

    return Branch(channel, settings.side, settings.resnet_d, classes)


def _large(settings: DualModelSettings, branches: list[Any] | None, classes: int) -> "nn.Module":
    from astroclf_core.networks.sunspot_nets import ParaResNet

    first, second = branches or (_branch(settings, channel, classes) for channel in (0, 1))
    return ParaResNet(first, second, classes)


def _small(settings: DualModelSettings, weights: Any, classes: int) -> "nn.Module":
    from astroclf_core.networks.sunspot_nets import MiniAlexNet

    return MiniAlexNet(settings.small_side, settings.temperature, weights, classes)
