"""`finetune`: a pretrained encoder tuned on the labels, blended with `quick` and calibrated."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from astroclf_core.domain.arrays import Bools, Floats
from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.learning import Balance, OptimiserName
from astroclf_core.evaluation.calibration import combined, exponents_for
from astroclf_core.evaluation.splits import Fold
from astroclf_core.jobs import Job
from astroclf_core.recipes.image_network import (
    ImageModel,
    ImageNetworkRecipe,
    Panel,
    Restorer,
    Soloist,
    Workload,
    blueprint_of,
    encoder_folder,
    images_shown,
)
from astroclf_core.recipes.network_settings import NetworkSettings, with_default
from astroclf_core.recipes.protocol import (
    Model,
    ModelState,
    Objects,
    Output,
    Settings,
    Task,
    Trained,
)
from astroclf_core.recipes.quick import Quick, QuickSettings
from astroclf_core.recipes.school import School

if TYPE_CHECKING:
    from torch import nn

    from astroclf_core.imaging.preparation import Preparation
    from astroclf_core.networks.encoders import Blueprint
    from astroclf_core.networks.training import Schedule

_USUAL_SIDE, _ZOOBOT_SIDE = 96, 224
_IMAGES_TO_SHOW = 50_000
_EPOCH_LIMITS = (5, 50)
_POLAR = "polar."


class FinetuneSettings(NetworkSettings):
    encoder: str = Field(
        "resnet18.a1_in1k", description="A timm name, a Hugging Face repository or a folder."
    )
    crop: Literal["object", "none"] = Field("object", description="Crop each image to its object.")
    fisheye: Literal["auto", "on", "off"] = Field(
        "auto", description="Magnify the middle, in fewer pixels. auto: for a ResNet, if side is 0."
    )
    views: int = Field(4, ge=1, le=64, description="Rotated views that a prediction averages.")
    polar_share: float = Field(
        0.35, ge=0, le=0.9, description="The weight that quick's classifier starts with."
    )
    side: int = Field(
        0, ge=0, le=1024, description="The side of the input. 0 gives 96, or 224 for Zoobot."
    )
    epochs: int = Field(
        0, ge=0, le=10_000, description="0 gives 5 to 50, so as to show about 50,000 images."
    )
    batch_size: int = with_default("batch_size", 32)
    learning_rate: float = with_default("learning_rate", 2e-3)
    scale: float = with_default("scale", 0.05)
    shift: float = with_default("shift", 0.03)
    optimiser: OptimiserName = with_default("optimiser", "adamw")
    balance: Balance = with_default("balance", "square-root")
    anneal: bool = with_default("anneal", True)

    def schedule(self, objects: int) -> "Schedule":
        epochs = self.epochs or int(np.clip(_IMAGES_TO_SHOW / max(objects, 1), *_EPOCH_LIMITS))
        return super().schedule(objects)._replace(epochs=epochs)


class Finetune(ImageNetworkRecipe):
    name = "finetune"
    summary = "The best for images: a pretrained network tuned on your labels. Takes minutes."
    settings: type[Settings] = FinetuneSettings

    def preparation(self, settings: FinetuneSettings, objects: Objects) -> "Preparation":
        from astroclf_core.imaging.preparation import Preparation

        if 0 < settings.side < 32:
            raise SettingError(f"finetune: side={settings.side}: it must be 0, or at least 32")
        usual = _ZOOBOT_SIDE if blueprint_of(objects, settings.encoder).is_zoobot else _USUAL_SIDE
        return Preparation(settings.side or usual, settings.crop)

    def workload(self, task: Task, settings: FinetuneSettings, shape: tuple[int, ...]) -> Workload:
        blueprint = _blueprint(task.labelled, settings)
        return [(partial(_network, blueprint, shape, None, 2), images_shown(task, settings))]

    def facts(self, task: Task, settings: FinetuneSettings, job: Job) -> dict[str, Any]:
        encoder_folder(task.labelled, settings.encoder, job)
        return {"blueprint": _blueprint(task.labelled, settings)}

    def lens(self, settings: FinetuneSettings, objects: Objects, side: int) -> "nn.Module":
        from astroclf_core.networks.fisheye import Fisheye

        has_fisheye = _blueprint(objects, settings).has_fisheye
        return Fisheye(side) if has_fisheye else super().lens(settings, objects, side)

    def train_panel(
        self,
        school: School,
        settings: FinetuneSettings,
        facts: Mapping[str, Any],
        fold: Fold,
        name: str,
    ) -> Panel:
        task = school.task
        folder = task.labelled.weights_at_hand(settings.encoder)
        build = partial(_network, facts["blueprint"], facts["shape"], folder, len(task.classes))
        network = school.train(build, settings.schedule(len(fold.train)), fold, name + "network")
        return Soloist(network, _views(settings))

    def restore_panel(
        self,
        restored: Restorer,
        settings: FinetuneSettings,
        facts: Mapping[str, Any],
        shape: tuple[int, ...],
    ) -> Panel:
        build = partial(_network, facts["blueprint"], shape, None)
        return Soloist(restored("network", build), _views(settings))

    def train(self, task: Task, settings: FinetuneSettings, job: Job) -> Trained:
        trained = super().train(task, settings, job)
        polar = Quick().train(task, QuickSettings(), job)
        opinions = _opinions(np.concatenate(trained.tested), np.concatenate(polar.tested))
        rows = np.concatenate([fold.test for fold in task.folds])
        is_known = ~np.isnan(opinions[0, :, 0])
        usual = (1 - settings.polar_share, settings.polar_share)

        def fitted(among: Bools) -> Floats:
            return exponents_for(
                opinions[:, among & is_known], task.targets[rows][among & is_known], usual
            )

        # Each half is calibrated on the other, so that no score rests on an object's own label.
        is_odd = task.groups[rows] % 2 == 1
        on_even, on_odd = (combined(opinions, fitted(half)) for half in (~is_odd, is_odd))
        ends = np.cumsum([len(fold.test) for fold in task.folds])
        tested = np.split(np.where(is_odd[:, None], on_even, on_odd), ends[:-1])
        assert isinstance(trained.model, ImageModel)
        return trained._replace(
            model=FinetunedModel(trained.model, polar.model, fitted(is_known)),
            tested=tested,
            tested_by_member={"network": trained.tested, "polar features": polar.tested},
        )

    def restore(self, state: ModelState, settings: FinetuneSettings, seed: int) -> Model:
        arrays = {
            k.removeprefix(_POLAR): v for k, v in state.arrays.items() if k.startswith(_POLAR)
        }
        polar = Quick().restore(ModelState(arrays, state.estimators), QuickSettings(), seed)
        networks = super().restore(state, settings, seed)
        assert isinstance(networks, ImageModel)
        return FinetunedModel(networks, polar, state.arrays["exponents"])


@dataclass(frozen=True, eq=False)
class FinetunedModel:
    networks: ImageModel
    polar: Model
    exponents: Floats

    def predict(self, objects: Objects, job: Job) -> Output:
        seen, polar = self.networks.predict(objects, job), self.polar.predict(objects, job)
        blended = combined(_opinions(seen.probabilities, polar.probabilities), self.exponents)
        members = {"network": seen.probabilities, "polar features": polar.probabilities}
        return Output(blended, polar.embedding, seen.problems, members=members)

    def state(self) -> ModelState:
        own, polar = self.networks.state(), self.polar.state()
        arrays = {**own.arrays, **{_POLAR + name: each for name, each in polar.arrays.items()}}
        return ModelState({**arrays, "exponents": self.exponents}, polar.estimators, own.facts)


def _blueprint(objects: Objects, settings: FinetuneSettings) -> "Blueprint":
    plain = blueprint_of(objects, settings.encoder)
    # Other encoders may need a certain side, and Zoobot's know galaxies as they are.
    suits = plain.architecture.startswith("resnet") and not plain.is_zoobot and not settings.side
    return plain._replace(has_fisheye={"auto": suits, "on": True, "off": False}[settings.fisheye])


def _network(
    blueprint: Any, shape: tuple[int, ...], folder: Path | None, classes: int
) -> "nn.Module":
    from astroclf_core.networks.encoders import Blueprint, Head, encoder_network

    return encoder_network(
        Blueprint(*blueprint), shape, classes, Head(has_mirror_head=True), folder
    )


def _views(settings: FinetuneSettings) -> list[Any]:
    from astroclf_core.networks.inference import spread_views

    return spread_views(settings.views, settings.rotation, settings.flips)


def _opinions(network: Floats, polar: Floats) -> Floats:
    return np.stack([network, np.where(np.isnan(polar), network, polar)])
