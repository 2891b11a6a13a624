"""An exception as something to show."""

import traceback
from typing import NamedTuple

from astroclf_core.domain.errors import AstroclfError, cause_of


class Failure(NamedTuple):
    message: str
    details: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """A fault of the program keeps its traceback, for the bug report."""
        if isinstance(error, AstroclfError):
            return cls(str(error))
        message = f"unexpected {type(error).__name__}: {cause_of(error)}"
        return cls(message, "".join(traceback.format_exception(error)))
