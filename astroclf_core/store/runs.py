"""Runs, and the labels that each was trained on."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select

from astroclf_core.domain.runs import Run, RunPlan, RunStatus
from astroclf_core.jobs import batches
from astroclf_core.store import tables
from astroclf_core.store.classes import class_names
from astroclf_core.store.database import PAGE_ROWS, Database, put_rows
from astroclf_core.store.settings import put_setting
from astroclf_core.store.tables import run_labels, runs


class RunLabel(NamedTuple):
    object: int
    content_hash: str
    class_id: int
    is_scored: bool
    fold: int | None
    predicted_id: int | None


def begin_run(database: Database, plan: RunPlan, last_edit: int, versions: dict[str, str]) -> int:
    row = {
        "plan": asdict(plan),
        "status": RunStatus.UNFINISHED,
        "started": datetime.now(UTC).isoformat(),
        "class_counts": [],
        "versions": versions,
        "last_edit": last_edit,
    }
    with database.writing(runs) as connection:
        return connection.execute(runs.insert(), row).lastrowid


def finish_run(
    database: Database, run: int, class_counts: Mapping[int, int], is_current: bool, **fields: Any
) -> None:
    done = {"status": RunStatus.DONE, "class_counts": list(class_counts.items()), **fields}
    with database.writing(runs) as connection:
        connection.execute(runs.update().where(runs.c.id == run), done)
        if is_current:
            put_setting(connection, "newest_run", run)


def abandon_run(database: Database, run: int, status: RunStatus, error: str | None) -> None:
    with database.writing(runs) as connection:
        connection.execute(
            runs.update().where(runs.c.id == run), {"status": status, "error": error}
        )


def find_runs(database: Database, ids: Iterable[int] | None = None) -> dict[int, Run]:
    statement = select(runs).order_by(runs.c.id)
    rows = list(
        database.rows(statement) if ids is None else database.rows_among(statement, runs.c.id, ids)
    )
    names = class_names(database)
    return {row.id: _run_from(row, names) for row in rows}


def _run_from(row: Any, names: Mapping[int, str]) -> Run:
    return Run(
        id=row.id,
        plan=RunPlan(**row.plan),
        status=RunStatus(row.status),
        started=datetime.fromisoformat(row.started),
        seconds=row.seconds,
        class_counts={names[class_id]: count for class_id, count in row.class_counts},
        scores=row.scores,
        versions=row.versions,
        last_edit=row.last_edit,
        error=row.error,
        imported_from=row.imported_from,
        parameters=row.parameters,
        notes=tuple(row.notes or ()),
    )


def run_class_ids(database: Database, ids: Iterable[int]) -> dict[int, list[int]]:
    """For each run, the classes in the order of its probabilities."""
    rows = database.rows_among(select(runs.c.id, runs.c.class_counts), runs.c.id, ids)
    return {run: [class_id for class_id, _ in counts] for run, counts in rows}


def count_finished(database: Database) -> int:
    return int(database.scalar(select(func.count()).where(runs.c.status == RunStatus.DONE)))


def put_run_labels(database: Database, run: int, labels: Iterable[RunLabel]) -> None:
    for page in batches(labels, PAGE_ROWS):
        with database.writing(run_labels) as connection:
            put_rows(connection, run_labels, [(run, *label) for label in page])


def labels_of_run(database: Database, run: int) -> dict[int, RunLabel]:
    statement = select(*list(run_labels.c)[1:]).where(run_labels.c.run == run)
    rows = database.scan(statement, run_labels.c.object)
    return {row[0]: RunLabel._make(row) for row in rows}


def put_run_details(database: Database, run: int, details: dict[str, Any]) -> None:
    with database.writing(tables.run_details) as connection:
        connection.execute(tables.run_details.insert(), {"run": run, "details": details})


def run_details(database: Database, run: int) -> dict[str, Any]:
    stored = tables.run_details
    return database.scalar(select(stored.c.details).where(stored.c.run == run)) or {}
