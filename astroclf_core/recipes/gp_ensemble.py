"""`gp-ensemble`: one GP over time and wavelength, then trees and small networks."""

from functools import partial

from pydantic import Field

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.lightcurve import LightCurve
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job
from astroclf_core.lightcurves.bands import BandTable
from astroclf_core.recipes.classifier import Member
from astroclf_core.recipes.feature_recipe import FeatureRecipe, Features
from astroclf_core.recipes.protocol import Objects, Settings
from astroclf_core.recipes.steps import Step

FEATURE_COUNT = 141


class GpEnsembleSettings(Settings):
    trees: int = Field(100, ge=1, le=2000, description="Extra trees in the forest.")
    boosting_rounds: int = Field(120, ge=1, le=2000, description="Rounds of boosted trees.")
    networks: int = Field(2, ge=0, le=20, description="Small neural networks.")


class GpEnsemble(FeatureRecipe):
    name = "gp-ensemble"
    summary = "A Gaussian process over time and wavelength, then trees and small networks."
    kind = Kind.LIGHTCURVE
    settings: type[Settings] = GpEnsembleSettings

    def features(self, objects: Objects, settings: GpEnsembleSettings, job: Job) -> Features:
        bands = objects.bands
        step = Step("Fitting light curves", f"gp 1 {bands}", partial(_measure, bands))
        return Features.stack(objects.measure(step, job), FEATURE_COUNT)

    def members(
        self, settings: GpEnsembleSettings, seed: int, features: Floats, targets: Ints
    ) -> list[Member]:
        from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
        from sklearn.neural_network import MLPClassifier

        count = len(targets)
        forest = ExtraTreesClassifier(settings.trees, max_features=0.2, random_state=seed)
        boosted = HistGradientBoostingClassifier(
            max_iter=settings.boosting_rounds,
            max_features=0.2,
            max_leaf_nodes=8,
            max_bins=32,
            min_samples_leaf=min(20, 1 + count // 20),
            early_stopping=False,
            random_state=seed,
        )
        networks = [
            MLPClassifier(
                (128, 64), alpha=0.3, max_iter=40, batch_size=min(64, count), random_state=seed + n
            )
            for n in range(settings.networks)
        ]
        return [
            Member(0.15, forest),
            Member(0.55, boosted),
            *(Member(0.3 / len(networks), network) for network in networks),
        ]


def _measure(bands: BandTable, curve: LightCurve, extras: Floats) -> Floats:
    from astroclf_core.lightcurves.features import curve_features
    from astroclf_core.lightcurves.gp import fit_points, fitted_points

    return curve_features(fit_points(fitted_points(curve, bands)))
