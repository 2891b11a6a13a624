"""Delimited text as people save it. The separator and the header row are found once, first."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from astroclf_core.domain.errors import FileError
from astroclf_core.formats.aliases import count_known
from astroclf_core.formats.table import MISSING, Table
from astroclf_core.jobs import batches

# Where two fit equally well the first wins: commas and spaces also turn up inside cells.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_SAMPLE_ROWS, _PAGE_ROWS = 200, 20_000
_COMMENT_MARKS = ("#", "@")
_RULE_MARKS = "-=:+` "
_KEYWORD = re.compile(r"^(?:#\s*(\w+)\s*[:=]|@(\w+))[ \t]*(.*?)[,;\t ]*$", re.MULTILINE)
_QUOTED_CELL = re.compile(r'(?<=[,;\t|])(?:"[^"]*")+')
_NUMBER = re.compile(r"[+−-]?[.,]?\d")
_UNIT = re.compile(
    r"(deg(rees?)?|rad|arcsec|arcmin|mas|h[:m ]\S*s|d[:m ]\S*s|[munμµ]?jy|(ab ?)?mag|d|days?|mjd|jd"
    r"|yr|h|hourangle|s|pix(els?)?|counts?|adu|km|[km]?pc|nm|um|angstrom|erg|[ml]sun|gauss)"
    r"(\^?-?\d)?([/.]\S+)?",
    re.IGNORECASE,
)
_GUARDED_FORMULA = re.compile(r"'+[=+\-@]")

Row = tuple[int, list[str]]
OnPage = Callable[[Table], None]
"""Sees a long table piece by piece, and so can refuse it before it fills memory."""
IsId = Callable[[str], bool]
"""Whether a first cell such as `#12` names an object, so that its row is no comment."""


def parse_table(
    path: Path, text: str, on_page: OnPage | None = None, is_id: IsId | None = None
) -> Table:
    if "\0" in text:
        raise FileError(path, "not UTF-8 text; save it as CSV UTF-8")
    samples = {mark: _sample(text, mark) for mark in _SEPARATORS if mark == "\t" or mark in text}
    separator = max(samples, key=lambda mark: _regularity(samples[mark]))
    if not _regularity(samples[separator]):
        separator = "\t"  # one column, whose cells may hold spaces
    header_line, header = _header(path, samples[separator], separator)
    units_line, units = _units(samples[separator], header_line, header)
    body = (
        (line, cells)
        for line, cells in _rows(text, separator, strict=text.count('"') % 2 == 1)
        if line > units_line and cells != header and _is_data(cells, is_id)
    )
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in header]
    try:
        for page in batches(body, _PAGE_ROWS):
            parts = _columns_of(path, page, len(header), is_spaced=separator == " ")
            lines += [line for line, _ in page]
            for column, part in zip(columns, parts, strict=True):
                column += part
            if on_page and len(lines) >= _PAGE_ROWS:
                on_page(Table(path, _named(header, parts), lines[-len(page) :]))
    except csv.Error as error:
        raise FileError(path, f"a quotation mark is left open or misplaced ({error})") from error
    if "'" in text:  # undo the apostrophe that keeps a formula as text in a spreadsheet
        columns = [[_unguarded(cell) for cell in column] for column in columns]
    above = "\n".join(text[: 2**20].splitlines()[: header_line - 1])
    keywords = {key or bare: value for key, bare, value in _KEYWORD.findall(above)}
    return Table(path, _named(header, columns), lines, units, separator, keywords)


def _columns_of(path: Path, rows: list[Row], width: int, is_spaced: bool) -> list[list[str]]:
    for line, cells in rows:
        if len(cells) != width:
            if any(cells[width:]) or is_spaced:
                counts = f"{len(cells)} values, but the header has {width} names"
                raise FileError(path, f"line {line} has {counts}")
            cells[:] = (cells + [""] * width)[:width]
    return [list(column) for column in zip(*(cells for _, cells in rows), strict=True)]


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    """Rows that hold anything, with their line numbers."""
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    # A quotation mark in a comment must not open a cell.
    lines = (
        line.replace('"', "") if line[:1] == "#" and '"' in _QUOTED_CELL.sub("", line) else line
        for line in lines
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    for cells in reader:
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            yield reader.line_num, stripped


def _sample(text: str, separator: str) -> list[Row]:
    try:
        return list(islice(_rows(text[: 2**20], separator), _SAMPLE_ROWS))
    except csv.Error:
        return []


def _is_remark(cells: list[str]) -> bool:
    """A comment, or a line ruled across the table."""
    is_rule = cells[0][:1] in _RULE_MARKS and not "".join(cells).strip(_RULE_MARKS)
    return is_rule or cells[0].startswith(_COMMENT_MARKS)


def _is_data(cells: list[str], is_id: IsId | None) -> bool:
    return not _is_remark(cells) or cells[0][:1] == "@" or bool(is_id and is_id(cells[0]))


def _units(sample: list[Row], header_line: int, header: list[str]) -> tuple[int, dict[str, str]]:
    """The header's last line, which may give units for columns of numbers, as VizieR's does."""
    below = [row for row in sample if row[0] > header_line and not _is_remark(row[1])]
    if len(below) < 2:
        return header_line, {}
    (line, cells), *rest = below
    units = {place: cell.strip('[]()"') for place, cell in enumerate(cells)}
    units = {place: unit for place, unit in units.items() if unit.lower() not in MISSING}
    are_units = all(
        _UNIT.fullmatch(unit) and any(_NUMBER.match("".join(row[place:][:1])) for _, row in rest)
        for place, unit in units.items()
    )
    if not units or not are_units or max(units) >= len(header):
        return header_line, {}
    return line, {header[place]: unit for place, unit in units.items()}


def _usual_width(sample: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in sample if not _is_remark(cells))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _regularity(sample: list[Row]) -> float:
    """The share of rows that this separator splits, counting evenly split rows for more."""
    width = _usual_width(sample)
    widths = [len(cells) for _, cells in sample if not _is_remark(cells)]
    if width < 2:
        return 0
    has_names = any(count_known(_as_names(cells)) for _, cells in sample if len(cells) >= width)
    return sum((each > 1) + 0.2 * (each == width) for each in widths) / len(widths) + has_names


def _as_names(cells: list[str]) -> list[str]:
    return [cells[0].lstrip("# "), *cells[1:]]


def _header(path: Path, sample: list[Row], separator: str) -> Row:
    """The full-width row with the most familiar names, or else the first full-width row."""
    width = _usual_width(sample)
    # Some programs end each row with a separator, and not the header.
    if width > 1 and not any(
        cells[-1] for _, cells in sample if len(cells) == width and not _is_remark(cells)
    ):
        width -= 1
    candidates = []
    for line, cells in sample:
        names = _as_names(cells)
        if separator == " ":
            names = [name.rstrip(",") for name in names if name]
        is_title = width > 1 and sum(map(bool, names)) < 2
        if len(names) >= width > 0 and not is_title:
            rank = (count_known(names), not _is_remark(cells), sum(map(bool, names)) >= width - 1)
            candidates.append((rank, -line, names))
    if not candidates:
        raise FileError(path, "holds no table")
    _, line, names = max(candidates)
    return -line, names


def _unguarded(cell: str) -> str:
    return cell[1:] if _GUARDED_FORMULA.match(cell) else cell


def _named(header: list[str], columns: list[list[str]]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for number, name in enumerate(header):
        cells = columns[number]
        if name or any(cells):
            name = " ".join(_unguarded(name).split()) or f"column {number + 1}"
            named[f"{name} ({number + 1})" if name in named else name] = cells
    return named
