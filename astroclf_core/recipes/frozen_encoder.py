"""What a pretrained encoder makes of each image, with no training."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.formats.readers import file_hash
from astroclf_core.jobs import Job
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.image_network import encoder_folder
from astroclf_core.recipes.protocol import Objects
from astroclf_core.recipes.steps import Step
from astroclf_core.store.encoders import weights_file

if TYPE_CHECKING:
    from astroclf_core.networks.encoders import Encoder

_USUAL_SIDE, _ZOOBOT_SIDE = 112, 224
_VIEWS = [None, (90, True), (180, False), (270, True)]


def frozen_embedding(objects: Objects, name: str, job: Job) -> Features:
    """Averaged over four views. When all of it is cached, torch is not even imported."""
    folder = encoder_folder(objects, name, job)
    load = cache(partial(_load, folder))

    def compute(some: Objects) -> Sequence[Floats | str]:
        from astroclf_core.imaging.preparation import in_colour
        from astroclf_core.networks import devices, inference

        encoder, side = load()
        step = Step("Preparing images", f"colour 1 {side}", partial(in_colour, side))
        pixels, rows = some.pixels(step, (3, side, side), job), np.arange(len(some))
        job.begin("Running the encoder", len(some))
        values = inference.outputs(
            encoder, pixels, rows, devices.pick_hardware(job.device), job, _VIEWS
        )
        return [pixels.problems.get(row, each) for row, each in enumerate(values)]

    measured = objects.remembered(f"embedding 1 {file_hash(weights_file(folder))}", compute)
    width = next((len(each) for each in measured if not isinstance(each, str)), 0)
    return Features.stack(measured, width or load()[0].width)


def _load(folder: Path) -> "tuple[Encoder, int]":
    from astroclf_core.networks.encoders import Blueprint, Encoder

    blueprint = Blueprint.in_folder(folder)
    side = _ZOOBOT_SIDE if blueprint.is_zoobot else _USUAL_SIDE
    return Encoder(blueprint, 3, side, folder), side
