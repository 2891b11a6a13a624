"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Where = Annotated[
    str, typer.Option(metavar="FILTER", help="Only objects that pass a filter, such as 'r < 17'.")
]
