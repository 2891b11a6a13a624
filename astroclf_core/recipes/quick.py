"""`quick`: polar features and kernel logistic regression. It needs no download."""

from typing import Any

import numpy as np
from pydantic import Field

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.image import Image, kind_mismatch
from astroclf_core.domain.objects import Kind
from astroclf_core.evaluation.standardising import Standardiser
from astroclf_core.jobs import Job
from astroclf_core.recipes.classifier import Member, Transform, softly_balanced
from astroclf_core.recipes.feature_recipe import FeatureRecipe
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.frozen_encoder import frozen_embedding
from astroclf_core.recipes.protocol import Objects, Settings
from astroclf_core.recipes.steps import Step

FEATURE_COUNT = 580

_EMBEDDING_SHARE = 0.4
_KINDS = 3
"""Before the features: whether the image is a stretched picture, has several bands, is solar."""


class QuickSettings(Settings):
    encoder: str = Field(
        "", description="A pretrained encoder whose embedding is added, as efficientnet_b0.ra_in1k."
    )
    flexibility: float = Field(
        30.0, gt=0, le=1e4, description="Higher follows the labels more closely; lower smooths."
    )
    landmarks: int = Field(
        800,
        ge=10,
        le=10_000,
        description="Training objects that anchor the kernel. More is slower.",
    )
    balance_classes: bool = Field(True, description="Give rare classes more weight.")


class Quick(FeatureRecipe):
    name = "quick"
    summary = "Rotation-invariant polar features and a kernel classifier. Trains in seconds."
    kind = Kind.IMAGE
    settings: type[Settings] = QuickSettings

    def features(self, objects: Objects, settings: QuickSettings, job: Job) -> Features:
        step = Step("Measuring images", "polar 3", _measure)
        polar = Features.stack(objects.measure(step, job), _KINDS + FEATURE_COUNT)
        if not settings.encoder:
            return polar
        embedded = frozen_embedding(objects, settings.encoder, job)
        values = np.hstack([polar.values, embedded.values])
        problems = embedded.problems | polar.problems
        values[list(problems)] = np.nan
        return Features(values, problems)

    def portraits(self, objects: Objects, job: Job) -> Features:
        features = self.features(objects, QuickSettings(), job)
        return features._replace(values=features.values[:, _KINDS:])

    def transform(self, settings: QuickSettings, features: Floats) -> Transform:
        standardised = Standardiser.fit(features[:, _KINDS:])
        return lambda values: standardised(values[:, _KINDS:])

    def refusals(self, trained_on: Floats, features: Floats) -> dict[int, str]:
        causes = {
            (1, 0): "it has one band, and the model trained on several",
            (2, 0): "the model trained on solar channels, and it has none",
            (2, 1): "it has solar channels, and the model trained on none",
            **{(0, value): kind_mismatch(bool(value)) for value in (0, 1)},
        }
        return {
            row: cause
            for (flag, value), cause in causes.items()
            if value not in trained_on[:, flag]
            for row in np.flatnonzero(features[:, flag] == value).tolist()
        }

    def members(
        self, settings: QuickSettings, seed: int, features: Floats, targets: Ints
    ) -> list[Member]:
        from sklearn.compose import make_column_transformer
        from sklearn.kernel_approximation import Nystroem
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        def classifier() -> list[Any]:
            # As accurate as a support vector machine, but with probabilities, and linear in size.
            kernel = Nystroem(n_components=min(settings.landmarks, len(targets)), random_state=seed)
            weights = softly_balanced(targets) if settings.balance_classes else None
            return [
                kernel,
                LogisticRegression(C=settings.flexibility, class_weight=weights, tol=3e-4),
            ]

        if not settings.encoder:
            return [Member(1.0, make_pipeline(*classifier()))]
        # A classifier for each does better than one on both.
        parts = np.split(np.arange(features.shape[1] - _KINDS), [FEATURE_COUNT])
        return [
            Member(
                share,
                make_pipeline(
                    make_column_transformer(("passthrough", part.tolist())), *classifier()
                ),
            )
            for share, part in zip((1 - _EMBEDDING_SHARE, _EMBEDDING_SHARE), parts, strict=True)
        ]


def _measure(image: Image, extras: Floats) -> Floats:
    from astroclf_core.imaging.polar import polar_features
    from astroclf_core.imaging.polarity import polarity_features

    # A region's few features are repeated, so that the kernel's scale suits them too.
    features = (
        np.resize(polarity_features(image), FEATURE_COUNT)
        if image.is_solar
        else polar_features(image)
    )
    return np.append([image.is_stretched, len(image.bands) > 1, image.is_solar], features)
