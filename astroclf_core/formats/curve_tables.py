"""Light curves from any table: one object or many, in fluxes or in magnitudes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from astroclf_core.domain.arrays import Bools, Floats
from astroclf_core.domain.errors import FileError, NotALightCurve, UnclearColumns
from astroclf_core.domain.lightcurve import CurveEntry, LightCurve
from astroclf_core.formats.aliases import (
    aliases_of,
    are_equally_telling,
    columns_for,
    plain_name,
    survey_of_columns,
)
from astroclf_core.formats.fluxes import (
    FLUXCAL_ZERO_POINT,
    LIMIT_SIGMA,
    MICROJANSKY_PER_UNIT,
    microjansky,
    to_ab,
)
from astroclf_core.formats.limits import check_point_count
from astroclf_core.formats.table import Table
from astroclf_core.formats.transients import Keywords

ROLES = ("id", "time", "band", "flux", "flux_error", "magnitude", "magnitude_error", "zero_point")
"""Those that the user may assign to a column."""

_JD_OF_MJD_ZERO = 2_400_000.5
_ISO_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?(?!\d)")
_UNIT_IN_NAME = re.compile(r"(?:^|flux|[\W_])((?:micro|[munμ])?jy)\W*$")
_YES, _NO = ("1", "1.0", "t", "true", "y", "yes"), ("0", "-1", "-1.0", "f", "false", "n", "no")
_FAINTEST_MAGNITUDE = 50
_LATEST_JD = 2_600_000
_ID_ENDINGS = ("objectid", "objid", "targetid", "transientid", "starid", "iauname", "targetname")
_FILE_COLUMNS = ("filename", "file", "stem", "image")


class _Fluxes(NamedTuple):
    flux: Floats
    error: Floats
    is_limit: Bools
    is_calibrated: bool = True


class _Reader:
    def __init__(self, table: Table, assigned: Mapping[str, str]) -> None:
        self.table, self.assigned = table, assigned
        self.header = Keywords(table.keywords)

    def find(self, role: str) -> str | None:
        if role in self.assigned:
            return self.table.find(self.assigned[role])
        if not (names := columns_for(role, self.table.columns)):
            return None
        first, *others = names
        for other in others if role in ROLES else ():
            if (
                are_equally_telling(first, other)
                and self.table.columns[first] != self.table.columns[other]
            ):
                choice = f"choose with --column {role}=NAME"
                raise UnclearColumns(
                    self.table.path, f"both '{first}' and '{other}' may be the {role}; {choice}"
                )
        return first

    def need(self, role: str) -> str:
        if (name := self.find(role)) is None:
            error = NotALightCurve if role in ("time", "magnitude") else UnclearColumns
            raise error(
                self.table.path,
                f"not a light curve: it has no {role} column (name one with --column {role}=NAME, "
                "or join a catalogue with `astroclf label`)",
            )
        return name

    def texts(self, role: str, default: str = "") -> list[str]:
        """A column, or else the header's one value for every row."""
        if name := self.find(role):
            return self.table.columns[name]
        return [self.header.text(*aliases_of(role)) or default] * len(self.table)

    def answers(self, role: str, spellings: tuple[str, ...]) -> Bools:
        return np.array([text.lower() in spellings for text in self.texts(role)], bool)

    def mjd(self) -> Floats:
        name = self.need("time")
        if any(map(_ISO_DATE.match, self.table.columns[name])):
            return np.array([self._iso_mjd(name, row) for row in range(len(self.table))])
        days = self.table.numbers(name, "is not an MJD, a JD or a date like 2024-03-01T02:30")
        for row in np.flatnonzero(days > _LATEST_JD)[:1]:
            raise self.table.error(name, int(row), "is no MJD or JD; write a date as 2024-03-01")
        return np.where(days > _JD_OF_MJD_ZERO, days - _JD_OF_MJD_ZERO, days)

    def _iso_mjd(self, name: str, row: int) -> float:
        date, time = re.split(r"[T ]|$", self.table.columns[name][row] + " ", maxsplit=1)
        try:
            year, month, day = re.split(r"[-/.]", date, maxsplit=2)
            whole, _, fraction = day.partition(".")
            text = f"{year}-{month:0>2}-{whole:0>2}T{time.strip() or '00:00'}"
            moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            return 40_587 + seconds / 86_400 + float(f"0.{fraction}")
        except ValueError:
            raise self.table.error(name, row, "is not a date like 2024-03-01T02:30") from None

    def fluxes(self) -> _Fluxes:
        """Fluxes keep faint and negative points, so they win wherever their scale is known."""
        flux_name = self.find("flux")
        scale = self._flux_scale(flux_name) if flux_name else None
        is_preferred = "flux" in self.assigned or scale is not None or not self.find("magnitude")
        if not flux_name or "magnitude" in self.assigned or not is_preferred:
            return self._from_magnitudes()
        flux, error = self.table.numbers(flux_name), self.table.numbers(self.need("flux_error"))
        flux = np.where(np.isin(flux, (-999, -9999, -99999)) | (error == 99.99), np.nan, flux)
        is_limit, factor = self.answers("is_limit", _YES), 1.0 if scale is None else scale
        error = np.where(is_limit, np.abs(flux) / LIMIT_SIGMA, error)
        return _Fluxes(
            np.where(is_limit, 0, flux) * factor, error * factor, is_limit, scale is not None
        )

    def _flux_scale(self, name: str) -> Floats | float | None:
        """µJy for each unit of the column."""
        in_name = _UNIT_IN_NAME.search(name.casefold())
        unit = self.table.units.get(name, "").casefold() or (in_name[1] if in_name else "")
        if unit in MICROJANSKY_PER_UNIT:
            return MICROJANSKY_PER_UNIT[unit]
        zero_point: Floats | float | None = self.header.number(*aliases_of("zero_point"))
        if plain_name(name) == "fluxcal":
            zero_point = FLUXCAL_ZERO_POINT
        elif column := self.find("zero_point"):
            zero_point = self.table.numbers(column)
        return None if zero_point is None else microjansky(zero_point) * self._to_ab()

    def _from_magnitudes(self) -> _Fluxes:
        table, name = self.table, self.need("magnitude")
        is_limit = np.array([cell.startswith((">", "<")) for cell in table.columns[name]])
        is_limit |= self.answers("is_limit", _YES)
        magnitude = _plausible(table.without_prefix(name, "<>= ").numbers(name))
        scatter = _plausible(table.numbers(self.need("magnitude_error")))
        if depth := self.find("limit"):
            limit = _plausible(table.numbers(depth))
            is_limit |= np.isnan(magnitude) & ~np.isnan(limit)
            magnitude = np.where(np.isnan(magnitude), limit, magnitude)
        flux = microjansky(magnitude) * self._to_ab()
        error = flux * np.where(is_limit, 1 / LIMIT_SIGMA, 0.4 * np.log(10) * scatter)
        flux = np.where(self.answers("is_positive", _NO), -flux, flux)  # a difference image's sign
        return _Fluxes(np.where(is_limit, 0, flux), error, is_limit)

    def _to_ab(self) -> Floats:
        return to_ab(self.table.path, self.texts("system"), self.texts("band"))

    def rows_by_object(self, rows: list[int]) -> dict[str | None, list[int]]:
        if (name := self.id_column()) is None:
            return {None: rows}
        found: dict[str | None, list[int]] = defaultdict(list)
        for row in rows:
            if not (id_ := " ".join(self.table.columns[name][row].split())):
                raise self.table.error(name, row, "is empty")
            found[id_].append(row)
        return found

    def id_column(self) -> str | None:
        if "id" in self.assigned:
            return self.find("id")
        columns = self.table.columns
        likely = [name for name in columns if plain_name(name).endswith(_ID_ENDINGS)]
        # A column that never repeats numbers the measurements, and one of files names exposures.
        for name in (*columns_for("id", columns), *likely):
            if plain_name(name) not in _FILE_COLUMNS and not 1 < len(self.table) == len(
                set(columns[name])
            ):
                return name
        return None


def _plausible(magnitudes: Floats) -> Floats:
    return np.where(np.abs(magnitudes) < _FAINTEST_MAGNITUDE, magnitudes, np.nan)


def point_counter(assigned: Mapping[str, str]) -> Callable[[Table], None]:
    """Given a table's pages in turn, it refuses an overlong curve as soon as that shows."""
    points: Counter[str] = Counter()

    def count(page: Table) -> None:
        reader = _Reader(page, assigned)
        if reader.find("time") and (reader.find("flux_error") or reader.find("magnitude_error")):
            name = reader.id_column()
            points.update(page.columns[name] if name else {"": len(page)})
            check_point_count(page.path, max(points.values()))

    return count


def curves_in(table: Table, assigned: Mapping[str, str]) -> list[CurveEntry]:
    """`assigned` names the column for any of `ROLES`; the others are found by their names."""
    reader = _Reader(table, assigned)
    mjd = reader.mjd()
    if not np.isfinite(mjd).any():
        raise FileError(table.path, "the table has no rows with a time")
    flux, error, is_limit, is_calibrated = reader.fluxes()
    if flags := reader.find("bad_if_set"):
        is_bad = [cell not in ("", "0", "0.0") for cell in table.columns[flags]]
        error = np.where(is_bad, np.nan, error)
    band = np.array([re.sub(r"^(\d)\.0$", r"\1", text) for text in reader.texts("band", "clear")])
    surveys = reader.texts("survey", survey_of_columns(table.columns))
    entries = []
    for name, rows in reader.rows_by_object(np.flatnonzero(np.isfinite(mjd)).tolist()).items():
        columns = mjd[rows], band[rows], flux[rows], error[rows], is_limit[rows]
        # Points from several surveys are told apart only by their band names.
        survey = (
            min(surveys[row] for row in rows) if len({surveys[row] for row in rows}) == 1 else ""
        )
        curve = LightCurve.from_columns(*columns, survey=survey, is_calibrated=is_calibrated)
        first = min(rows, key=mjd.__getitem__)
        about = {column: table.plain_cell(column, first) for column in table.columns}
        facts = {k: v for k, v in about.items() if plain_name(k) not in ("name", "snid", "type")}
        entries.append(Keywords({**table.keywords, **facts}).entry(curve, name))
    return entries
