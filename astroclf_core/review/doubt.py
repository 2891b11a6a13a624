"""How likely a label is to be wrong."""

from collections.abc import Iterable, Mapping

from astroclf_core.domain.records import ObjectRecord
from astroclf_core.domain.runs import Run


def doubt(record: ObjectRecord, runs: Mapping[int, Run]) -> float | None:
    """One minus the held-out probability of the label. None where the model cannot judge it."""
    name, prediction = record.label.class_name, record.prediction
    if name is None or prediction is None or not prediction.is_held_out:
        return None
    # Holding out the only object of a class leaves a model that has never seen that class.
    if name not in prediction.probabilities or runs[prediction.run].class_counts[name] < 2:
        return None
    return 1 - prediction.probabilities[name]


def most_doubtful_first(records: Iterable[ObjectRecord], runs: Mapping[int, Run]) -> list[int]:
    doubts = {record.key: doubt(record, runs) for record in records}
    judged = {key: value for key, value in doubts.items() if value is not None}
    return sorted(judged, key=judged.__getitem__, reverse=True)
