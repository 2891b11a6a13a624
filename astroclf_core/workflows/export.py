"""The catalogue: one row an object."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from astroclf_core.domain.errors import FileError
from astroclf_core.domain.fits import fit_status
from astroclf_core.domain.objects import Column, Kind
from astroclf_core.domain.records import OK, ObjectRecord, Prediction
from astroclf_core.domain.runs import Run
from astroclf_core.formats.catalogue_writers import Field, Page, write_catalogue
from astroclf_core.jobs import Job, batches
from astroclf_core.project import Project
from astroclf_core.review.doubt import doubt
from astroclf_core.store import columns, objects, predictions
from astroclf_core.store.notes import has_notes, notes_of

NOT_PREDICTED = "not predicted"

_ROWS_PER_PAGE = 10_000
_NOTHING = Prediction(0, NOT_PREDICTED, None, {}, False, None)


@dataclass(frozen=True)
class ExportReport:
    path: Path
    rows: int
    caution: str = ""
    """Why the predictions may not be the ones that the user expects."""

    def describe(self) -> str:
        return f"Wrote {self.rows:,} rows to {self.path}. {self.caution}".strip()


def export(
    project: Project, path: Path | str, *, keys: Sequence[int] | None = None, job: Job | None = None
) -> ExportReport:
    """Write the catalogue. The suffix picks CSV, ECSV, FITS or VOTable."""
    path, job = Path(path), job or Job()
    stored_path = project.relative(Path(os.path.realpath(path)))
    if any(objects.files_at(project.database, [stored_path])):
        raise FileError(path, "is one of the project's data files; choose another name")
    chosen, classes = project.select() if keys is None else keys, project.classes
    with_notes = has_notes(project.database)
    own_columns = columns.all_columns(project.database)
    applied = {run: project.run(run) for run in predictions.runs_in_catalogue(project.database)}
    is_stale = any(project.changes_since(run) for run in applied.values() if run.scores)
    threshold, has_fits = project.threshold, project.kind is Kind.LIGHTCURVE

    has_padded_ids = False

    def pages() -> Iterator[Page]:
        nonlocal has_padded_ids
        for batch in batches(chosen, _ROWS_PER_PAGE):
            rows = [
                _row(record, classes, applied, threshold) + (_fit(record) if has_fits else [])
                for record in project.records(batch)
            ]
            has_padded_ids |= any(row[0].isdigit() and row[0][:-1].startswith("0") for row in rows)
            own = [_own_values(project, batch, *pair) for pair in own_columns.items()]
            notes = [list(map(notes_of(project.database, batch).get, batch))] if with_notes else []
            yield [*zip(*rows, strict=True), *notes, *own]
            job.advance(len(batch))

    header = {
        "creator": f"astroclf {version('astroclf')}",
        "runs": [{"run": run.id, **asdict(run.plan)} for run in applied.values()],
        "thresh": threshold,
        "lblchang": is_stale,
    }
    job.begin("Exporting", len(chosen))
    write_catalogue(
        path, _fields(classes, has_fits, with_notes, list(own_columns.values())), pages(), header
    )
    caution = "Labels have changed since training." if is_stale else ""
    if project.current_run_id not in (None, *applied):
        caution = f"Run {project.current_run_id} is not in it: predict first."
    if has_padded_ids and path.suffix.lower() == ".csv":
        caution += " CSV has no types: read the ids as text to keep their leading zeros."
    return ExportReport(path, len(chosen), caution.strip())


def _fields(
    classes: Sequence[str], has_fits: bool, with_notes: bool, own: Sequence[Column]
) -> list[Field]:
    fields = [
        Field("id", str),
        Field("ra", float, "deg"),
        Field("dec", float, "deg"),
        Field("label", str),
        Field("label_source", str),
        Field("predicted", str),
        *(Field(f"p_{name}", float) for name in classes),
        Field("final_class", str),
        Field("run", int),
        Field("held_out", bool),
        Field("doubt", float),
        Field("outlier", float),
        Field("status", str),
        Field("flag", str),
        *([Field("fit_status", str), Field("reduced_chi2", float)] if has_fits else []),
        *([Field("note", str)] if with_notes else []),
    ]
    reserved = {field.name.lower() for field in fields}
    for column in own:
        name = column.name
        while name.lower() in reserved or any(field.name == name for field in fields):
            name = f"user_{name}"
        fields.append(Field(name, float if column.is_numeric else str, column.unit))
    return fields


def _row(
    record: ObjectRecord, classes: Sequence[str], runs: Mapping[int, Run], threshold: float
) -> list[Any]:
    label, prediction = record.label, record.prediction or _NOTHING
    is_ok = prediction.status == OK
    # A person's "junk" or "unsure" is a decision too, and no prediction overrides it.
    is_trusted = prediction.confidence >= threshold and label.flag is None
    return [
        record.id,
        *(record.position or (None, None)),
        label.class_name,
        label.source.value if label.text and label.source else None,
        prediction.predicted,
        *(_short(prediction.probabilities.get(name, 0.0)) if is_ok else None for name in classes),
        label.class_name or (prediction.predicted if is_trusted else None),
        prediction.run or None,
        prediction.is_held_out,
        _short(doubt(record, runs)),
        _short(prediction.outlier),
        prediction.status,
        label.flag and label.flag.value,
    ]


def _fit(record: ObjectRecord) -> list[Any]:
    chi2 = (record.prediction or _NOTHING).reduced_chi2
    return [fit_status(chi2), _short(chi2)]


def _short(value: float | None) -> float | None:
    """Without the digits that float32 never had."""
    return None if value is None else float(f"{value:.7g}")


def _own_values(project: Project, keys: list[int], column_id: int, column: Column) -> list[Any]:
    found = columns.column_values(project.database, column_id, keys)
    values = [found.get(key) for key in keys]
    if column.is_numeric:
        return values
    return [f"{value:.15g}" if isinstance(value, float) else value for value in values]
