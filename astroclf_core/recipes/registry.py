"""Every recipe. The first of each kind is that kind's default."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job
from astroclf_core.recipes.curve_cnn import CurveCnn
from astroclf_core.recipes.dual_model import DualModel
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.finetune import Finetune
from astroclf_core.recipes.gmc_net import GmcNet
from astroclf_core.recipes.gp_ensemble import GpEnsemble
from astroclf_core.recipes.protocol import Objects, Recipe, Settings
from astroclf_core.recipes.quick import Quick
from astroclf_core.recipes.splus_stack import SplusStack
from astroclf_core.recipes.wavelet_forest import WaveletForest

_ALL: tuple[Recipe, ...] = (
    Quick(),
    Finetune(),
    GmcNet(),
    SplusStack(),
    DualModel(),
    GpEnsemble(),
    WaveletForest(),
    CurveCnn(),
)
RECIPES = {recipe.name: recipe for recipe in _ALL}


def recipes_for(kind: Kind) -> list[Recipe]:
    return [recipe for recipe in _ALL if recipe.kind is kind]


def find_recipe(name: str | None, kind: Kind) -> Recipe:
    suitable = recipes_for(kind)
    for recipe in suitable:
        if name in (None, recipe.name):
            return recipe
    names = ", ".join(recipe.name for recipe in suitable)
    raise SettingError(f"'{name}' is not a recipe for {kind.plural}; choose from {names}")


def checked_settings(recipe: Recipe, values: Mapping[str, Any]) -> Settings:
    known = recipe.settings.model_fields
    for name in values:
        if name not in known:
            raise SettingError(f"{recipe.name} has no setting '{name}'; it has {', '.join(known)}")
    try:
        return recipe.settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        setting = f"{problem['loc'][0]}={problem['input']}: " if problem["loc"] else ""
        raise SettingError(f"{recipe.name}: {setting}{problem['msg']}") from error


def portraits(objects: Objects, kind: Kind, job: Job) -> Features:
    """The default recipe's features, by which review tells what is like what, whatever the run."""
    return (Quick() if kind is Kind.IMAGE else GpEnsemble()).portraits(objects, job)
