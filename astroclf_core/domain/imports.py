"""Importing a library without a slow optional one that it would bring in."""

import sys
from importlib import import_module
from typing import Any


def import_without(wanted: str, unwanted: str) -> Any:
    is_ours = sys.modules.setdefault(unwanted, None) is None  # type: ignore[arg-type]
    try:
        return import_module(wanted)
    finally:
        if is_ours:
            sys.modules.pop(unwanted, None)
