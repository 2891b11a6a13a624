"""`splus-stack`: pretrained members, and a small network that reads their predictions."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.learning import Balance, OptimiserName
from astroclf_core.domain.runs import WHOLE
from astroclf_core.evaluation.splits import Fold
from astroclf_core.jobs import Job
from astroclf_core.recipes.image_network import (
    ImageNetworkRecipe,
    Panel,
    Restorer,
    Workload,
    blueprint_of,
    encoder_folder,
    images_shown,
)
from astroclf_core.recipes.network_settings import NetworkSettings, with_default
from astroclf_core.recipes.out_of_fold import Repeats, out_of_fold
from astroclf_core.recipes.pixels import Pixels
from astroclf_core.recipes.protocol import Objects, Settings, Task
from astroclf_core.recipes.school import Assignment, Network, School

if TYPE_CHECKING:
    from torch import nn

    from astroclf_core.imaging.preparation import Preparation

_META = "meta-model"


class SplusStackSettings(NetworkSettings):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "laptop": {
            "members": "efficientnet_b0.ra_in1k,densenet121.ra_in1k,resnet18.a1_in1k",
            "side": 64,
            "epochs": 4,
            "batch_size": 32,
            "learning_rate": 1e-3,
            "optimiser": "adam",
            "anneal": True,
            "patience": 0,
            "folds": 3,
            "repeats": 1,
            "most_images": 12_000,
        }
    }

    preset: Literal["published", "laptop"] = Field(
        "published", description="laptop lowers the defaults, to end in minutes on a CPU."
    )
    members: str = Field(
        "inception_resnet_v2.tf_in1k,efficientnet_b0.ra_in1k,densenet121.ra_in1k,densenet169.tv_in1k",
        description="Encoders with commas. NAME:2x256 gives one its own head of 2 layers of 256.",
    )
    head_layers: int = Field(1, ge=0, le=3, description="Dense layers on each encoder.")
    head_units: int = Field(512, ge=8, le=4096, description="Units in each of those layers.")
    dropout: float = Field(0.4, ge=0, le=0.95, description="After each of those layers.")
    folds: int = Field(5, ge=2, le=20, description="Folds that give the meta-model its inputs.")
    repeats: int = Field(12, ge=1, le=50, description="Repeats of those folds; the median counts.")
    most_images: int = Field(
        0, ge=0, description="Fewer epochs where a member would see more images. 0 for no limit."
    )
    meta_units: int = Field(128, ge=2, le=4096, description="Units in the meta-model's two layers.")
    meta_learning_rate: float = Field(1e-5, gt=0, le=1, description="The meta-model's step size.")
    meta_steps: int = Field(8000, ge=1, le=10**6, description="Its batches of 32 objects.")
    side: int = with_default("side", 128)
    epochs: int = with_default("epochs", 30)
    batch_size: int = with_default("batch_size", 192)
    learning_rate: float = with_default("learning_rate", 5e-5)
    optimiser: OptimiserName = with_default("optimiser", "nadam")
    balance: Balance = with_default("balance", "weights")
    patience: int = with_default("patience", 5)

    @field_validator("members")
    @classmethod
    def _each_once(cls, members: str) -> str:
        names = [name.strip() for name in members.split(",") if name.strip()]
        if not names or len(set(names)) < len(names):
            raise ValueError("list each member once, with commas")
        return ",".join(names)

    def heads(self) -> dict[str, tuple[str, int, int]]:
        """For each member: its encoder, and its head's layers and units."""
        heads = {}
        for member in self.members.split(","):
            own = re.fullmatch(r"(.+):([0-3])x([1-9]\d{0,3})", member)
            usual = member, self.head_layers, self.head_units
            heads[member] = (own[1], int(own[2]), int(own[3])) if own else usual
        return heads

    def schedule(self, objects: int) -> Any:
        epochs = (
            min(self.epochs, max(self.most_images // max(objects, 1), 1))
            if self.most_images
            else self.epochs
        )
        return super().schedule(objects)._replace(epochs=epochs)


@dataclass(frozen=True, eq=False)
class _Stack:
    networks: Mapping[str, Network]
    """The members, then the meta-model."""

    def opinions(self, pixels: Pixels, rows: Ints, job: Job) -> dict[str, Floats]:
        members = {
            n: e.probabilities(pixels, rows, job) for n, e in self.networks.items() if n != _META
        }
        votes = np.hstack(list(members.values()))
        return {
            WHOLE: self.networks[_META].probabilities(votes, np.arange(len(rows)), job),
            **members,
        }


class SplusStack(ImageNetworkRecipe):
    name = "splus-stack"
    summary = "As published: a stack of pretrained networks. On a CPU, choose the laptop preset."
    settings: type[Settings] = SplusStackSettings
    default_split = "holdout-10"

    def preparation(self, settings: SplusStackSettings, objects: Objects) -> "Preparation":
        from astroclf_core.imaging.preparation import Preparation

        return Preparation(settings.side, "object")

    def workload(
        self, task: Task, settings: SplusStackSettings, shape: tuple[int, ...]
    ) -> Workload:
        shown = images_shown(task, settings) * (1 + settings.repeats * (settings.folds - 1))
        return [
            (
                partial(
                    _member, settings, member, blueprint_of(task.labelled, encoder), shape, None, 2
                ),
                shown,
            )
            for member, (encoder, _, _) in settings.heads().items()
        ]

    def facts(self, task: Task, settings: SplusStackSettings, job: Job) -> dict[str, Any]:
        encoders = {member: head[0] for member, head in settings.heads().items()}
        for encoder in encoders.values():
            encoder_folder(task.labelled, encoder, job)
        return {"blueprints": {m: blueprint_of(task.labelled, e) for m, e in encoders.items()}}

    def train_panel(
        self,
        school: School,
        settings: SplusStackSettings,
        facts: Mapping[str, Any],
        fold: Fold,
        name: str,
    ) -> Panel:
        task, schedule = school.task, settings.schedule(len(fold.train))
        networks, votes, repeats = {}, [], Repeats(settings.repeats, settings.folds)
        for member, (encoder, _, _) in settings.heads().items():
            folder = task.labelled.weights_at_hand(encoder)
            blueprint = facts["blueprints"][member]
            build = partial(
                _member, settings, member, blueprint, facts["shape"], folder, len(task.classes)
            )
            votes.append(out_of_fold(school, repeats, build, schedule, fold, name + member))
            networks[member] = school.train(build, schedule, fold, name + member)
        networks[_META] = _train_meta(school, settings, np.hstack(votes), fold, name + _META)
        return _Stack(networks)

    def restore_panel(
        self,
        restored: Restorer,
        settings: SplusStackSettings,
        facts: Mapping[str, Any],
        shape: tuple[int, ...],
    ) -> Panel:
        from astroclf_core.networks.encoders import MetaNetwork

        blueprints = facts["blueprints"].items()
        members = {
            m: restored(m, partial(_member, settings, m, b, shape, None)) for m, b in blueprints
        }
        meta = restored(_META, partial(MetaNetwork, len(members), settings.meta_units))
        return _Stack({**members, _META: meta})


def _member(
    settings: SplusStackSettings,
    member: str,
    blueprint: Any,
    shape: tuple[int, ...],
    folder: Path | None,
    classes: int,
) -> "nn.Module":
    from astroclf_core.networks.encoders import Blueprint, Head, encoder_network

    head = Head(*settings.heads()[member][1:], settings.dropout)
    return encoder_network(Blueprint(*blueprint), shape, classes, head, folder)


def _train_meta(
    school: School, settings: SplusStackSettings, votes: Floats, fold: Fold, name: str
) -> Network:
    from astroclf_core.networks.encoders import MetaNetwork
    from astroclf_core.networks.training import Lesson, Schedule

    task, rows = school.task, np.intersect1d(fold.train, school.usable)
    epochs = min(math.ceil(settings.meta_steps / max(len(rows) / 32, 1)), 2000)
    build = partial(
        MetaNetwork, len(settings.heads()), settings.meta_units, len(task.classes), votes[rows]
    )
    schedule = Schedule(epochs, 32, settings.meta_learning_rate)
    assignment = Assignment(
        build, Lesson(votes, task.targets, rows, name=name), schedule, len(task.classes), task.seed
    )
    network, history = assignment.carry_out(school.job.silent(), None)
    school.history += history[:: len(history) // 100 + 1]
    return network
