"""Making probabilities mean what they say, for the objects that are being classified."""

from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints

_SMALLEST = 1e-6
_PSEUDO_OBJECTS = 50
"""The weight of doing nothing, so that a few objects cannot swing a calibration."""


class Calibration(NamedTuple):
    sharpness: float
    """Multiplies the log-probabilities: below 1, it tempers an overconfident model."""
    weights: Floats
    """For each class: its share of the population over its share of the training examples."""

    def apply(self, probabilities: Floats) -> Floats:
        scaled = probabilities**self.sharpness * self.weights
        calibrated: Floats = (scaled / scaled.sum(axis=1, keepdims=True)).astype(np.float32)
        return calibrated


def calibrate(held_out: Floats, targets: Ints, objects: int, population: Floats) -> Calibration:
    """`held_out` are predictions for training examples that stem from `objects` labelled objects.

    `population` are predictions for unlabelled objects. Their class shares are found by expectation
    maximisation (Saerens et al. 2002), which needs no label.
    """
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax

    logs = np.log(np.maximum(held_out, _SMALLEST))

    def loss(log_sharpness: float) -> float:
        fitted = log_softmax(logs * np.exp(log_sharpness), axis=1)[np.arange(len(targets)), targets]
        return float(-objects * fitted.mean() + _PSEUDO_OBJECTS * log_sharpness**2 / 10)

    sharpness = float(np.exp(minimize_scalar(loss, bounds=(-1.5, 1), method="bounded").x))
    weights = np.ones(held_out.shape[1])
    trained = np.maximum(Calibration(sharpness, weights).apply(held_out).mean(axis=0), _SMALLEST)
    for _ in range(100):
        counts = Calibration(sharpness, weights).apply(population).sum(axis=0)
        weights = (counts / trained + _PSEUDO_OBJECTS) / (len(population) + _PSEUDO_OBJECTS)
    return Calibration(sharpness, weights)


def calibration_error(is_member: Bools, probability: Floats, bins: int = 10) -> float:
    """The expected calibration error of one class's probability, in bins of equal width."""
    gaps = np.bincount(
        np.minimum(probability * bins, bins - 1).astype(int), is_member - probability
    )
    return float(np.abs(gaps).sum() / len(probability))
