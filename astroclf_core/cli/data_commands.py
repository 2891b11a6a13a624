"""Commands that bring data in, describe it and take it out."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import astroclf_core as engine
from astroclf_core.cli.console import list_some, print_json, print_table, progress_bar, remark
from astroclf_core.cli.options import (
    AsJson,
    ColumnRoles,
    ProjectFolder,
    RunChoice,
    assigned,
    open_or_create,
)
from astroclf_core.domain.errors import FileError, SettingError
from astroclf_core.domain.presets import class_presets


def inspect(file: Path, columns: ColumnRoles = None, as_json: AsJson = False) -> None:
    """Say how a file is read."""
    facts = engine.inspect_file(file, assigned("--column", columns))
    if as_json:
        print_json(facts)
    else:
        print("\n".join(f"{name}: {value}" for name, value in facts.items()))


def import_(
    folder: ProjectFolder,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    labels_from: Annotated[
        Literal["folders", "header"] | None,
        typer.Option(help="Label each object by its folder or its header."),
    ] = None,
    columns: ColumnRoles = None,
    channels: Annotated[
        str | None,
        typer.Option(
            metavar="PATTERN", help="How files join into objects, as {id}-{channel}; or none."
        ),
    ] = None,
    cutouts: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Cut objects from one large image at these positions."),
    ] = None,
    size: Annotated[
        str, typer.Option(help="A cut-out's side: pixels, or such as 30arcsec.")
    ] = "64",
    as_json: AsJson = False,
) -> None:
    """Add images or light curves, creating the project if need be."""
    if not any(path.exists() for path in paths):
        raise FileError(paths[0], "no such file or folder")
    if cutouts and len(paths) > 1:
        raise SettingError("--cutouts takes one image at a time")
    with open_or_create(folder) as project, progress_bar() as job:
        if cutouts:
            report = engine.import_cutouts(
                project, paths[0], cutouts, size, with_labels=bool(labels_from), job=job
            )
        else:
            roles = assigned("--column", columns)
            report = engine.import_files(
                project, paths, labels_from=labels_from, columns=roles, channels=channels, job=job
            )
    if not report.read and not report.metadata:
        list_some("skipped", report.skipped[1:])
        raise report.skipped[0] if report.skipped else FileError(paths[0], "holds no files")
    for line in report.details():
        remark(line)
    if as_json:
        by_path: dict[str, dict[Path, Any]] = {
            "skipped": {error.path: error.cause for error in report.skipped},
            "renamed": report.renamed,
            "incomplete": report.incomplete,
            "metadata": report.metadata,
        }
        plain = {key: value for key, value in vars(report).items() if key != "touched"}
        print_json(
            plain | {key: {str(p): v for p, v in each.items()} for key, each in by_path.items()}
        )
    else:
        print(report.describe())


def label(
    folder: ProjectFolder,
    table: Annotated[
        Path | None, typer.Argument(metavar="TABLE", help="CSV, FITS, ECSV or VOTable.")
    ] = None,
    id_column: Annotated[str | None, typer.Option(help="The column of object ids.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of labels.")] = None,
    labels: Annotated[bool, typer.Option(help="Take the table's labels, if it has any.")] = True,
    radius: Annotated[
        float, typer.Option(metavar="ARCSEC", help="How near a match by position must be.")
    ] = 1.0,
    rules: Annotated[
        list[str] | None,
        typer.Option(
            "--rule", metavar="'CLASS: FILTER'", help="Label by columns, as 'spiral: 0 <= T <= 9'."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Join a table: its labels and its other columns. Or label by rules on those columns."""
    from astroclf_core.workflows.rules import parse_rules

    if not table and not rules:
        raise SettingError("give a TABLE, a --rule or both")
    parsed, joined, ruled = parse_rules(rules or ()), None, None
    with engine.Project.open(folder) as project, progress_bar() as job:
        if table:
            joined = engine.join_table(
                project,
                table,
                id_column=id_column,
                label_column=label_column,
                with_labels=labels and not rules,
                radius=radius,
                job=job,
            )
        if rules:
            ruled = engine.label_by_rules(project, parsed, job=job)
    if as_json:
        print_json((asdict(joined) if joined else {}) | (asdict(ruled) if ruled else {}))
        return
    if joined:
        list_some("ambiguous", joined.ambiguous)
        list_some("repeated", joined.repeated, most=10)
        list_some("unmatched", joined.unmatched, most=10)
        print(joined.describe())
    if ruled:
        list_some("passes several rules", ruled.overlapping, most=10)
        print(ruled.describe())


def classes(
    folder: ProjectFolder,
    names: Annotated[list[str] | None, typer.Argument(help="Classes to add.")] = None,
    preset: Annotated[str | None, typer.Option(help="Add a ready-made set of classes.")] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a class.")
    ] = None,
    merge: Annotated[
        list[str] | None, typer.Option(metavar="CLASS=INTO", help="Merge two.")
    ] = None,
    key: Annotated[
        list[str] | None, typer.Option(metavar="CLASS=KEY", help="Give one a key.")
    ] = None,
) -> None:
    """List the project's classes, after any changes that are given."""
    presets = class_presets()
    if preset is not None and preset not in presets:
        raise SettingError(f"there is no preset '{preset}'; choose from {', '.join(presets)}")
    with engine.Project.open(folder) as project:
        project.add_classes([*(presets[preset].classes if preset else ()), *(names or ())])
        for option, given, change in (
            ("--rename", rename, project.rename_class),
            ("--merge", merge, project.merge_classes),
            ("--key", key, project.set_class_key),
        ):
            for name, value in assigned(option, given).items():
                change(name, value)
        print("\n".join(project.classes))


def status(folder: ProjectFolder, as_json: AsJson = False) -> None:
    """Count the project's objects, labels and runs."""
    with engine.Project.open(folder) as project:
        summary, current = project.summary(), project.current_run_id
    if as_json:
        print_json({**asdict(summary), "labelled": summary.labelled, "current_run": current})
        return
    print(
        f"{summary.describe()} Runs: {summary.runs}"
        + (f" (run {current} is current)." if current else ".")
    )
    if summary.classes:
        print_table(("class", "objects"), summary.classes.items())


def export(
    folder: ProjectFolder,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .csv, .ecsv, .fits, .vot or .astroclf file.")
    ],
    threshold: Annotated[
        float | None,
        typer.Option(help="The probability that a prediction needs for final_class. It is kept."),
    ] = None,
    model: RunChoice = None,
) -> None:
    """Write the catalogue, or a run's model as a .astroclf file."""
    is_model = out.suffix.lower() == ".astroclf"
    if model is not None and not is_model:
        raise SettingError(
            "--model picks the run for a .astroclf file; to fill the catalogue, use predict"
        )
    with engine.Project.open(folder) as project, progress_bar() as job:
        if is_model:
            print(f"Wrote the model to {engine.export_model(project, out, model)}.")
            return
        if threshold is not None:
            project.threshold = threshold
        report = engine.export(project, out, job=job)
    print(report.describe())
