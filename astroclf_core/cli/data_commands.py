"""Commands that bring data in, describe it and take it out."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import astroclf_core as engine
from astroclf_core.cli.console import list_some, print_json, print_table, progress_bar
from astroclf_core.cli.options import AsJson, ColumnRoles, ProjectFolder, assigned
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
    as_json: AsJson = False,
) -> None:
    """Add images or light curves, creating the project if need be."""
    if not any(path.exists() for path in paths):
        raise FileError(paths[0], "no such file or folder")
    opener = engine.Project.open if engine.Project.exists(folder) else engine.Project.create
    with opener(folder) as project, progress_bar() as job:
        report = engine.import_files(
            project, paths, labels_from=labels_from, columns=assigned("--column", columns), job=job
        )
    if not report.read:
        list_some("skipped", report.skipped[1:])
        raise report.skipped[0] if report.skipped else FileError(paths[0], "holds no files")
    list_some("skipped", report.skipped)
    list_some("conflicting labels", report.conflicts)
    list_some("id taken", [f"{path} is now {id_}" for path, id_ in report.renamed.items()])
    if as_json:
        skipped = {str(error.path): error.cause for error in report.skipped}
        renamed = {str(path): id_ for path, id_ in report.renamed.items()}
        print_json({**vars(report), "skipped": skipped, "renamed": renamed})
    else:
        print(report.describe())


def label(
    folder: ProjectFolder,
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, FITS, ECSV or VOTable.")],
    id_column: Annotated[str | None, typer.Option(help="The column of object ids.")] = None,
    label_column: Annotated[str | None, typer.Option(help="The column of labels.")] = None,
    labels: Annotated[bool, typer.Option(help="Take the table's labels, if it has any.")] = True,
    radius: Annotated[
        float, typer.Option(metavar="ARCSEC", help="How near a match by position must be.")
    ] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Join a table: its labels and its other columns."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        report = engine.join_table(
            project,
            table,
            id_column=id_column,
            label_column=label_column,
            with_labels=labels,
            radius=radius,
            job=job,
        )
    if as_json:
        print_json(asdict(report))
        return
    list_some("ambiguous", report.ambiguous)
    list_some("repeated", report.repeated, most=10)
    list_some("unmatched", report.unmatched, most=10)
    print(report.describe())


def classes(
    folder: ProjectFolder,
    names: Annotated[list[str] | None, typer.Argument(help="Classes to add.")] = None,
    preset: Annotated[str | None, typer.Option(help="Add a ready-made set of classes.")] = None,
) -> None:
    """List the project's classes, after adding any that are given."""
    presets = class_presets()
    if preset is not None and preset not in presets:
        raise SettingError(f"there is no preset '{preset}'; choose from {', '.join(presets)}")
    with engine.Project.open(folder) as project:
        project.add_classes([*(presets[preset].classes if preset else ()), *(names or ())])
        print("\n".join(project.classes))


def status(folder: ProjectFolder, as_json: AsJson = False) -> None:
    """Count the project's objects, labels and runs."""
    with engine.Project.open(folder) as project:
        summary, current = project.summary(), project.current_run_id
    if as_json:
        print_json({**asdict(summary), "labelled": summary.labelled, "current_run": current})
        return
    print(
        f"{summary.objects:,} {summary.kind.plural if summary.kind else 'objects'}: "
        f"{summary.labelled:,} labelled, {summary.unsure:,} unsure, {summary.junk:,} junk. "
        f"Runs: {summary.runs}" + (f" (run {current} is current)." if current else ".")
    )
    if summary.classes:
        print_table(("class", "objects"), summary.classes.items())


def export(
    folder: ProjectFolder,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv, .ecsv, .fits or .vot file.")],
    threshold: Annotated[
        float | None,
        typer.Option(help="The probability that a prediction needs for final_class. It is kept."),
    ] = None,
) -> None:
    """Write the catalogue."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        if threshold is not None:
            project.threshold = threshold
        report = engine.export(project, out, job=job)
    print(report.describe())
