import numpy as np
import pytest
from sklearn import metrics

from astroclf_core import AstroclfError
from astroclf_core.evaluation.scores import Examiner, pool_folds, score
from astroclf_core.evaluation.splits import joined_groups, make_folds

TARGETS = np.repeat([0, 1, 2], [120, 60, 20])
ALONE = np.arange(200)


def test_scores_agree_with_scikit_learn():
    probabilities = np.random.default_rng(0).dirichlet([1, 1, 1], 200) + 0.3 * np.eye(3)[TARGETS]
    scores, predicted = score(list("abc"), TARGETS, probabilities), probabilities.argmax(axis=1)
    assert scores["confusion"] == metrics.confusion_matrix(TARGETS, predicted).tolist()
    assert scores["macro_f1"] == pytest.approx(
        metrics.f1_score(TARGETS, predicted, average="macro")
    )
    expected = metrics.precision_recall_fscore_support(TARGETS, predicted)
    for name, values in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [each[name] for each in scores["per_class"].values()] == pytest.approx(values)


@pytest.mark.parametrize(
    ("split", "count", "tested"),
    [("5-fold", 5, 40), ("holdout-20", 1, 40), ("reversed-10", 10, 180)],
)
def test_folds_are_stratified_and_disjoint(split, count, tested):
    folds = make_folds(split, TARGETS, ALONE, 0)
    assert len(folds) == count
    for fold in folds:
        assert sorted([*fold.train, *fold.test]) == list(ALONE)
        assert np.bincount(TARGETS[fold.test]).tolist() == [
            0.6 * tested,
            0.3 * tested,
            0.1 * tested,
        ]


def test_overlapping_folds_are_not_averaged_into_an_ensemble():
    folds = make_folds("reversed-4", TARGETS, ALONE, 0)
    tested = [np.tile(np.eye(3)[n % 3], (len(fold.test), 1)) for n, fold in enumerate(folds)]
    pooled = pool_folds(folds, tested, 200)
    assert (pooled.probabilities.max(axis=1) == 1).all()
    assert all(row in folds[fold].test for row, fold in enumerate(pooled.fold))
    scores = Examiner(list("abc"), TARGETS, np.ones(200, bool), folds).by_fold(tested)
    assert [fold["objects"] for fold in scores] == [150] * 4


def test_groups_join_through_any_shared_value():
    groups = joined_groups(["a", "a", "b", "c", "d"], [None, 1, 1, None, None])
    assert groups.tolist() == [0, 0, 0, 1, 2]


@pytest.mark.parametrize("split", ["1-fold", "five", "holdout-0"])
def test_a_bad_split_is_explained(split):
    with pytest.raises(AstroclfError, match="5-fold"):
        make_folds(split, TARGETS, ALONE, 0)
