"""Changing labels. Each change is appended to the history, and repeated as the present state."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, select

from astroclf_core.domain.errors import ProjectError, SettingError
from astroclf_core.domain.labels import (
    ClassRow,
    Flag,
    Label,
    LabelChange,
    LabelEdit,
    Source,
    class_identity,
)
from astroclf_core.store.classes import (
    ClassChanges,
    active_classes,
    change_classes,
    ensure_classes,
    find_class,
    release_names,
    rows_in,
)
from astroclf_core.store.conflicts import change_conflicts
from astroclf_core.store.database import Database, among, put_rows
from astroclf_core.store.tables import audit, edits, label_changes, label_counts, objects

STATE = (objects.c.class_id, objects.c.flag, objects.c.source, objects.c.is_confirmed)

Decide = Callable[[int, Label, Label], Label | None]
"""From an object's key, its label and the wanted one: the label to store, or None to refuse."""


def label_from(names: Mapping[int, str], *state: Any) -> Label:
    """`state` is a row of the `STATE` columns."""
    class_id, flag, source, is_confirmed = state
    return Label(names.get(class_id), flag and Flag(flag), source and Source(source), is_confirmed)


def set_labels(database: Database, wanted: Mapping[int, Label], who: str) -> LabelEdit:
    with database.writing(edits) as connection:
        typed = {each.class_name for each in wanted.values() if each.source is Source.HUMAN}
        release_names(connection, filter(None, typed))
        return put_labels(connection, wanted, who)


def put_labels(connection: Connection, wanted: Mapping[int, Label], who: str) -> LabelEdit:
    """Store each wanted label whose source may replace the present one."""
    audited = set(
        connection.scalars(select(audit.c.object).where(among(audit.c.object, list(wanted))))
    )

    def decide(key: int, old: Label, new: Label) -> Label | None:
        if key in audited and new.source is Source.HUMAN and new.text:
            return new._replace(source=Source.AUDIT, is_confirmed=bool(old.text))
        # Neither accepting nor clearing may touch a label that the reviewer cannot see.
        is_hidden = key in audited and old.source is not Source.AUDIT and new.source is Source.HUMAN
        is_refused = is_hidden or (key in audited and new.source is Source.ACCEPTED)
        return old if is_refused else _by_rank(old, new)

    return _commit(connection, wanted, decide, who, is_reversal=False)


def force_labels(connection: Connection, wanted: Mapping[int, Label], who: str) -> LabelEdit:
    """Store each label exactly as it is given."""
    return _commit(connection, wanted, lambda key, old, new: new, who, is_reversal=False)


def reopen(connection: Connection, keys: list[int], who: str) -> LabelEdit:
    """The labels stay, and are no longer confirmed."""
    return _commit(
        connection,
        dict.fromkeys(keys, Label()),
        lambda key, old, new: old._replace(is_confirmed=False),
        who,
        is_reversal=False,
    )


def edit_classes(
    database: Database, plan: Callable[[dict[int, ClassRow]], ClassChanges]
) -> LabelEdit:
    with database.writing(edits) as connection:
        change_classes(connection, changes := plan(rows_in(connection)))
    return LabelEdit((), classes=changes)


def merge_classes(database: Database, name: str, into: str, who: str) -> LabelEdit:
    """Each label keeps its source."""
    with database.writing(edits) as connection:
        rows = rows_in(connection)
        gone, heir = find_class(rows, name), find_class(rows, into)
        if gone == heir:
            raise SettingError(f"'{gone.name}' cannot be merged into itself")
        changes = ((gone, gone._replace(key=None, merged_into=heir.id)),)
        return _merge(connection, changes, who)


def _merge(connection: Connection, changes: ClassChanges, who: str) -> LabelEdit:
    ((_, gone),) = changes
    assert gone is not None
    members = connection.execute(select(objects.c.key, *STATE).where(objects.c.class_id == gone.id))
    names = {gone.id: rows_in(connection)[gone.merged_into or 0].name}
    edit = force_labels(
        connection, {key: label_from(names, *state) for key, *state in members}, who
    )
    change_classes(connection, changes)
    return replace(edit, classes=changes)


def revert(database: Database, edit: LabelEdit, who: str) -> LabelEdit:
    """Append the opposite of `edit`, except where someone has since decided otherwise."""
    expected = {change.key: change.new for change in edit.changes}
    classes = tuple((new, old) for old, new in reversed(edit.classes))
    conflicts = tuple(each._replace(old=each.new, new=each.old) for each in edit.conflicts)
    with database.writing(edits) as connection:
        # To redo a merge is to merge again, since the class may have gained members.
        if any(old and new and new.merged_into and not old.merged_into for old, new in classes):
            return _merge(connection, classes, who)
        change_classes(connection, classes)
        change_conflicts(connection, conflicts)
        reversal = _commit(
            connection,
            {change.key: change.old for change in edit.changes},
            lambda key, present, former: former if present == expected[key] else None,
            who,
            is_reversal=True,
        )
    return replace(reversal, classes=classes, conflicts=conflicts)


def _by_rank(old: Label, new: Label) -> Label | None:
    assert new.source is not None
    if not new.source.may_replace(old.source):
        return old if old.text == new.text else None
    if not new.source.is_personal:
        return new
    if new.source is Source.ACCEPTED and new.class_name == old.class_name:
        # The label came first and owes nothing to the model, so it can still be scored.
        new = new._replace(source=old.source if old.source is Source.ACCEPTED else Source.HUMAN)
    return new._replace(is_confirmed=bool(old.text and new.text))


def _commit(
    connection: Connection, wanted: Mapping[int, Label], decide: Decide, who: str, is_reversal: bool
) -> LabelEdit:
    spellings = (label.class_name for label in wanted.values() if label.class_name is not None)
    # Sorted, so that the order of a table's rows does not decide which class gets which key.
    ids = ensure_classes(connection, sorted(dict.fromkeys(spellings), key=class_identity))
    names = {row.id: row.name for row in rows_in(connection).values()}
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
        _append(connection, changes, who, is_reversal)
    return LabelEdit(tuple(changes), tuple(protected))


def _append(
    connection: Connection, changes: list[LabelChange], who: str, is_reversal: bool
) -> None:
    # A class that is gone may share its name with one in use, which then comes last and wins.
    rows_by_use = sorted(rows_in(connection).values(), key=lambda row: row.merged_into is None)
    ids: dict[str | None, int] = {row.name: row.id for row in rows_by_use}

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


def count_sources(database: Database) -> Counter[str]:
    statement = select(objects.c.source, func.count()).where(objects.c.class_id.is_not(None))
    counts: Counter[str] = Counter()
    for source, count in database.scan(statement.group_by(objects.c.source), objects.c.key):
        counts[source] += count
    return counts


def count_labels(database: Database) -> dict[tuple[int | None, str | None], int]:
    """Objects by (class id, flag)."""
    return {
        (class_id or None, flag or None): count
        for class_id, flag, count in database.rows(select(label_counts))
    }


def restore_from(database: Database, backup: Database, who: str) -> LabelEdit:
    """Classes that have been merged since come back too."""
    first = select(edits.c.time).order_by(edits.c.id).limit(1)
    if backup.scalar(first) not in (None, database.scalar(first)):
        raise ProjectError(backup.path, "is a backup of another project")
    then = active_classes(backup)
    states = list(backup.scan(select(objects.c.key, *STATE), objects.c.key))
    with database.writing(edits) as connection:
        rows = rows_in(connection)
        in_use = {row.name for row in rows.values() if row.merged_into is None}
        gone = (
            rows[each.id] for each in then if each.id in rows and rows[each.id].name not in in_use
        )
        change_classes(connection, [(row, row._replace(merged_into=None)) for row in gone])
        names = {each.id: rows.get(each.id, each).name for each in then}
        return force_labels(
            connection, {key: label_from(names, *state) for key, *state in states}, who
        )
