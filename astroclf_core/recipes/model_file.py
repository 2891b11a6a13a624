"""A trained model as one file: a zip of JSON, safetensors and skops. Never pickle."""

import json
import zipfile
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import safetensors.numpy

from astroclf_core.domain.errors import AstroclfError, FileError, cause_of
from astroclf_core.domain.objects import Kind
from astroclf_core.domain.runs import RunPlan
from astroclf_core.formats.atomic import replacing
from astroclf_core.recipes.estimator_file import dump_estimators, load_estimators
from astroclf_core.recipes.protocol import Model, ModelState
from astroclf_core.recipes.registry import checked_settings, find_recipe
from astroclf_core.review.novelty import Novelty

FORMAT = 2

_LARGEST_EXPANSION = 50


@dataclass(frozen=True, eq=False)
class SavedModel:
    kind: Kind
    plan: RunPlan
    class_counts: dict[str, int]
    """Training objects by class, in the order of the model's probabilities."""
    trained_on: frozenset[str]
    """Content hashes, so that a training object is known in any project."""
    versions: dict[str, str]
    model: Model
    novelty: Novelty


def save_model(path: Path, saved: SavedModel) -> None:
    state = saved.model.state()
    manifest = {
        "format": FORMAT,
        "kind": saved.kind,
        "plan": asdict(saved.plan),
        "class_counts": saved.class_counts,
        "trained_on": sorted(saved.trained_on),
        "versions": saved.versions,
        "facts": state.facts,
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
        for name, arrays in (("model", state.arrays), ("novelty", vars(saved.novelty))):
            packed = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
            archive.writestr(f"{name}.safetensors", safetensors.numpy.save(packed))
        if state.estimators:
            archive.writestr("estimators.skops", dump_estimators(state.estimators))


def copy_model(source: Path, target: Path, class_counts: dict[str, int]) -> None:
    """Under the classes' present names."""
    try:
        with (
            zipfile.ZipFile(source) as old,
            replacing(target) as draft,
            zipfile.ZipFile(draft, "w") as new,
        ):
            manifest = json.loads(old.read("manifest.json")) | {"class_counts": class_counts}
            for name in old.namelist():
                new.writestr(
                    name,
                    json.dumps(manifest, indent=1) if name == "manifest.json" else old.read(name),
                )
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise FileError(source, cause_of(error)) from error


def load_model(path: Path) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(path, archive)
    except (AstroclfError, OSError) as error:
        raise FileError(path, cause_of(error)) from error
    except Exception as error:  # a damaged file can fail anywhere in three libraries
        raise FileError(path, f"not a usable model file: {cause_of(error)}") from error


def _read(path: Path, archive: zipfile.ZipFile) -> SavedModel:
    if (
        sum(each.file_size for each in archive.infolist())
        > _LARGEST_EXPANSION * path.stat().st_size
    ):
        raise FileError(path, "not a usable model file: it unpacks to far more than any model does")
    manifest = json.loads(archive.read("manifest.json"))
    if manifest["format"] > FORMAT:
        raise FileError(path, "made by a newer astroclf; upgrade to use it")
    kind, plan = Kind(manifest["kind"]), RunPlan(**manifest["plan"])
    recipe = find_recipe(plan.recipe, kind)
    estimators = None
    # scikit-learn promises nothing across versions, so there the recipe refits from the arrays.
    is_same_version = manifest["versions"].get("scikit-learn") == version("scikit-learn")
    if is_same_version and "estimators.skops" in archive.namelist():
        estimators = load_estimators(archive.read("estimators.skops"))
    arrays = safetensors.numpy.load(archive.read("model.safetensors"))
    state = ModelState(arrays, estimators, manifest["facts"])
    return SavedModel(
        kind,
        plan,
        manifest["class_counts"],
        frozenset(manifest["trained_on"]),
        manifest["versions"],
        recipe.restore(state, checked_settings(recipe, plan.settings), plan.seed),
        Novelty(**safetensors.numpy.load(archive.read("novelty.safetensors"))),
    )
