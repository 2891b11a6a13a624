"""Joining a table to a project: its labels, its positions and its other columns."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from astroclf_core.domain.errors import FileError, SettingError
from astroclf_core.domain.labels import Label, Source, class_identity
from astroclf_core.domain.objects import Position
from astroclf_core.formats.aliases import columns_for, plain_name
from astroclf_core.formats.catalogue_columns import sky_columns, typed_column
from astroclf_core.formats.table import Table
from astroclf_core.formats.tables import read_table
from astroclf_core.jobs import Job
from astroclf_core.project import Project
from astroclf_core.store import classes, columns, labels, objects
from astroclf_core.store.objects import StoredObject
from astroclf_core.workflows.matching import Candidates, IdIndex, match_positions

_ROWS_PER_COMMIT = 5000
_ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+?\d+")


@dataclass
class JoinReport:
    id_column: str | None
    label_column: str | None
    matched: int = 0
    labelled: int = 0
    protected: int = 0
    """Labels that differ from the table's and stay, because a person gave them."""
    columns: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    """Rows that name an object again with the same label. The first row is used."""

    def describe(self) -> str:
        by = f"by '{self.id_column}'" if self.id_column else "by position"
        parts = [f"{self.matched:,} matched {by}"]
        if self.label_column:
            parts.append(f"{self.labelled:,} labelled from '{self.label_column}'")
        else:
            parts.append("no label column")
        counts = {
            "kept a person's label": self.protected,
            "unmatched": len(self.unmatched),
            "ambiguous": len(self.ambiguous),
            "repeated": len(self.repeated),
        }
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        return ", ".join(parts) + "."


def join_table(
    project: Project,
    path: Path | str,
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    with_labels: bool = True,
    radius: float = 1.0,
    keys_by_row: Mapping[int, int] | None = None,
    job: Job | None = None,
) -> JoinReport:
    """Match rows by id, or else one to one within `radius` arcseconds. People's labels stay."""
    if not 0 < radius <= 3600:
        raise SettingError(f"the radius must be above 0 and at most 3600 arcseconds, not {radius}")
    job = job or Job()
    job.begin("Reading the table")
    # Loaded when first needed, so that a table that cannot be read is refused at once.
    everything = cache(lambda: list(objects.all_objects(project.database)))
    index = cache(lambda: IdIndex(everything()))
    table = read_table(Path(path), is_id=lambda cell: index().knows(cell))
    if not len(table):
        raise FileError(table.path, "the table has no rows")
    if not (stored := everything()):
        raise FileError(project.folder, "the project has no objects yet; import some first")
    id_column, candidates = _match_ids(table, index(), id_column)
    if with_labels:
        label_column = table.find(label_column) if label_column else _label_column(project, table)
    report = JoinReport(id_column, label_column if with_labels else None)
    names = _class_names(table, report.label_column)

    sky_names, sky = sky_columns(table)
    contested: set[int] = set()
    if keys_by_row is not None:
        by_key = {each.key: each for each in stored}
        candidates = {row: [by_key[key]] for row, key in keys_by_row.items()}
    elif sky is not None:
        taken = {found[0].key for found in candidates.values() if len(found) == 1}
        rows = [row for row in range(len(table)) if row not in candidates]
        free = [each for each in stored if each.key not in taken]
        nearby, contested = match_positions(sky, rows, free, radius)
        candidates.update(nearby)
    row_of = _settle(table, candidates, contested, names, report)
    if not row_of:
        raise _nothing_matched(table, report, stored, has_positions=sky is not None)

    used = (id_column, report.label_column, *sky_names)
    others = [typed_column(table, name) for name in table.columns if name not in used]
    report.columns = [column.name for column, _ in others]
    given = (name for row in row_of.values() if (name := names[row]))
    classes.add_classes(project.database, sorted(dict.fromkeys(given), key=class_identity))
    job.begin("Joining", len(row_of))
    for batch in project.database.commits(row_of.items(), _ROWS_PER_COMMIT):
        wanted = {key: Label(names[row], source=Source.TABLE) for key, row in batch if names[row]}
        with project.database.writing() as connection:
            for column, values in others:
                columns.put_column(connection, column, {key: values[row] for key, row in batch})
            if sky is not None:
                placed = ((key, row) for key, row in batch if not np.isnan(sky[row, 0]))
                objects.fill_positions(connection, {k: Position(*sky[row]) for k, row in placed})
            edit = labels.put_labels(connection, wanted, project.reviewer)
        report.labelled += len(edit.changes)
        report.protected += len(edit.protected)
        job.advance(len(batch))
    return report


def _match_ids(table: Table, index: IdIndex, chosen: str | None) -> tuple[str | None, Candidates]:
    if chosen:
        name = table.find(chosen)
        return name, index.match(table.columns[name])
    familiar = columns_for("id", table.columns)
    likely = [name for name in table.columns if plain_name(name).endswith(("id", "name"))]
    # Any other column must hold text: row numbers and counts match numeric ids by accident.
    textual = (name for name in table.columns if not typed_column(table, name)[0].is_numeric)
    for names in (familiar[:1], familiar[1:], likely, textual):
        tried = {name: found for name in names if (found := index.match(table.columns[name]))}
        if not tried:
            continue
        best = max(tried, key=lambda name: len(tried[name]))
        for other, found in tried.items():
            if any(tried[best].get(row, each) != each for row, each in found.items()):
                raise FileError(
                    table.path, f"both '{best}' and '{other}' may hold the ids; use --id-column"
                )
        # A pair's two files may have a column each, with gaps.
        gaps = {
            row: each
            for found in tried.values()
            for row, each in found.items()
            if not table.columns[best][row]
        }
        return best, tried[best] | gaps
    return None, {}


def _label_column(project: Project, table: Table) -> str | None:
    names = columns_for("label", table.columns)
    if names and plain_name(names[0]) == "label":
        names = [name for name in names if plain_name(name).rstrip("0123456789") == "label"]
    if not names:
        # A `type` column may be a photometric flag: it must not replace labels with its codes.
        in_use = {class_identity(name) for name, n in project.summary().classes.items() if n}
        names = [
            name
            for name in columns_for("possible_label", table.columns)
            if not in_use or in_use.intersection(map(class_identity, set(table.columns[name])))
        ]
    if len(names) > 1:
        raise FileError(
            table.path,
            f"both '{names[0]}' and '{names[1]}' may hold the labels; use --label-column",
        )
    return names[0] if names else None


def _class_names(table: Table, column: str | None) -> list[str | None]:
    """`1.0`, as a column with gaps is often saved, is the class `1`."""
    if column is None:
        return [None] * len(table)
    return [text and re.sub(r"^(-?\d+)[.,]0+$", r"\1", text) for text in table.texts(column)]


def _settle(
    table: Table,
    candidates: Candidates,
    contested: set[int],
    names: Sequence[str | None],
    report: JoinReport,
) -> dict[int, int]:
    """The row for each object's key. Every other row is listed in the report."""
    first_cells = table.columns[report.id_column or next(iter(table.columns))]
    rows_of: defaultdict[StoredObject, list[int]] = defaultdict(list)
    for row in range(len(table)):
        found = candidates.get(row, [])
        if not found:
            report.unmatched.append(f"{table.place(row)}: {first_cells[row]}")
        elif len(found) > 1:
            report.ambiguous.append(f"{table.place(row)}: {' or '.join(each.id for each in found)}")
        elif row in contested:
            report.ambiguous.append(f"{table.place(row)}: another row is also near {found[0].id}")
        else:
            rows_of[found[0]].append(row)
    row_of = {}
    for stored, rows in rows_of.items():
        labelled = [row for row in rows if names[row]]
        if len(rows) > 1:
            places = ", ".join(map(table.place, rows))
            if len({class_identity(names[row] or "") for row in labelled}) > 1:
                report.ambiguous.append(f"{places}: different labels for {stored.id}")
                continue
            report.repeated.append(f"{places}: {stored.id}")
        row_of[stored.key] = (labelled or rows)[0]
    report.matched = len(row_of)
    return row_of


def _nothing_matched(
    table: Table, report: JoinReport, stored: Sequence[StoredObject], has_positions: bool
) -> FileError:
    if report.ambiguous:
        return FileError(table.path, f"every match is ambiguous, as {report.ambiguous[0]}")
    for name in columns_for("id", table.columns):
        if _ROUNDED_ID.fullmatch(table.columns[name][0]):
            return table.error(name, 0, "has lost digits, as in a spreadsheet; save ids as text")
    hint = "--id-column or a wider --radius" if has_positions else "--id-column"
    return FileError(
        table.path,
        f"no row matches an object (ids here look like '{stored[0].id}'; "
        f"its columns are {', '.join(table.columns)}); try {hint}",
    )
