"""The user's own catalogue columns."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, func, select

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.labels import folded
from astroclf_core.domain.objects import CatalogueValue, Column
from astroclf_core.store.database import Database, put_rows
from astroclf_core.store.settings import note_new_data
from astroclf_core.store.tables import cells, columns

_ALL = select(columns).order_by(columns.c.id)


def all_columns(database: Database) -> dict[int, Column]:
    return {row.id: Column(*row[1:]) for row in database.rows(_ALL)}


def find_column(database: Database, name: str) -> tuple[int, Column]:
    """Case counts only where it must: `r` and `R` may be two bands."""
    known = all_columns(database).items()
    matches = [pair for pair in known if pair[1].name == name]
    matches = matches or [pair for pair in known if folded(pair[1].name) == folded(name)]
    if len(matches) != 1:
        listed = ", ".join(column.name for _, column in known) or "none"
        raise SettingError(f"no column is called '{name}' (the project's own: {listed})")
    return matches[0]


def put_column(
    connection: Connection, column: Column, values: Mapping[int, CatalogueValue | None]
) -> None:
    """Set the given objects' values, None for missing. Other objects keep theirs."""
    stored = connection.execute(_ALL.where(columns.c.name == column.name)).first()
    if stored is None:
        column_id = connection.execute(columns.insert(), column._asdict()).lastrowid
    else:
        column_id = stored.id
        has_text = any(isinstance(value, str) for value in values.values())
        merged = {
            "is_numeric": stored.is_numeric and not has_text,
            "unit": column.unit or stored.unit,
        }
        connection.execute(columns.update().where(columns.c.id == column_id), merged)
    rows = [
        (column_id, key, None, value) if isinstance(value, str) else (column_id, key, value, None)
        for key, value in values.items()
    ]
    put_rows(connection, cells, rows)
    note_new_data(connection)


def column_values(
    database: Database, column_id: int, keys: Iterable[int]
) -> dict[int, CatalogueValue]:
    """By object key. Missing values are left out."""
    value = func.coalesce(cells.c.number, cells.c.text, type_=cells.c.text.type)
    statement = select(cells.c.object, value).where(
        cells.c.column_id == column_id, value.is_not(None)
    )
    return dict(database.rows_among(statement, cells.c.object, keys))


def object_values(database: Database, key: int) -> dict[Column, CatalogueValue]:
    known = all_columns(database)
    statement = select(cells.c.column_id, cells.c.number, cells.c.text).where(
        cells.c.object == int(key)
    )
    return {
        known[column_id]: text if number is None else number
        for column_id, number, text in database.rows_among(statement, cells.c.column_id, known)
        if (number, text) != (None, None)
    }


def alike_in_order(database: Database, key: int, shared: str, order: str) -> list[int]:
    """The objects that share one's text in a column, sorted by another column."""
    ids = {column.name: column_id for column_id, column in all_columns(database).items()}
    value = column_values(database, ids[shared], [key]).get(key) if shared in ids else None
    if value is None:
        return []
    cell = cells.c.text if isinstance(value, str) else cells.c.number
    statement = select(cells.c.object).where(cells.c.column_id == ids[shared], cell == value)
    keys = [each for (each,) in database.scan(statement, cells.c.object)]
    places = column_values(database, ids.get(order, 0), keys)
    return sorted(keys, key=lambda each: str(places.get(each, "")))
