"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

import astroclf_core as engine
from astroclf_core.domain.errors import SettingError

ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
ColumnRoles = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="ROLE=NAME", help="Name a photometry table's column, as time=epoch."
    ),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps, for networks.")]
RunChoice = Annotated[
    int | None, typer.Option("--model", metavar="RUN", help="By default, the current run.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, as tcp://host:8786.")
]
Where = Annotated[
    str, typer.Option(metavar="FILTER", help="Only objects that pass a filter, such as 'r < 17'.")
]


def open_or_create(folder: Path) -> "engine.Project":
    return (engine.Project.open if engine.Project.exists(folder) else engine.Project.create)(folder)


def assigned(option: str, assignments: list[str] | None) -> dict[str, str]:
    values = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingError(f"{option} {assignment}: write it as KEY=VALUE")
        values[name.strip()] = value.strip()
    return values
