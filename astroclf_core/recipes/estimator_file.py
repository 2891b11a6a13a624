"""scikit-learn estimators as bytes, through skops. Loading runs no code from the file."""

from typing import Any

import numpy as np

from astroclf_core.domain.arrays import Bools, Ints
from astroclf_core.domain.imports import import_without

# Beyond what skops trusts by itself. It distrusts trees because scikit-learn follows their node
# numbers unchecked, so they are checked here.
_TRUSTED_TYPES = [
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
]


def _skops() -> Any:
    """Importing skops walks through all of scikit-learn, where one package would load torch."""
    return import_without("skops.io", "sklearn.externals.array_api_compat.torch")


def dump_estimators(estimators: list[Any]) -> bytes:
    packed: bytes = _skops().dumps(estimators)
    return packed


def load_estimators(packed: bytes) -> list[Any]:
    estimators = list(_skops().loads(packed, trusted=_TRUSTED_TYPES))
    for estimator in estimators:
        final = estimator[-1] if hasattr(estimator, "steps") else estimator
        for member in getattr(final, "estimators_", ()):
            tree = member.tree_
            children = (tree.children_left, tree.children_right)
            _check_nodes(children[0] != -1, children, tree.feature, final.n_features_in_)
        for predictors in getattr(final, "_predictors", ()):
            for nodes in (predictor.nodes for predictor in predictors):
                if nodes["is_categorical"].any():
                    raise ValueError("a tree has categorical splits")
                children = (nodes["left"], nodes["right"])
                is_split = nodes["is_leaf"] == 0
                _check_nodes(is_split, children, nodes["feature_idx"], final.n_features_in_)
    return estimators


def _check_nodes(is_split: Bools, children: tuple[Ints, Ints], feature: Ints, width: int) -> None:
    splits = np.flatnonzero(is_split)
    following, used = np.stack(children)[:, splits], feature[splits]
    leads_on = ((following > splits) & (following < len(is_split))).all()
    if not (len(is_split) and leads_on and ((used >= 0) & (used < width)).all()):
        raise ValueError("a tree points outside itself")
