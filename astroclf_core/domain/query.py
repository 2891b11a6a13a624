"""Which objects to list, and in what order."""

from dataclasses import dataclass
from enum import StrEnum


class Queue(StrEnum):
    ALL = "all"
    UNLABELLED = "unlabelled"
    LEAST_CERTAIN = "least certain"
    """Unlabelled objects, the closest call between two classes first."""
    MOST_USEFUL = "most useful next"
    """A batch of unlabelled objects that are uncertain and unlike each other."""
    LIKELY_WRONG = "likely wrong"
    """Labels that the models and the neighbours contradict, the most doubtful first."""
    OUTLIERS = "outliers"
    DUPLICATES = "near duplicates"
    CHANGED = "changed"
    """Objects that `run` and `other_run` predict differently; by default, the last two runs."""
    POOR_FITS = "poor fits"
    """Light curves that could not be fitted, then those with the highest reduced χ²."""
    AUDIT = "audit sample"
    CONFLICTS = "conflicts"
    """Objects that another reviewer labelled otherwise."""
    NEW = "new"
    """What a watched folder brought and nobody has labelled, the latest first."""
    UNSURE = "unsure"
    JUNK = "junk"
    CLASS = "class"
    """Objects labelled `class_name`."""
    CONFUSION = "confusion"
    """Objects that `run` knew as `class_name` and, held out, predicted as `predicted`."""
    SIMILAR = "similar"
    """The objects most like those in `keys`."""
    CHOSEN = "chosen"
    """The objects in `keys`."""


BY_FEATURES = (Queue.MOST_USEFUL, Queue.DUPLICATES, Queue.SIMILAR)
"""These need every object measured, so only `review_queue` can list them."""


@dataclass(frozen=True)
class Query:
    queue: Queue = Queue.ALL
    class_name: str | None = None
    predicted: str | None = None
    run: int | None = None
    where: str = ""
    """A filter such as `r < 17 and label != "spiral"`."""
    other_run: int | None = None
    keys: tuple[int, ...] = ()
    is_blind: bool = False
    """For a reviewer: leave out audit objects whose label or prediction the list would betray."""
