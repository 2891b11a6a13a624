"""Which unlabelled objects would teach a model the most."""

import warnings

import numpy as np

from astroclf_core.domain.arrays import Floats, Ints

_CANDIDATES_EACH = 3
_MOST_CLUSTERED = 5000


def typical_spread(vectors: Floats, candidates: Ints, labelled: Ints, count: int) -> Ints:
    """The candidates at the centres of the largest clusters that hold no labelled row."""
    if not len(rows := np.random.default_rng(0).permutation(candidates)[:_MOST_CLUSTERED]):
        return rows
    cluster, distance = _clustered(vectors[np.concatenate([rows, labelled])], count + len(labelled))
    known, cluster = cluster[len(rows) :], cluster[: len(rows)]
    centres = _first_of_each(cluster, distance[: len(rows)])
    order = np.lexsort((-np.bincount(cluster)[cluster[centres]], np.isin(cluster[centres], known)))
    return rows[centres[order[:count]]]


def uncertain_and_diverse(vectors: Floats, candidates: Ints, margins: Floats, count: int) -> Ints:
    """The closest call in each of `count` clusters of close calls, the closest first."""
    closest = np.argsort(margins, kind="stable")[: _CANDIDATES_EACH * count]
    rows = candidates[closest]
    return rows[np.sort(_first_of_each(_clustered(vectors[rows], count)[0], margins[closest]))]


def _clustered(vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """Each row's cluster, and its distance from that cluster's centre."""
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):  # of fewer distinct rows than clusters
        clusters = KMeans(min(count, len(vectors)), n_init=1, max_iter=20, random_state=0).fit(
            vectors
        )
    return clusters.labels_, np.linalg.norm(
        vectors - clusters.cluster_centers_[clusters.labels_], axis=1
    )


def _first_of_each(cluster: Ints, rank: Floats) -> Ints:
    order = np.lexsort((rank, cluster))
    return order[np.unique(cluster[order], return_index=True)[1]]
