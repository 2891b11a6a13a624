"""Labels: an append-only history, and each object's present state."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, select

from astroclf_core.domain.labels import (
    Flag,
    HistoryEntry,
    Label,
    LabelChange,
    LabelEdit,
    Source,
    class_identity,
)
from astroclf_core.store.classes import class_names, ensure_classes, names_in
from astroclf_core.store.database import Database, among, put_rows
from astroclf_core.store.tables import edits, label_changes, objects

STATE = (objects.c.class_id, objects.c.flag, objects.c.source, objects.c.is_confirmed)

Decide = Callable[[int, Label, Label], Label | None]
"""From an object's key, its label and the wanted one: the label to store, or None to refuse."""


def label_from(names: Mapping[int, str], *state: Any) -> Label:
    """`state` is a row of the `STATE` columns."""
    class_id, flag, source, is_confirmed = state
    return Label(names.get(class_id), flag and Flag(flag), source and Source(source), is_confirmed)


def set_labels(database: Database, wanted: Mapping[int, Label], who: str) -> LabelEdit:
    with database.writing(edits) as connection:
        return put_labels(connection, wanted, who)


def put_labels(connection: Connection, wanted: Mapping[int, Label], who: str) -> LabelEdit:
    """Store each wanted label whose source may replace the present one."""
    return _commit(connection, wanted, _by_rank, who, is_reversal=False)


def revert(database: Database, edit: LabelEdit, who: str) -> LabelEdit:
    """Append the opposite of `edit`, except where someone has since decided otherwise."""
    expected = {change.key: change.new for change in edit.changes}
    with database.writing(edits) as connection:
        return _commit(
            connection,
            {change.key: change.old for change in edit.changes},
            lambda key, present, former: former if present == expected[key] else None,
            who,
            is_reversal=True,
        )


def _by_rank(key: int, old: Label, new: Label) -> Label | None:
    assert new.source is not None
    if not new.source.may_replace(old.source):
        return old if old.text == new.text else None
    if not new.source.is_personal:
        return new
    if new.source is Source.ACCEPTED and new.class_name == old.class_name:
        # The label came first and owes nothing to the model, so it can still be scored.
        new = new._replace(source=old.source if old.source is Source.ACCEPTED else Source.HUMAN)
    return new._replace(is_confirmed=bool(old.class_name and new.class_name))


def _commit(
    connection: Connection, wanted: Mapping[int, Label], decide: Decide, who: str, is_reversal: bool
) -> LabelEdit:
    spellings = (label.class_name for label in wanted.values() if label.class_name is not None)
    # Sorted, so that the order of a table's rows does not decide which class gets which key.
    ids = ensure_classes(connection, sorted(dict.fromkeys(spellings), key=class_identity))
    names = names_in(connection)
    present = select(objects.c.key, *STATE).where(among(objects.c.key, list(wanted)))
    changes, protected = [], []
    for key, *state in connection.execute(present):
        old, asked = label_from(names, *state), wanted[key]
        if asked.class_name is not None:
            asked = Label(names[ids[asked.class_name]], *asked[1:])
        new = decide(key, old, asked)
        if new is None:
            protected.append(key)
        elif new != old:
            changes.append(LabelChange(key, old, new))
    if changes:
        _append(connection, changes, names, who, is_reversal)
    return LabelEdit(tuple(changes), tuple(protected))


def _append(
    connection: Connection,
    changes: list[LabelChange],
    names: Mapping[int, str],
    who: str,
    is_reversal: bool,
) -> None:
    ids: dict[str | None, int] = {name: class_id for class_id, name in names.items()}

    def stored(label: Label) -> tuple[Any, ...]:
        return (ids.get(label.class_name), *label[1:])

    header = {"who": who, "time": datetime.now(UTC).isoformat(), "is_reversal": is_reversal}
    edit = connection.execute(edits.insert(), header).lastrowid
    rows = [(edit, key, *stored(old), *stored(new)) for key, old, new in changes]
    put_rows(connection, label_changes, rows, replace=False)
    connection.exec_driver_sql(
        "UPDATE objects SET class_id = ?, flag = ?, source = ?, is_confirmed = ? WHERE key = ?",
        [(*stored(new), key) for key, _, new in changes],
    )


def history(database: Database, key: int) -> list[HistoryEntry]:
    statement = (
        select(edits.c.time, edits.c.who, edits.c.is_reversal, *list(label_changes.c)[2:])
        .join_from(label_changes, edits)
        .where(label_changes.c.object == int(key))
        .order_by(edits.c.id)
    )
    rows, names = database.rows(statement), class_names(database)
    return [
        HistoryEntry(
            datetime.fromisoformat(time),
            who,
            label_from(names, *states[: len(STATE)]),
            label_from(names, *states[len(STATE) :]),
            is_reversal,
        )
        for time, who, is_reversal, *states in rows
    ]


def last_edit(database: Database) -> int:
    return database.scalar(select(func.max(edits.c.id))) or 0


def changed_since(database: Database, edit: int) -> int:
    """How many objects now have another class than they had at `edit`."""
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
    )
    return int(database.scalar(differing))


def count_labels(database: Database) -> dict[tuple[int | None, str | None], int]:
    """Objects by (class id, flag)."""
    state = (objects.c.class_id, objects.c.flag)
    rows = database.rows(select(*state, func.count()).group_by(*state))
    return {(class_id, flag): count for class_id, flag, count in rows}
