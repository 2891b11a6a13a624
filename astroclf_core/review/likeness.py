"""Which objects are alike: a compact space, neighbours and near duplicates in it, and its map."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from astroclf_core.domain.arrays import Floats, Ints
from astroclf_core.evaluation.standardising import Standardiser

_MOST_FITTED = 3000
_YARDSTICK_OBJECTS = 1000
_DUPLICATE_DISTANCE = 0.15
"""As a share of the usual distance to the nearest of those objects."""
_MAP_LANDMARKS = 1500
_DISTANCES_AT_ONCE = 2**23


class Projection(NamedTuple):
    """Principal components of standardised features, with the strongest ones toned down."""

    standardised: Standardiser
    axes: Floats

    @classmethod
    def fit(cls, features: Floats, components: int) -> "Projection":
        standardised = Standardiser.fit(sample := _evenly(features, _MOST_FITTED))
        standard = standardised(sample)
        with threadpool_limits(1):  # see `flat_map`
            variances, directions = np.linalg.eigh(standard.T @ standard / len(standard))
        variances = variances[::-1][:components].clip(0.05)
        axes = directions[:, ::-1][:, :components] / variances**0.25
        return cls(standardised, (axes / np.mean(variances**0.5) ** 0.5).astype(np.float32))

    def apply(self, features: Floats) -> Floats:
        return self.standardised(features).astype(np.float32, copy=False) @ self.axes


def nearest(points: Floats, references: Floats, count: int) -> Ints:
    """For each point, rows of `references`, the nearest first."""
    count, lengths = min(count, len(references)), (references**2).sum(axis=1)
    found = np.empty((len(points), count), int)
    step = max(_DISTANCES_AT_ONCE // max(len(references), 1), 1)
    for start in range(0, len(points) if count else 0, step):
        distances = points[start : start + step] @ (-2 * references.T) + lengths
        some = distances.argpartition(count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distances, some, 1).argsort(axis=1, kind="stable")
        found[start : start + step] = np.take_along_axis(some, order, 1)
    return found


def most_alike(examples: Floats, vectors: Floats, count: int) -> Ints:
    """Rows, by their angle to the examples: by distance, the most ordinary objects would win."""
    direction = (examples / np.linalg.norm(examples, axis=1, keepdims=True).clip(1e-9)).sum(axis=0)
    cosines = vectors @ direction / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-9)
    return np.argsort(-cosines, kind="stable")[:count]


def duplicate_groups(vectors: Floats) -> Ints:
    """A number for each object, which near duplicates share."""
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    rows = np.ascontiguousarray(vectors).view(f"V{vectors.itemsize * vectors.shape[1]}").ravel()
    _, first, same = np.unique(rows, return_index=True, return_inverse=True)
    if len(distinct := vectors[first]) < 8:
        return same
    sample = _evenly(distinct, _YARDSTICK_OBJECTS)
    # The third nearest, in case everything is there twice.
    usual = np.median(np.linalg.norm(sample - sample[nearest(sample, sample, 4)[:, 3]], axis=1))
    near = KDTree(distinct).query(
        distinct, 3, distance_upper_bound=_DUPLICATE_DISTANCE * usual, workers=-1
    )[1]
    own, place = np.nonzero(near < len(distinct))
    links = coo_array((np.ones(len(own)), (own, near[own, place])), shape=(len(distinct),) * 2)
    groups: Ints = csgraph.connected_components(links, directed=False)[1][same]
    return groups


def flat_map(vectors: Floats) -> Floats:
    """(objects, 2): t-SNE of some landmarks, with every other object among its nearest three."""
    from sklearn.manifold import TSNE

    landmarks = _evenly(vectors, _MAP_LANDMARKS)
    if len(landmarks) < 10 or not landmarks.std(axis=0).any():
        return np.array(vectors[:, :2], np.float32)
    with threadpool_limits(1):  # its threads wait for each other, and crawl beside any other work
        places = TSNE(
            perplexity=min(30, len(landmarks) / 4), max_iter=500, random_state=0
        ).fit_transform(landmarks)
    flat = np.empty((len(vectors), 2), np.float32)
    for start in range(0, len(vectors), 50_000):
        some = vectors[start : start + 50_000]
        near = nearest(some, landmarks, 3)
        weights = 1 / (((some[:, None] - landmarks[near]) ** 2).sum(axis=2) + 1e-6) ** 2
        flat[start : start + 50_000] = np.einsum(
            "nk,nkd->nd", weights / weights.sum(axis=1, keepdims=True), places[near]
        )
    return flat


def _evenly(rows: Floats, most: int) -> Floats:
    some: Floats = rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
    return some
