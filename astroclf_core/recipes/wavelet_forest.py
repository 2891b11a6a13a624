"""`wavelet-forest`: Oliveira 2019, after Lochner et al. 2016."""

from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job
from astroclf_core.recipes.band_fits import BandFitSettings, band_fits
from astroclf_core.recipes.classifier import Member, Transform
from astroclf_core.recipes.feature_recipe import FeatureRecipe
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.one_against_rest import restore_against_rest, train_against_rest
from astroclf_core.recipes.protocol import Model, ModelState, Objects, Settings, Task, Trained


class WaveletForestSettings(BandFitSettings):
    wavelet: Literal["sym2", "sym4", "haar", "db4", "coif1"] = Field(
        "sym2", description="The wavelet."
    )
    level: int = Field(2, ge=1, le=2, description="Levels of the stationary transform.")
    components: int = Field(20, ge=1, le=400, description="Principal components to keep.")
    classifier: Literal["forest", "boosted"] = Field(
        "forest", description="A random forest, or boosted trees."
    )
    trees: int = Field(200, ge=1, le=5000, description="Trees, or rounds of boosting.")


class WaveletForest(FeatureRecipe):
    name = "wavelet-forest"
    summary = "As published: a Gaussian process for each band, wavelets, PCA and a random forest."
    kind = Kind.LIGHTCURVE
    settings: type[Settings] = WaveletForestSettings

    def features(self, objects: Objects, settings: WaveletForestSettings, job: Job) -> Features:
        return band_fits(objects, settings, job)

    def transform(self, settings: WaveletForestSettings, features: Floats) -> Transform:
        from astroclf_core.lightcurves.wavelets import wavelet_coefficients

        def transform(fits: Floats) -> Floats:
            bands = len(settings.band_names)
            by_band = np.nan_to_num(fits).reshape(len(fits), bands, fits.shape[1] // bands)
            return wavelet_coefficients(by_band, settings.wavelet, settings.level)

        return transform

    def members(
        self, settings: WaveletForestSettings, seed: int, features: Floats, targets: Ints
    ) -> list[Member]:
        from sklearn.decomposition import PCA
        from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
        from sklearn.pipeline import make_pipeline

        count = min(settings.components, *features.shape)
        trees = RandomForestClassifier(settings.trees, random_state=seed)
        if settings.classifier == "boosted":
            trees = HistGradientBoostingClassifier(
                max_iter=settings.trees,
                min_samples_leaf=min(20, 1 + len(targets) // 20),
                early_stopping=False,
                random_state=seed,
            )
        reduction = PCA(count, svd_solver="randomized", random_state=seed)
        return [Member(1.0, make_pipeline(reduction, trees))]

    def train(self, task: Task, settings: WaveletForestSettings, job: Job) -> Trained:
        plain = partial(super().train, settings=settings, job=job)
        return train_against_rest(settings.target_class, task, plain)

    def restore(self, state: ModelState, settings: WaveletForestSettings, seed: int) -> Model:
        return restore_against_rest(super().restore(state, settings, seed), state)
