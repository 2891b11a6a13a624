"""`gp-ensemble`: one GP over time and wavelength, then boosted trees and small networks."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.objects import Kind
from astroclf_core.jobs import Job
from astroclf_core.lightcurves.cosmology import distance_modulus
from astroclf_core.recipes import curve_columns
from astroclf_core.recipes.classifier import Member
from astroclf_core.recipes.feature_recipe import Examples, FeatureRecipe
from astroclf_core.recipes.features import Features
from astroclf_core.recipes.protocol import Objects, Settings, Task
from astroclf_core.recipes.steps import Step

AGES = (0, 3, 7, 14, 28)
"""Days since the first detection at which held-out objects are scored too."""

_VERSION = 1
_DONORS = 1000
_MOST_COPIES = 40_000
_MOST_SCORED_YOUNG = 1200


class GpEnsembleSettings(Settings):
    redshift: Literal["none", "host"] = Field(
        "none", description="Whether the host's photometric redshift is a feature."
    )
    redshift_column: str = Field(
        "", description="The catalogue column to use as that redshift, if not the host's photo-z."
    )
    copies: int = Field(
        30,
        ge=0,
        le=200,
        description="Copies of each object at other redshifts and ages. 0 for none.",
    )
    boosting_rounds: int = Field(60, ge=1, le=2000, description="Rounds of boosted trees.")
    networks: int = Field(1, ge=0, le=20, description="Small neural networks in each fold.")
    calibrate: bool = Field(
        True, description="Fit probabilities to the class shares of the unlabelled objects."
    )

    @model_validator(mode="before")
    @classmethod
    def _naming_a_column_chooses_it(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"redshift": "host", **values} if values.get("redshift_column") else values


class GpEnsemble(FeatureRecipe):
    name = "gp-ensemble"
    summary = (
        "A Gaussian process over time and wavelength, copies at other redshifts, then boosted "
        "trees and small networks, calibrated for the unlabelled objects."
    )
    kind = Kind.LIGHTCURVE
    settings: type[Settings] = GpEnsembleSettings

    def features(self, objects: Objects, settings: GpEnsembleSettings, job: Job) -> Features:
        from astroclf_core.lightcurves import measures

        redshift = _feature_redshifts(objects, settings)
        measured = _measure(objects, "Fitting light curves", measures.features, job)
        stacked = Features.stack(measured, measures.FEATURE_COUNT + 1)
        values = _with_redshift(stacked.values[:, :-1], redshift)
        return Features(values, stacked.problems, stacked.values[:, -1])

    def portraits(self, objects: Objects, job: Job) -> Features:
        """With any redshift that is known: no score rests on them, so nothing can leak."""
        features = self.features(objects, GpEnsembleSettings(), job)
        values = _with_redshift(features.values, curve_columns.best_redshifts(objects))
        values[list(features.problems)] = np.nan
        return features._replace(values=values)

    def is_calibrated(self, settings: GpEnsembleSettings) -> bool:
        return settings.calibrate

    def examples(
        self, task: Task, features: Features, settings: GpEnsembleSettings, job: Job
    ) -> Examples:
        redshift = _feature_redshifts(task.labelled, settings)
        if redshift is not None:
            redshift = _as_scarce_as_unlabelled(redshift, task, settings)
            features.values[:] = _with_redshift(features.values[:, :-2], redshift)
        rows = features.usable
        copies, parents = _copies(task, rows, redshift, settings, job)
        return Examples(
            np.concatenate([features.values[rows], copies]),
            np.concatenate([rows, parents]),
            _young(task.labelled, rows, redshift, job),
        )

    def members(
        self, settings: GpEnsembleSettings, seed: int, features: Floats, targets: Ints
    ) -> list[Member]:
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.neural_network import MLPClassifier

        count = len(targets)
        boosted = HistGradientBoostingClassifier(
            max_iter=settings.boosting_rounds,
            learning_rate=0.2,
            l2_regularization=1.0,
            max_features=0.15,
            max_leaf_nodes=16,
            max_bins=32,
            min_samples_leaf=min(20, 1 + count // 20),
            early_stopping=False,
            random_state=seed,
        )
        batch = int(np.clip(count // 16, 1, 256))
        networks = [
            MLPClassifier(
                (128, 64),
                alpha=0.05,
                batch_size=batch,
                learning_rate_init=2e-3,
                max_iter=max(12, 600 * batch // count),
                random_state=seed + number,
            )
            for number in range(settings.networks)
        ]
        return [Member(0.45, boosted), *(Member(0.55 / len(networks), net) for net in networks)]


def _measure(
    objects: Objects,
    title: str,
    function: Callable[..., Floats],
    job: Job,
    *,
    identity: str = "",
    extras: Sequence[Floats] = (),
    fits_each: int = 1,
) -> list[Floats | str]:
    name = f"gp {_VERSION} {title} {identity} {objects.bands}"
    step = Step(title, name, partial(function, objects.bands), batch_size=max(96 // fits_each, 1))
    return objects.measure(step, job, np.column_stack([curve_columns.extinction(objects), *extras]))


def _feature_redshifts(objects: Objects, settings: GpEnsembleSettings) -> Floats | None:
    if settings.redshift == "none":
        return None
    names = [settings.redshift_column] if settings.redshift_column else []
    if not (names := names or curve_columns.named_for(objects, "host_photoz")):
        raise SettingError(
            "redshift=host needs a host photo-z; name another column with redshift_column "
            f"(numeric columns: {', '.join(objects.numeric_columns) or 'none'})"
        )
    return curve_columns.redshifts(objects, names)


def _with_redshift(values: Floats, redshift: Floats | None) -> Floats:
    from astroclf_core.lightcurves.features import peak_magnitude

    if redshift is None:
        return values
    absolute = peak_magnitude(values) - distance_modulus(redshift)
    return np.column_stack([values, redshift, absolute]).astype(np.float32)


def _as_scarce_as_unlabelled(redshift: Floats, task: Task, settings: GpEnsembleSettings) -> Floats:
    """Hide redshifts until the labelled objects have them no more often than the others do.

    A spectroscopic redshift would otherwise raise the scores, and be absent when it is needed.
    """
    others = _feature_redshifts(task.unlabelled, settings)
    if others is None or not len(others) or np.isnan(redshift).all():
        return redshift
    share = np.isfinite(others).mean() / np.isfinite(redshift).mean()
    return np.where(
        np.random.default_rng(task.seed).random(len(redshift)) < share, redshift, np.nan
    )


def _copies(
    task: Task, rows: Ints, redshift: Floats | None, settings: GpEnsembleSettings, job: Job
) -> tuple[Floats, Ints]:
    """The copies' features, and each one's parent."""
    from astroclf_core.lightcurves import augment, measures

    count = settings.copies
    while count * len(rows) > _MOST_COPIES:  # by halves, so that a few more labels reuse the cache
        count //= 2
    # Donors are drawn by content and without regard to labels, so corrections reuse the cache.
    pool = task.population.sample(_DONORS if count else 0)
    packed = _measure(pool, "Studying the survey", measures.as_donor, job)
    donor_rows = [row for row, each in enumerate(packed) if not isinstance(each, str)]
    pool_redshifts = curve_columns.best_redshifts(pool, settings.redshift_column)
    donors = [
        augment.Donor.unpacked(each, z)
        for each, z in zip(packed, pool_redshifts, strict=True)
        if not isinstance(each, str)
    ]
    rows = rows if donors else rows[:0]
    parents = task.labelled.take(rows)
    true_redshift = curve_columns.best_redshifts(parents, settings.redshift_column)
    survey = hashlib.sha256(b"".join(np.append(d.points, d.redshift).tobytes() for d in donors))
    measured = _measure(
        parents,
        "Making copies",
        partial(measures.copy_features, augment.Survey(donors), count, task.seed),
        job,
        identity=f"{count} {task.seed} {survey.hexdigest()}",
        extras=[true_redshift],
        fits_each=max(count // 4, 1),
    )
    width = measures.FEATURE_COUNT + 2
    tables = [np.reshape([] if isinstance(t, str) else t, (-1, width)) for t in measured]
    table = np.concatenate([np.empty((0, width)), *tables], dtype=np.float32)
    copy_parents = np.repeat(rows, [len(each) for each in tables])
    if redshift is None:
        return table[:, :-2], copy_parents
    # A copy's redshift is as uncertain as real ones are, and missing where its donor's is.
    errors = (redshift[rows] - true_redshift) / (1 + true_redshift)
    errors = errors[np.isfinite(errors) & (errors != 0)]
    true, donor = table[:, -2], np.array(donor_rows, int)[table[:, -1].astype(int)]
    rng = np.random.default_rng(task.seed)
    noisy = true + (1 + true) * (rng.choice(errors, len(true)) if len(errors) else 0)
    donor_has = np.isfinite(np.asarray(_feature_redshifts(pool, settings)))[donor]
    is_known = donor_has & np.isfinite(redshift).any()
    reported = np.where(is_known, noisy.clip(0.005), np.nan)
    return _with_redshift(table[:, :-2], reported), copy_parents


def _young(labelled: Objects, rows: Ints, redshift: Floats | None, job: Job) -> dict[int, Floats]:
    from astroclf_core.lightcurves import measures

    rows = rows[np.argsort(np.array(labelled.fingerprints)[rows])[:_MOST_SCORED_YOUNG]]
    function = partial(measures.young_features, AGES)
    measured = _measure(
        labelled.take(rows), "Cutting curves short", function, job, identity=str(AGES), fits_each=3
    )
    table = np.full((len(labelled), len(AGES) * measures.FEATURE_COUNT), np.nan, np.float32)
    table[rows] = Features.stack(measured, table.shape[1]).values
    by_age = np.split(table, len(AGES), axis=1)
    return {age: _with_redshift(values, redshift) for age, values in zip(AGES, by_age, strict=True)}
