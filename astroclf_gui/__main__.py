"""The `astroclf` command."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from astroclf_core.cli.console import exit_status, run
from astroclf_gui.launch import show_window


def main(arguments: Sequence[str] | None = None) -> int:
    # Setting up the parser of every command takes a tenth of the time that the window does.
    match list(sys.argv[1:] if arguments is None else arguments):
        case []:
            return exit_status(partial(show_window, None))
        case ["open", folder] if Path(folder).is_dir():
            return exit_status(partial(show_window, Path(folder)))
    from astroclf_gui.commands import app

    return exit_status(partial(run, app, arguments))


if __name__ == "__main__":
    sys.exit(main())
