"""Making probabilities mean what they say, for the objects that are being classified."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints

_SMALLEST = 1e-6
_PSEUDO_OBJECTS = 50
"""The weight of doing nothing, so that a few objects cannot swing a calibration."""
_STIFFNESS = 2.0


class Calibration(NamedTuple):
    sharpness: float
    """Multiplies the log-probabilities: below 1, it tempers an overconfident model."""
    weights: Floats
    """For each class: its share of the population over its share of the training examples."""

    def apply(self, probabilities: Floats) -> Floats:
        scaled = probabilities**self.sharpness * self.weights
        calibrated: Floats = (scaled / scaled.sum(axis=1, keepdims=True)).astype(np.float32)
        return calibrated


def exponents_for(
    opinions: Floats, targets: Ints, usual: Sequence[float], objects: int | None = None
) -> Floats:
    """The power of each model's held-out probabilities whose product fits best.

    For one model it is one over the temperature. `opinions` is (models, rows, classes), and the
    rows count as that many `objects`. With few, the powers stay near the `usual` ones.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    logs = np.log(np.maximum(opinions, _SMALLEST), dtype=float)
    weight = objects / len(targets) if objects else 1

    def loss(shifts: Floats) -> float:
        fitted = log_softmax(np.tensordot(usual * np.exp(shifts), logs, 1), axis=1)
        return float(
            -weight * fitted[np.arange(len(targets)), targets].sum() + _STIFFNESS * shifts @ shifts
        )

    found: Floats = usual * np.exp(
        minimize(loss, np.zeros(len(usual)), bounds=[(-2, 1)] * len(usual)).x
    )
    return found


def combined(opinions: Floats, exponents: Floats, least: float = _SMALLEST) -> Floats:
    """The product of (models, rows, classes), each to its power. No one model can veto a class."""
    product = np.prod(np.maximum(opinions, least) ** exponents[:, None, None], axis=0)
    product *= opinions.any(axis=0)
    return np.asarray(product / product.sum(axis=1, keepdims=True), np.float32)


def calibrate(held_out: Floats, targets: Ints, objects: int, population: Floats) -> Calibration:
    """`held_out` are predictions for training examples that stem from `objects` labelled objects.

    `population` are predictions for unlabelled objects. Their class shares are found by expectation
    maximisation (Saerens et al. 2002), which needs no label.
    """
    sharpness = float(exponents_for(held_out[None], targets, [1.0], objects)[0])
    weights = np.ones(held_out.shape[1])
    trained = np.maximum(Calibration(sharpness, weights).apply(held_out).mean(axis=0), _SMALLEST)
    for _ in range(100):
        counts = Calibration(sharpness, weights).apply(population).sum(axis=0)
        weights = (counts / trained + _PSEUDO_OBJECTS) / (len(population) + _PSEUDO_OBJECTS)
    return Calibration(sharpness, weights ** _trust_in_shares(held_out, population))


def _trust_in_shares(held_out: Floats, population: Floats) -> float:
    """From 1 down to 0, as the labelled objects get harder to classify than the rest.

    Queues pick close calls, which skews the class shares and leaves each object's odds alone.
    """
    if not len(population):
        return 1.0
    labelled, rest = (1 - each.max(axis=1).mean() for each in (held_out, population))
    return float(np.interp(rest / max(labelled, _SMALLEST), (0.5, 0.8), (0, 1)))


def calibration_error(is_member: Bools, probability: Floats, bins: int = 10) -> float:
    """The expected calibration error of one class's probability, in bins of equal width."""
    gaps = np.bincount(
        np.minimum(probability * bins, bins - 1).astype(int), is_member - probability
    )
    return float(np.abs(gaps).sum() / len(probability))
