"""How likely a label is to be wrong, and why."""

from collections.abc import Mapping, Sequence

from astroclf_core.domain.records import ObjectRecord
from astroclf_core.domain.runs import Run


def doubt(record: ObjectRecord, runs: Mapping[int, Run]) -> float | None:
    """From 0 to 1. None where nothing can judge the label."""
    name, prediction = record.label.class_name, record.prediction
    if record.doubt and record.doubt.class_name == name:
        return record.doubt.value
    if name is None or prediction is None or not prediction.is_held_out:
        return None
    # Holding out the only object of a class leaves a model that has never seen that class.
    if runs[prediction.run].class_counts.get(name, 0) < 2 or name not in prediction.probabilities:
        return None
    return 1 - prediction.probabilities[name]


def reasons(record: ObjectRecord, neighbours: Sequence[ObjectRecord]) -> str:
    """What speaks against the label. Empty if nothing much does."""
    name, prediction, found = record.label.class_name, record.prediction, record.doubt
    if name is None or found is None or found.rival == name:
        return ""
    parts = []
    if prediction and prediction.is_held_out and prediction.predicted not in (None, name):
        parts.append(f"held out, it is {prediction.predicted} at {prediction.confidence:.0%}")
    if found.second_opinion != name:
        parts.append(f"a second model says {found.second_opinion}")
    if alike := sum(each.label.class_name == found.rival for each in neighbours):
        parts.append(f"{alike} of its {len(neighbours)} nearest labelled are {found.rival}")
    return f"Doubted: {'; '.join(parts) or f'taken together, the models favour {found.rival}'}."
