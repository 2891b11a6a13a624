"""What the commands print, and how a mistake ends them."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from astroclf_core.domain.errors import AstroclfError, FileError, cause_of
from astroclf_core.jobs import Job, Progress

if TYPE_CHECKING:  # the window starts without it
    import typer


def exit_status(command: Callable[[], object]) -> int:
    """A user's mistake prints one line, and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # class names may be in any script
    try:
        status = command()
    except AstroclfError as error:
        return _complain(str(error), 1)
    except OSError as error:
        return _complain(str(FileError(error.filename or "astroclf", cause_of(error))), 1)
    return status if isinstance(status, int) else 0


def run(app: "typer.Typer", arguments: Sequence[str] | None) -> object:
    import typer

    try:
        return app(arguments, prog_name="astroclf", standalone_mode=False)
    except typer.Abort:
        return _complain("cancelled", 130)
    except typer.TyperException as error:
        return _complain(f"{error.format_message()} See --help.", 2)


def _complain(message: str, status: int) -> int:
    remark(f"astroclf: {' '.join(message.splitlines())}")
    return status


def remark(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def list_some(heading: str, entries: Sequence[Any], most: int | None = None) -> None:
    for entry in entries[:most]:
        remark(f"{heading}: {entry}")
    if most is not None and len(entries) > most:
        remark(f"{heading}: and {len(entries) - most:,} more")


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for number, title in enumerate(header):
        table.add_column(title, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(figure, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def figure(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


@contextmanager
def progress_bar() -> Iterator[Job]:
    """A job that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield Job(on_notice=remark)
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[left]}"),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("", total=None, left="")

        def show(now: Progress) -> None:
            nonlocal bar
            if not now.done:  # a bar cannot go back to having no total
                bars.remove_task(bar)
                bar = bars.add_task(now.stage, total=now.total or None, left="")
            bars.update(bar, completed=now.done, left=now.time_left)

        yield Job(show, partial(bars.console.print, markup=False, highlight=False))
