"""Commands that look after a project, and get it to the observatory."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

import astroclf_core as engine
from astroclf_core.cli.console import list_some, print_json, progress_bar, remark
from astroclf_core.cli.options import AsJson, ProjectFolder, open_or_create
from astroclf_core.domain.errors import AstroclfError, FileError, SettingError


def relink(
    folder: ProjectFolder, places: Annotated[list[Path], typer.Argument(metavar="FOLDER...")]
) -> None:
    """Find moved files again, by their content."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        report = engine.relink(project, places, job=job)
    list_some("missing", report.missing, most=10)
    print(report.describe())


def restore(
    folder: ProjectFolder,
    backup: Annotated[str | None, typer.Argument(help="A backup's name, or latest.")] = None,
) -> None:
    """List the backups, or go back to one."""
    if backup:
        print(engine.restore_backup(folder, backup))
    elif found := engine.list_backups(folder):
        print("\n".join(each.name for each in found))
    else:
        raise FileError(folder, "has no backups")


def pack(folder: ProjectFolder, out: Annotated[Path, typer.Argument(metavar="OUT")]) -> None:
    """Copy a project with its images and pretrained weights."""
    with engine.Project.open(folder) as project, progress_bar() as job:
        report = engine.pack(project, out, job=job)
    list_some("missing", report.missing, most=10)
    print(report.describe())


def watch(
    folder: ProjectFolder,
    incoming: Annotated[Path, typer.Argument(metavar="FOLDER")],
    interval: Annotated[float, typer.Option(min=0.05, help="Seconds between looks.")] = 2.0,
    once: Annotated[bool, typer.Option("--once", help="Take what is there, and end.")] = False,
) -> None:
    """Import and classify files as they arrive, until Ctrl+C."""
    with open_or_create(folder) as project:
        watcher = engine.Watcher(project, incoming)
        watcher.ready()
        while True:
            time.sleep(interval)
            try:
                if delivery := watcher.poll():
                    for line in delivery.imported.details():
                        remark(line)
                    print(time.strftime("%H:%M:%S"), delivery.describe(), flush=True)
            except AstroclfError as error:  # one bad moment must not end the night's watch
                if once:
                    raise
                remark(str(error))
            if once:
                return


def weights(
    action: Annotated[Literal["list", "fetch", "add"], typer.Argument()] = "list",
    names: Annotated[
        list[str] | None, typer.Argument(help="Names to fetch, or folders to add.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="What to call an added folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """List, fetch or add pretrained encoders."""
    from astroclf_core.store import encoders

    if (action == "list") == bool(names):
        raise SettingError("give names to `weights fetch`, or folders to `weights add`")
    with progress_bar() as job:
        for each in names or ():
            if action == "fetch":
                encoders.fetch_encoder(each, job)
            else:
                encoders.add_encoder(
                    Path(each), name or Path(each).resolve().name, encoders.user_folder()
                )
    found = {
        key: str(folder) for key, folder in encoders.encoders_in([encoders.user_folder()]).items()
    }
    if as_json:
        print_json(found)
    else:
        print(
            "\n".join(f"{key}  {folder}" for key, folder in found.items())
            or f"No weights in {encoders.user_folder()}."
        )
