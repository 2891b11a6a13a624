"""`quick`: polar features and kernel logistic regression. It needs no download."""

from pydantic import Field

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.image import Image
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job
from astroclf_core.recipes.classifier import Member, softly_balanced
from astroclf_core.recipes.feature_recipe import FeatureRecipe
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.protocol import Objects, Settings
from astroclf_core.recipes.steps import Step

FEATURE_COUNT = 580


class QuickSettings(Settings):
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
        step = Step("Measuring images", "polar 1", _measure)
        return Features.stack(objects.measure(step, job), FEATURE_COUNT)

    def members(
        self, settings: QuickSettings, seed: int, features: Floats, targets: Ints
    ) -> list[Member]:
        from sklearn.kernel_approximation import Nystroem
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        # As accurate as a support vector machine, but it gives probabilities and scales linearly.
        kernel = Nystroem(n_components=min(settings.landmarks, len(targets)), random_state=seed)
        weights = softly_balanced(targets) if settings.balance_classes else None
        head = LogisticRegression(C=settings.flexibility, class_weight=weights, tol=3e-4)
        return [Member(1.0, make_pipeline(kernel, head))]


def _measure(image: Image, extras: Floats) -> Floats:
    from astroclf_core.imaging.polar import polar_features

    return polar_features(image)
