"""Reading the history of labels: who changed what, and when."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import func, select

from astroclf_core.domain.labels import HistoryEntry, Label, Source
from astroclf_core.store.classes import class_names
from astroclf_core.store.database import Database
from astroclf_core.store.labels import STATE, label_from
from astroclf_core.store.tables import audit, edits, label_changes, objects

_HISTORY = (
    select(
        edits.c.id,
        objects.c.id,
        edits.c.time,
        edits.c.who,
        edits.c.is_reversal,
        *list(label_changes.c)[2:],
    )
    .join_from(label_changes, edits)
    .join(objects, objects.c.key == label_changes.c.object)
)


def history(database: Database, key: int) -> list[HistoryEntry]:
    return [
        entry
        for _, entry in _entries(database, database.rows(_HISTORY.where(objects.c.key == int(key))))
    ]


def changes_by_people(database: Database) -> list[tuple[str, HistoryEntry]]:
    """With each object's id, the oldest first."""
    is_personal = label_changes.c.new_source.in_([each for each in Source if each.is_personal])
    rows = database.scan(_HISTORY.where(is_personal | edits.c.is_reversal), label_changes.c.object)
    return _entries(database, list(rows))


def _entries(database: Database, rows: Sequence[Any]) -> list[tuple[str, HistoryEntry]]:
    names, half = class_names(database), len(STATE)
    return [
        (
            id_,
            HistoryEntry(
                datetime.fromisoformat(time),
                who,
                label_from(names, *states[:half]),
                label_from(names, *states[half:]),
                is_reversal,
            ),
        )
        for _, id_, time, who, is_reversal, *states in sorted(rows, key=lambda row: row[0])
    ]


def last_edit(database: Database) -> int:
    return database.scalar(select(func.max(edits.c.id))) or 0


def changed_since(database: Database, edit: int) -> int:
    """How many objects outside the audit sample have another class than they had at `edit`."""
    # With a lone min(), SQLite takes the other columns from the row that holds the minimum.
    first = (
        select(label_changes.c.object, label_changes.c.old_class_id, func.min(label_changes.c.edit))
        .where(label_changes.c.edit > edit)
        .group_by(label_changes.c.object + 0)  # + 0: search by edit, not through every object
        .subquery()
    )
    differing = (
        select(func.count())
        .join_from(first, objects, objects.c.key == first.c.object)
        .where(objects.c.class_id.is_distinct_from(first.c.old_class_id))
        .where(objects.c.key.not_in(select(audit.c.object)))
    )
    return int(database.scalar(differing))


def personal_labels(database: Database, unknown_to: Database) -> dict[int, tuple[Label, str]]:
    """By key, each label that a person gave, and who. Not those that both projects inherited."""
    newest = select(func.max(label_changes.c.edit)).where(label_changes.c.object == objects.c.key)
    statement = (
        select(objects.c.key, edits.c.who, edits.c.time, *STATE)
        .join_from(objects, edits, edits.c.id == newest.correlate(objects).scalar_subquery())
        .where(objects.c.source.in_((Source.HUMAN, Source.AUDIT)))
    )
    names = class_names(database)
    shared = set(map(tuple, unknown_to.rows(select(edits.c.who, edits.c.time))))
    found = (
        (key, label_from(names, *state), who)
        for key, who, time, *state in database.scan(statement, objects.c.key)
        if (who, time) not in shared
    )
    return {key: (label, who) for key, label, who in found if label.text}
