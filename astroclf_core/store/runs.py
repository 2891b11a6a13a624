"""Runs, and the labels that each was trained on."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import func, select

from astroclf_core.domain.errors import AstroclfError, Cancelled, ProjectError, cause_of
from astroclf_core.domain.runs import Run, RunPlan, RunStatus
from astroclf_core.jobs import batches
from astroclf_core.store import tables
from astroclf_core.store.classes import class_names
from astroclf_core.store.database import PAGE_ROWS, AnySelect, Database, among, put_rows
from astroclf_core.store.settings import put_setting
from astroclf_core.store.tables import run_labels, runs


class RunLabel(NamedTuple):
    object: int
    content_hash: str
    class_id: int
    is_scored: bool
    fold: int | None
    predicted_id: int | None


@contextmanager
def running(
    database: Database, plan: RunPlan, last_edit: int, versions: dict[str, str]
) -> Iterator[int]:
    """Yields a new run's id. A lock that dies with this program shows that the run is alive."""
    from filelock import FileLock

    row = {
        "plan": asdict(plan),
        "status": RunStatus.UNFINISHED,
        "started": datetime.now(UTC).isoformat(),
        "class_counts": [],
        "versions": versions,
        "last_edit": last_edit,
        "lock": (token := secrets.token_hex(8)),
    }
    lock = FileLock(path := _lock_path(database, token))
    try:
        lock.acquire()
    except OSError as error:
        raise ProjectError(path.parent, f"cannot be written: {cause_of(error)}") from error
    try:
        with database.writing(runs) as connection:
            run = connection.execute(runs.insert(), row).lastrowid
        try:
            yield run
        except BaseException as error:
            was_stopped = isinstance(error, Cancelled | KeyboardInterrupt)
            ending = (
                {"status": RunStatus.CANCELLED}
                if was_stopped
                else {"status": RunStatus.FAILED, "error": cause_of(error)}
            )
            # The disk may be full.
            with suppress(AstroclfError), database.writing(runs) as connection:
                connection.execute(runs.update().where(runs.c.id == run), ending)
            raise
    finally:
        lock.release()
        with suppress(OSError):
            path.unlink()


def _lock_path(database: Database, token: str) -> Path:
    return database.path.with_name("models") / f".{token}.lock"


def _is_held(database: Database, token: str | None) -> bool:
    from filelock import FileLock, Timeout

    if not token or not token.isalnum() or not _lock_path(database, token).exists():
        return False
    try:
        with FileLock(_lock_path(database, token), timeout=0):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def finish_run(
    database: Database, run: int, class_counts: Mapping[int, int], is_current: bool, **fields: Any
) -> None:
    done = {"status": RunStatus.DONE, "class_counts": list(class_counts.items()), **fields}
    with database.writing(runs) as connection:
        connection.execute(runs.update().where(runs.c.id == run), done)
        if is_current:
            put_setting(connection, "newest_run", run)


def find_runs(database: Database, ids: Iterable[int] | None = None) -> dict[int, Run]:
    rows = _rows(database, select(runs).order_by(runs.c.id), ids)
    names = class_names(database)
    return {row.id: _run_from(database, row, names) for row in rows}


def _rows(database: Database, statement: AnySelect, ids: Iterable[int] | None) -> Sequence[Any]:
    return database.rows(statement if ids is None else statement.where(among(runs.c.id, list(ids))))


def _run_from(database: Database, row: Any, names: Mapping[int, str]) -> Run:
    status = RunStatus(row.status)
    if status is RunStatus.UNFINISHED and not _is_held(database, row.lock):
        # It may have finished, and let go, since the row was read.
        is_still = database.scalar(select(runs.c.status).where(runs.c.id == row.id)) == status
        status = RunStatus.INTERRUPTED if is_still else status
    return Run(
        id=row.id,
        plan=RunPlan(**row.plan),
        status=status,
        started=datetime.fromisoformat(row.started),
        seconds=row.seconds,
        class_counts={names[class_id]: count for class_id, count in row.class_counts},
        scores=row.scores and _renamed(row.scores, [names[each] for each, _ in row.class_counts]),
        versions=row.versions,
        last_edit=row.last_edit,
        error=row.error,
        imported_from=row.imported_from,
        parameters=row.parameters,
        notes=tuple(row.notes or ()),
    )


def _renamed(scores: Any, classes: list[str]) -> Any:
    """Scores, and all that they hold, under the classes' present names."""
    if scores["classes"] == classes:
        return scores
    renamed = {
        **scores,
        "classes": classes,
        "per_class": dict(zip(classes, scores["per_class"].values(), strict=True)),
    }
    if "folds" in scores:
        renamed["folds"] = [_renamed(each, classes) for each in scores["folds"]]
        renamed["ends"] = [classes[scores["classes"].index(name)] for name in scores["ends"]]
        for part in ("by_age", "members", "training"):
            renamed[part] = {name: _renamed(each, classes) for name, each in scores[part].items()}
    return renamed


def run_class_ids(database: Database, ids: Iterable[int] | None = None) -> dict[int, list[int]]:
    """For each run, the classes in the order of its probabilities."""
    rows = _rows(database, select(runs.c.id, runs.c.class_counts), ids)
    return {run: [class_id for class_id, _ in counts] for run, counts in rows}


def count_finished(database: Database) -> int:
    return int(database.scalar(select(func.count()).where(runs.c.status == RunStatus.DONE)))


def put_run_labels(database: Database, run: int, labels: Iterable[RunLabel]) -> None:
    for page in batches(labels, PAGE_ROWS):
        with database.writing(run_labels) as connection:
            put_rows(connection, run_labels, [(run, *label) for label in page])


def labels_of_run(
    database: Database, run: int, keys: Iterable[int] | None = None
) -> dict[int, RunLabel]:
    statement = select(*list(run_labels.c)[1:]).where(run_labels.c.run == run)
    key = run_labels.c.object
    rows = (
        database.scan(statement, key) if keys is None else database.rows_among(statement, key, keys)
    )
    return {row[0]: RunLabel._make(row) for row in rows}


def put_run_details(database: Database, run: int, details: dict[str, Any]) -> None:
    with database.writing(tables.run_details) as connection:
        connection.execute(tables.run_details.insert(), {"run": run, "details": details})


def run_details(database: Database, run: int) -> dict[str, Any]:
    stored = tables.run_details
    return database.scalar(select(stored.c.details).where(stored.c.run == run)) or {}
