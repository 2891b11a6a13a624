"""A table as its file spelt it. Cells stay text until asked for as numbers, so `007` survives."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from astroclf_core.domain.arrays import Floats
from astroclf_core.domain.errors import FileError
from astroclf_core.domain.labels import folded

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?")
MISSING = frozenset(
    ("", "nan", "na", "n/a", "null", "-", "--", "---", "?", "...", *_SPREADSHEET_ERRORS)
)

_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_COMMA_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# Spaces, or both marks at once, leave no doubt which mark groups the thousands.
_PLAINLY_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+|(?<=[ ']\d{3})|(?<=.{8}))"
)
_POINT_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, list[str]]
    lines: list[int]
    """Each row's line in a text file, or its number in any other."""
    units: dict[str, str] = field(default_factory=dict)
    separator: str | None = None
    keywords: dict[str, str] = field(default_factory=dict)
    """From the file's metadata, or from remarks above the header such as `# survey: ZTF`."""

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> str:
        """The column that the user means by `name`."""
        matches = [column for column in self.columns if folded(column) == folded(name)]
        if name not in self.columns and len(matches) != 1:
            raise FileError(self.path, f"no column '{name}'; it has {', '.join(self.columns)}")
        return name if name in self.columns else matches[0]

    def texts(self, name: str) -> list[str | None]:
        return [None if cell.lower() in MISSING else cell for cell in self.columns[name]]

    def plain_cell(self, name: str, row: int) -> str:
        """With a decimal point, if it is a number."""
        cell = self.columns[name][row]
        return (
            cell.replace(",", ".")
            if _DECIMAL_COMMA.fullmatch(cell) and self._has_decimal_commas
            else cell
        )

    def without_prefix(self, name: str, characters: str) -> "Table":
        stripped = [cell.lstrip(characters) for cell in self.columns[name]]
        return replace(self, columns={**self.columns, name: stripped})

    def numbers(self, name: str, complaint: str = "is not a number") -> Floats:
        """NaN where missing. Raises `FileError` for a cell that is not plainly a number."""
        cells = self.columns[name]
        joined = "".join(cells)
        if "_" not in joined and ("." not in joined or not self._has_decimal_commas):
            try:
                return np.array(cells, float)
            except ValueError:
                pass
        proves_point = any("." in cell and not _POINT_GROUPED.fullmatch(cell) for cell in cells)
        return np.array(
            [self._number(name, row, proves_point, complaint) for row in range(len(cells))], float
        )

    def _number(self, name: str, row: int, proves_point: bool, complaint: str) -> float:
        cell = unicodedata.normalize("NFKC", self.columns[name][row]).replace("−", "-")
        if cell.lower() in MISSING or cell.lower() == "none":
            return np.nan
        if grouped := _PLAINLY_GROUPED.fullmatch(cell):
            cell = cell.replace(grouped[1], "")
        elif self._has_decimal_commas:
            is_ambiguous = not proves_point and _POINT_GROUPED.fullmatch(cell)
        else:
            is_ambiguous = _COMMA_GROUPED.fullmatch(cell)
        if not grouped and is_ambiguous:
            raise self.error(name, row, "may hold decimals or thousands; save it ungrouped")
        try:
            return float(cell.replace(",", ".").replace("_", " "))
        except ValueError:
            raise self.error(name, row, complaint) from None

    @cached_property
    def _has_decimal_commas(self) -> bool:
        with_commas = (cells for cells in self.columns.values() if "," in "".join(cells))
        return any(
            _DECIMAL_COMMA.fullmatch(cell)
            and (self.separator == ";" or not _COMMA_GROUPED.fullmatch(cell))
            for cells in with_commas
            for cell in cells
        )

    def error(self, name: str, row: int, complaint: str) -> FileError:
        return FileError(
            self.path, f"{self.place(row)}: {name} '{self.columns[name][row]}' {complaint}"
        )

    def place(self, row: int) -> str:
        return f"{'row' if self.separator is None else 'line'} {self.lines[row]}"
