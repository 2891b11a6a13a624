"""What this computer has for astroclf. It looks only at the computer itself."""

import platform
from importlib.metadata import version
from typing import Any

from astroclf_core.domain.errors import AstroclfError
from astroclf_gui.launch import check_display, missing_packages


def examine() -> dict[str, Any]:
    from joblib import cpu_count

    from astroclf_core.store import encoders

    return {
        "astroclf": version("astroclf"),
        "python": platform.python_version(),
        "cores": cpu_count(),
        "device": _device(),
        "window": _window(),
        "missing_packages": missing_packages(with_x11=True),
        "weights_folder": str(encoders.user_folder()),
        "weights": list(encoders.encoders_in([encoders.user_folder()])),
    }


def _device() -> str:
    try:
        from astroclf_core.networks.devices import pick_hardware

        return f"{pick_hardware('auto')}, with torch {version('torch')}"
    except (ImportError, OSError, RuntimeError) as error:
        return f"none: torch does not load ({error})"


def _window() -> str:
    try:
        check_display()
    except AstroclfError as error:
        return str(error)
    return f"can open, with PySide6 {version('PySide6-Essentials')}"
