"""What a network is fed, and what it looks at."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bytes, Floats
from astroclf_core.domain.errors import ProjectError, SettingError, UnusableObject
from astroclf_core.domain.labels import class_index
from astroclf_core.domain.objects import Kind
from astroclf_core.imaging.display import as_fed, natural_stretch, render
from astroclf_core.project import Project
from astroclf_core.recipes.finetune import FinetunedModel
from astroclf_core.recipes.image_network import ImageModel, ImageNetworkRecipe
from astroclf_core.recipes.model_file import load_model
from astroclf_core.recipes.network_settings import NetworkSettings
from astroclf_core.recipes.registry import checked_settings, find_recipe
from astroclf_core.store import queues
from astroclf_core.workflows.project_objects import ProjectObjects

_AUGMENTED_COPIES = 4


class Explanation(NamedTuple):
    class_name: str
    layer: str
    heat: Floats
    """Grad-CAM, from 0 to 1, over a square in the middle of the image."""
    side: float
    """Of that square, in the image's pixels."""
    maps: Floats
    """The layer's (channels, height, width), those that weigh most for the class first."""


class Explainer:
    """A run's network, loaded once. Of several, it is the first fold's first."""

    def __init__(self, project: Project, run: int | None = None) -> None:
        from astroclf_core.networks.explain import convolutions

        self._project, self.run = project, project.run(run)
        recipe = find_recipe(self.run.plan.recipe, project.kind or Kind.IMAGE)
        if not isinstance(recipe, ImageNetworkRecipe):
            about = f"run {self.run.id} ({recipe.name}) has no image network; train finetune"
            raise SettingError(about)
        model = load_model(project.model_path(self.run.id)).model
        networks = model.networks if isinstance(model, FinetunedModel) else model
        assert isinstance(networks, ImageModel)
        self._preparation = networks.preparation
        self._network = next(iter(networks.panels[0].networks.values()))
        self.layers = convolutions(self._network.module)
        # The fourth of GMC-net's five, as published. The very last has too few pixels.
        self.usual_layer = self.layers[(len(self.layers) - 1) * 3 // 4]

    def explain(
        self, key: int, layer: str | None = None, class_name: str | None = None
    ) -> Explanation:
        """By default for the class that the catalogue predicts, or else this network."""
        from astroclf_core.networks.explain import look_at

        layer, image = layer or self.usual_layer, self._project.image(key)
        if layer not in self.layers:
            raise SettingError(f"there is no layer '{layer}'; choose from {', '.join(self.layers)}")
        pixels, prediction = self._preparation(image), self._project.records([key])[0].prediction
        if class_name is None and prediction and prediction.run == self.run.id:
            class_name = prediction.predicted
        index = class_index(class_name, self.run.classes) if class_name else None
        look = look_at(self._network.module, pixels, layer, index)
        side = self._preparation.window(image).side
        return Explanation(self.run.classes[look.class_index], layer, look.heat, side, look.maps)


def preview_inputs(
    project: Project, recipe: str, settings: Mapping[str, Any] | None = None, count: int = 3
) -> list[list[Bytes]]:
    """For a few objects, as RGB: the image, its prepared pixels, and copies as they train."""
    import torch

    chosen = find_recipe(recipe, project.kind or Kind.IMAGE)
    checked = checked_settings(chosen, settings or {})
    if not isinstance(chosen, ImageNetworkRecipe) or not isinstance(checked, NetworkSettings):
        raise SettingError(f"{recipe} has no image network")
    objects = ProjectObjects(
        project, queues.labelled_keys(project.database, "") or project.select()
    )
    preparation, augmentation = chosen.suited(checked, objects), checked.schedule(1).augmentation
    rng, rows, cause = np.random.default_rng(0), [], ""
    assert augmentation
    lens = chosen.lens(checked, objects, preparation.side)
    for image in objects.some_images(count):
        try:
            fed = preparation(image)
        except UnusableObject as problem:
            cause = str(problem)
            continue
        copies = augmentation.apply(torch.tensor(fed).repeat(_AUGMENTED_COPIES, 1, 1, 1), rng)[0]
        shown = (as_fed(each, preparation.bands) for each in (fed, *lens(copies).numpy()))
        rows.append([render(image, natural_stretch(image)), *shown])
    if not rows:
        raise ProjectError(project.folder, cause)
    return rows
