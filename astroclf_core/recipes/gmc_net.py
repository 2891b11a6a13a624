"""`gmc-net`: the five-block galaxy network, or one of the four that it was compared with."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from astroclf_core.evaluation.splits import Fold
from astroclf_core.recipes.image_network import (
    ImageNetworkRecipe,
    Panel,
    Restorer,
    Soloist,
    Workload,
    images_shown,
)
from astroclf_core.recipes.network_settings import NetworkSettings, with_default
from astroclf_core.recipes.protocol import Objects, Settings, Task
from astroclf_core.recipes.school import School

if TYPE_CHECKING:
    from torch import nn

    from astroclf_core.imaging.preparation import Preparation


class GmcNetSettings(NetworkSettings):
    architecture: Literal["gmc-net", "dieleman", "c2", "alexnet", "resnet-26"] = Field(
        "gmc-net", description="The network."
    )
    crop: int = Field(164, ge=8, le=10_000, description="The side of the central crop, in pixels.")
    denoise: bool = Field(True, description="Apply edge-guided non-local means.")
    side: int = Field(80, ge=40, le=512, description="The side of the network's input, in pixels.")
    learning_rate: float = with_default("learning_rate", 5e-4)
    anneal: bool = with_default("anneal", True)
    rotation: float = with_default("rotation", 30.0)
    scale: float = with_default("scale", 0.3)
    shift: float = with_default("shift", 0.125)


class GmcNet(ImageNetworkRecipe):
    name = "gmc-net"
    summary = "As published: crop, denoise, and a five-block network trained from scratch."
    settings: type[Settings] = GmcNetSettings
    default_split = "holdout-25"

    def preparation(self, settings: GmcNetSettings, objects: Objects) -> "Preparation":
        from astroclf_core.imaging.preparation import Preparation

        return Preparation(settings.side, "centre", settings.crop, settings.denoise)

    def workload(self, task: Task, settings: GmcNetSettings, shape: tuple[int, ...]) -> Workload:
        return [(partial(_builder(settings, shape), 2), images_shown(task, settings))]

    def train_panel(
        self,
        school: School,
        settings: GmcNetSettings,
        facts: Mapping[str, Any],
        fold: Fold,
        name: str,
    ) -> Panel:
        build = partial(_builder(settings, facts["shape"]), len(school.task.classes))
        schedule = settings.schedule(len(fold.train))
        return Soloist(school.train(build, schedule, fold, name + settings.architecture))

    def restore_panel(
        self,
        restored: Restorer,
        settings: GmcNetSettings,
        facts: Mapping[str, Any],
        shape: tuple[int, ...],
    ) -> Panel:
        return Soloist(restored("network", _builder(settings, shape)))


def _builder(settings: GmcNetSettings, shape: tuple[int, ...]) -> "Callable[[int], nn.Module]":
    from astroclf_core.networks.galaxy_nets import ARCHITECTURES

    return partial(ARCHITECTURES[settings.architecture], shape[0], shape[1])
