"""Commands for reviewing: queues, the audit, comparisons, merges and the report."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import astroclf_core as engine
from astroclf_core.cli.console import list_some, print_json, print_table, progress_bar
from astroclf_core.cli.options import AsJson, ProjectFolder, RunChoice, Where
from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.query import Query, Queue

_LISTED = {
    each.value.replace(" ", "-"): each
    for each in Queue
    if each not in (Queue.CLASS, Queue.CONFUSION, Queue.CHOSEN)
}


def queue(
    folder: ProjectFolder,
    name: Annotated[str, typer.Argument(metavar="QUEUE", help=", ".join(_LISTED))],
    like: Annotated[list[str] | None, typer.Option(metavar="ID", help="For similar.")] = None,
    where: Where = "",
) -> None:
    """List a queue's ids, in its order."""
    if name not in _LISTED:
        raise SettingError(f"there is no queue '{name}'; choose from {', '.join(_LISTED)}")
    with engine.Project.open(folder) as project, progress_bar() as job:
        query = Query(_LISTED[name], where=where, keys=tuple(project.keys_of(like or ())))
        keys = engine.review_queue(project, query, job=job)
        ids = project.ids_of(keys)
        if not keys and not project.has_predictions:
            print("The queues that a model ranks need `astroclf predict` first.", file=sys.stderr)
    sys.stdout.writelines(f"{id_}\n" for id_ in ids)


def audit(
    folder: ProjectFolder,
    draw: Annotated[int | None, typer.Option(metavar="SIZE", help="Draw the sample, once.")] = None,
    model: RunChoice = None,
    as_json: AsJson = False,
) -> None:
    """Draw the audit sample, or show a run's scores on it with 95% intervals."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        if draw is not None:
            ids = project.ids_of(engine.draw_audit_sample(project, draw))
            if as_json:
                print_json(ids)
            else:
                print(f"Drew {len(ids):,} objects. Label them in the window.")
            return
        judged = engine.audit_predictions(project, model, job=job)
    overall = {"accuracy": judged.accuracy(), "macro_f1": judged.macro_f1()}
    per_class = judged.per_class()
    if as_json:
        print_json(
            {
                "basis": judged.basis,
                **_plain(overall),
                "per_class": {n: _plain(e) for n, e in per_class.items()},
            }
        )
        return
    print(judged.basis)
    if judged.keys:
        print("Accuracy {accuracy} and macro-F1 {macro_f1}.".format(**overall))
        print_table(
            ("class", "precision", "recall", "F1"),
            ([name, *each.values()] for name, each in per_class.items()),
        )


def _plain(estimates: dict[str, Any]) -> dict[str, Any]:
    return {name: each and each._asdict() for name, each in estimates.items()}


def compare(folder: ProjectFolder, first: int, second: int) -> None:
    """Compare two runs on the same objects."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        found = engine.compare_runs(project, first, second, job=job)
    print(found.basis)
    print_table(
        ("run", "accuracy", "macro-F1"),
        zip(found.runs, found.accuracy, found.macro_f1, strict=True),
    )
    print(found.describe())


def merge(
    folder: ProjectFolder,
    other: Annotated[
        Path, typer.Argument(metavar="OTHER", help="Their project, or its catalogue.")
    ],
    reviewer: Annotated[str | None, typer.Option(help="Their name, if not as recorded.")] = None,
) -> None:
    """Take in another reviewer's labels, and queue the conflicts."""
    with engine.Project.open(folder) as project:
        merged = engine.merge_labels(project, other, reviewer)
    list_some("unknown id", merged.unknown, most=10)
    print(merged.describe())
    if merged.pairs:
        print_table(
            ("ours", "theirs", "objects"),
            ([*pair, count] for pair, count in sorted(merged.pairs.items())),
        )


def report(
    folder: ProjectFolder,
    out: Annotated[Path, typer.Argument(metavar="OUT.html")],
    model: RunChoice = None,
) -> None:
    """Write one self-contained page: data, settings, scores, plots and label changes."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        print(f"Wrote {engine.write_report(project, out, model, job=job)}.")
