"""Which objects to list, and in what order."""

from dataclasses import dataclass
from enum import StrEnum


class Queue(StrEnum):
    ALL = "all"
    UNLABELLED = "unlabelled"
    LEAST_CERTAIN = "least certain"
    """Unlabelled objects, the closest call between two classes first."""
    LIKELY_WRONG = "likely wrong"
    """Labels that a held-out prediction contradicts, the most doubtful first."""
    POOR_FITS = "poor fits"
    """Light curves that could not be fitted, then those with the highest reduced χ²."""
    UNSURE = "unsure"
    JUNK = "junk"
    CLASS = "class"
    """Objects labelled `class_name`."""
    CONFUSION = "confusion"
    """Objects that `run` knew as `class_name` and, held out, predicted as `predicted`."""


@dataclass(frozen=True)
class Query:
    queue: Queue = Queue.ALL
    class_name: str | None = None
    predicted: str | None = None
    run: int | None = None
    where: str = ""
    """A filter such as `r < 17 and label != "spiral"`."""
