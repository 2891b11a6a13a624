"""Names for how a network learns, and the record of one epoch."""

from typing import Literal, NamedTuple

OptimiserName = Literal["adam", "adamw", "nadam", "radam", "rmsprop", "sgd"]
Balance = Literal["none", "weights", "square-root", "oversample", "undersample"]


class EpochScores(NamedTuple):
    network: str
    """Which of a run's networks, where it has several."""
    number: int
    loss: float
    accuracy: float
    watched_loss: float | None = None
    """On objects that the network does not train on."""
    watched_accuracy: float | None = None
