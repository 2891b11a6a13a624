"""The command line: the engine's commands, and those that open a window."""

from pathlib import Path
from typing import Annotated

import typer

import astroclf_core as engine
from astroclf_core.cli.app import build_app
from astroclf_core.cli.console import print_json, progress_bar
from astroclf_core.cli.options import AsJson, ProjectFolder
from astroclf_gui.launch import check_display, show_window

app = build_app()


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Label, classify and review astronomical images and light curves.

    With no command, it opens the window.
    """
    if show_version:
        from importlib.metadata import version

        print(f"astroclf {version('astroclf')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        show_window(None)


@app.command("open")
def open_(folder: ProjectFolder) -> None:
    """Open a project in the window."""
    show_window(folder)


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(help="An empty folder. By default, a temporary one.")
    ] = None,
    kind: Annotated[str, typer.Option(help="galaxies, supernovae or sunspots.")] = "galaxies",
    no_window: Annotated[bool, typer.Option("--no-window", help="Only build it.")] = False,
) -> None:
    """Build a simulated project, train it and open it."""
    if not no_window:
        check_display()
    with progress_bar() as job:
        folder = engine.build_demo(folder, kind, job=job)
    print(f"The simulated {kind} are in {folder}", flush=True)
    if not no_window:
        show_window(folder)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Report the device, Qt's system libraries and the weights at hand."""
    from astroclf_gui.doctor import examine

    facts = examine()
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        shown = ", ".join(value) or "none" if isinstance(value, list) else value
        print(f"{name.replace('_', ' ')}: {shown}")
