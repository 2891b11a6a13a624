"""Scores from held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats, Ints
from astroclf_core.domain.runs import ClassScores, RankingCurves, Scores
from astroclf_core.evaluation.splits import Fold

_CURVE_POINTS = 200


class HeldOut(NamedTuple):
    probabilities: Floats
    """(objects, classes); NaN for an object that no fold tested."""
    fold: Ints
    """-1 for such an object."""


def pool_folds(folds: Sequence[Fold], tested: Sequence[Floats], objects: int) -> HeldOut:
    """One prediction for each object.

    Where several folds tested an object they take turns, since a mean would score an ensemble.
    """
    is_tested = np.zeros((len(folds), objects), bool)
    for number, fold in enumerate(folds):
        is_tested[number, fold.test] = True
    turn = np.arange(objects) % np.maximum(is_tested.sum(axis=0), 1)
    chosen = np.where(is_tested.any(axis=0), (is_tested.cumsum(axis=0) > turn).argmax(axis=0), -1)
    probabilities = np.full((objects, tested[0].shape[1]), np.nan, np.float32)
    for number, (fold, values) in enumerate(zip(folds, tested, strict=True)):
        mine = chosen[fold.test] == number
        probabilities[fold.test[mine]] = values[mine]
    return HeldOut(probabilities, np.where(np.isnan(probabilities[:, 0]), -1, chosen))


@dataclass(frozen=True, eq=False)
class Examiner:
    """Scores any predictions that were made fold by fold."""

    classes: list[str]
    targets: Ints
    is_scored: Bools
    folds: Sequence[Fold]

    def of_rows(self, rows: Ints, probabilities: Floats) -> Scores:
        return score(self.classes, *self._counted(rows, probabilities))

    def by_fold(self, tested: Sequence[Floats]) -> list[Scores]:
        return [
            self.of_rows(fold.test, each) for fold, each in zip(self.folds, tested, strict=True)
        ]

    def pooled(self, tested: Sequence[Floats]) -> Scores:
        return score(self.classes, *self._pooled(tested))

    def curves(self, tested: Sequence[Floats]) -> list[RankingCurves | None]:
        """By class. None for one that lacks members or others."""
        targets, probabilities = self._pooled(tested)
        return [
            ranking_curves(targets == index, column)
            if 0 < np.sum(targets == index) < len(targets)
            else None
            for index, column in enumerate(probabilities.T)
        ]

    def _pooled(self, tested: Sequence[Floats]) -> tuple[Ints, Floats]:
        count = len(self.targets)
        return self._counted(np.arange(count), pool_folds(self.folds, tested, count).probabilities)

    def _counted(self, rows: Ints, probabilities: Floats) -> tuple[Ints, Floats]:
        counted = self.is_scored[rows] & ~np.isnan(probabilities[:, 0])
        return self.targets[rows][counted], probabilities[counted]


def ranking_curves(is_member: Bools, probability: Floats) -> RankingCurves:
    from sklearn.metrics import roc_curve

    false_rate, recall, _ = roc_curve(is_member, probability, drop_intermediate=False)
    # Points at even distances along the curve keep its corner, where the detail is.
    kept = np.unique(np.searchsorted(false_rate + recall, np.linspace(1e-9, 2, _CURVE_POINTS)))
    false_rate, recall = false_rate[kept], recall[kept]
    hits, false_alarms = recall * is_member.sum(), false_rate * (~is_member).sum()
    return {
        "false_positive_rate": false_rate.round(4).tolist(),
        "recall": recall.round(4).tolist(),
        "precision": (hits / (hits + false_alarms)).round(4).tolist(),
    }


def score(classes: list[str], targets: Ints, probabilities: Floats) -> Scores:
    """Macro-F1 is the mean over the classes that were labelled or predicted."""
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (targets, probabilities.argmax(axis=1)), 1)
    per_class = {
        name: _class_scores(confusion, index, targets == index, probabilities[:, index])
        for index, name in enumerate(classes)
    }
    f1 = [scores["f1"] for scores in per_class.values() if scores["f1"] is not None]
    return {
        "classes": classes,
        "confusion": confusion.tolist(),
        "objects": len(targets),
        "accuracy": _ratio(confusion.trace(), len(targets)),
        "macro_f1": _ratio(sum(f1), len(f1)),
        "per_class": per_class,
    }


def _class_scores(confusion: Ints, index: int, is_member: Bools, ranking: Floats) -> ClassScores:
    from sklearn.metrics import average_precision_score, roc_auc_score

    hits = confusion[index, index]
    labelled, predicted = confusion[index].sum(), confusion[:, index].sum()
    can_rank = 0 < labelled < len(is_member)
    return {
        "precision": _ratio(hits, predicted) if predicted or not labelled else 0.0,
        "recall": _ratio(hits, labelled),
        "f1": _ratio(2 * hits, labelled + predicted),
        "auc": float(roc_auc_score(is_member, ranking)) if can_rank else None,
        "average_precision": (
            float(average_precision_score(is_member, ranking)) if can_rank else None
        ),
        "support": int(labelled),
    }


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
