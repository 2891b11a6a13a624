"""Judging labels by models that were spared the suspect ones, and by each object's neighbours."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.evaluation.calibration import combined
from astroclf_core.jobs import in_threads
from astroclf_core.review.likeness import Projection, nearest

SHOWN_NEIGHBOURS = 5

_FOLDS = 4
_COMPONENTS = 96
_VOTING_NEIGHBOURS = 15
_MOST_TRAINED_ON = 8000
_WEIGHTS = {"held out": 0.33, "network": 0.3, "trees": 0.3, "neighbours": 0.07}


class Verdicts(NamedTuple):
    belief: Floats
    """(objects, classes), from every opinion together."""
    second_opinion: Ints
    neighbours: Ints
    """Rows, and -1 where there are too few."""


def judge_labels(
    features: Floats, targets: Ints, groups: Ints, held_out: Floats, seed: int
) -> Verdicts:
    """`held_out` is the run's own (objects, classes), NaN for an object that it trained on."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.feature_selection import f_classif
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    rng, classes = np.random.default_rng(seed), held_out.shape[1]
    vectors = Projection.fit(features, _COMPONENTS).apply(features)
    part = rng.permutation(groups.max() + 1)[groups] % _FOLDS
    shuffled = rng.permutation(len(targets))

    def out_of_fold(values: Floats, is_trusted: Bools, build: Callable[[int], Any]) -> Floats:
        def one(number: int) -> None:
            rows = shuffled[(is_trusted & (part != number))[shuffled]][:_MOST_TRAINED_ON]
            tested = part == number
            if tested.any() and len(seen := np.unique(targets[rows])) > 1:
                model = build(len(rows)).fit(values[rows], targets[rows])
                opinion[np.ix_(tested, seen)] += model.predict_proba(values[tested])

        opinion = np.full((len(targets), classes), 1e-3)
        list(in_threads(one, range(_FOLDS)))
        return opinion / opinion.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    with warnings.catch_warnings(action="ignore"):  # of constant features, and of stopping early
        linear = out_of_fold(
            vectors, _trusted(held_out, targets), lambda _: LogisticRegression(C=0.1, tol=1e-3)
        )
        first = np.where(np.isnan(held_out), linear, held_out)
        is_trusted = _trusted(np.sqrt(first * linear), targets)
        telling = np.argsort(-np.nan_to_num(f_classif(np.nan_to_num(features), targets)[0]))
        network = out_of_fold(
            vectors,
            is_trusted,
            lambda count: MLPClassifier(
                (128,),
                alpha=0.5,
                learning_rate_init=3e-3,
                max_iter=25,
                batch_size=int(np.clip(count // 16, 1, 128)),
                random_state=seed,
            ),
        )
        trees = out_of_fold(
            np.hstack([np.nan_to_num(features[:, telling[:_COMPONENTS]]), vectors[:, :24]]),
            is_trusted,
            lambda count: HistGradientBoostingClassifier(
                max_iter=40,
                learning_rate=0.2,
                max_features=0.2,
                max_leaf_nodes=8,
                max_bins=32,
                min_samples_leaf=min(20, 1 + count // 20),
                l2_regularization=1,
                early_stopping=False,
                random_state=seed,
            ),
        )
    references = np.sort(shuffled[: 4 * _MOST_TRAINED_ON])
    near = references[nearest(vectors, vectors[references], _VOTING_NEIGHBOURS + 1)]
    is_other = near != np.arange(len(targets))[:, None]
    votes = (np.eye(classes)[targets[near]] * (is_other & is_trusted[near])[..., None]).sum(
        axis=1
    ) + 0.3
    opinions = np.stack([first, network, trees, votes / votes.sum(axis=1, keepdims=True)])
    others = np.take_along_axis(
        np.where(is_other, near, -1), np.argsort(~is_other, axis=1, kind="stable"), 1
    )
    belief = combined(opinions, np.array(list(_WEIGHTS.values())))
    return Verdicts(belief, (network * trees).argmax(axis=1), others[:, :SHOWN_NEIGHBOURS])


def _trusted(opinion: Floats, targets: Ints) -> Bools:
    """Labels that are not plainly contradicted, and at least the better half of every class."""
    support = np.nan_to_num(opinion[np.arange(len(targets)), targets] / opinion.max(axis=1), nan=1)
    medians = np.array(
        [
            np.median(support[targets == each]) if each in targets else 0
            for each in range(opinion.shape[1])
        ]
    )
    is_trusted: Bools = support >= np.minimum(medians[targets], 0.2)
    return is_trusted
