"""A user's filter, such as `r < 17 and g - r > 0.5`, as an SQL condition.

The text is parsed and never evaluated, and its values are bound as parameters.
"""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import (
    ColumnElement,
    Float,
    and_,
    case,
    cast,
    func,
    literal,
    not_,
    or_,
    select,
    true,
)

from astroclf_core.domain.errors import SettingError
from astroclf_core.domain.labels import class_identity
from astroclf_core.store.classes import class_rows, heirs, heirs_by_identity
from astroclf_core.store.columns import all_columns, find_column
from astroclf_core.store.database import Database
from astroclf_core.store.runs import run_class_ids
from astroclf_core.store.tables import cells, doubts, objects, predictions

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SPELLINGS = {"=": "==", "<>": "!=", "&": " and ", "&&": " and ", "|": " or ", "||": " or "}
_TOKEN = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|[<>=!]=|<>|=|&&?|\|\|?|(?<![\w.])[^\W\d]\w*""")
_LONGEST_FILTER = 2000

Compiled = TypeVar("Compiled")


class _Term(NamedTuple):
    sql: ColumnElement[Any]
    is_numeric: bool
    is_class: bool = False


_CLASS_IDS = {"label": objects.c.class_id, "predicted": predictions.c.predicted_id}

DOUBT = case((doubts.c.class_id == objects.c.class_id, doubts.c.doubt))

_BUILT_IN = {
    "doubt": _Term(DOUBT, True),
    "margin": _Term(predictions.c.margin, True),
    "id": _Term(objects.c.id, False),
    "ra": _Term(objects.c.ra, True),
    "dec": _Term(objects.c.dec, True),
    "label_source": _Term(func.coalesce(objects.c.source, ""), False),
    "confidence": _Term(predictions.c.confidence, True),
    "reduced_chi2": _Term(predictions.c.reduced_chi2, True),
    "outlier": _Term(predictions.c.outlier, True),
}


def filter_condition(database: Database, text: str) -> ColumnElement[bool]:
    """A condition on the catalogue's join. An object with a missing value passes no comparison."""
    return _compiled(database, text, _Compiler.condition) if text.strip() else true()


def number_term(database: Database, text: str) -> ColumnElement[Any]:
    """A column, or arithmetic on columns such as `g - r`."""
    is_a_name = any(column.name == text for column in all_columns(database).values())
    return _compiled(database, f"`{text}`" if is_a_name else text, _Compiler.number)


def _compiled(
    database: Database, text: str, build: "Callable[[_Compiler, ast.expr], Compiled]"
) -> Compiled:
    if len(text) > _LONGEST_FILTER:
        raise SettingError(f"a filter may have at most {_LONGEST_FILTER} characters")
    compiler = _Compiler(database)
    try:
        tree = ast.parse(_TOKEN.sub(compiler.respell, text).strip(), mode="eval")
        return build(compiler, tree.body)
    except (SyntaxError, ValueError, RecursionError, OverflowError) as error:
        raise SettingError(
            f"filter '{text}': not understood; write it like r < 17 and label != \"spiral\""
        ) from error
    except SettingError as error:
        raise SettingError(f"filter '{text}': {error}") from error


class _Compiler:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._names: dict[str, str] = {}

    def respell(self, match: re.Match[str]) -> str:
        """Python's spelling of a token. Names get stand-ins: a column may be called `class`."""
        token = match[0]
        if token.lower() in ("and", "or", "not", "in"):
            return token.lower()
        if token[0] in "\"'":
            return repr(token[1:-1])
        if token[0] in "<>=!&|":
            return _SPELLINGS.get(token, token)
        stand_in = f"name{len(self._names)}"
        self._names[stand_in] = token.strip("`")
        return stand_in

    def condition(self, node: ast.expr) -> ColumnElement[bool]:
        match node:
            case ast.BoolOp(op=op, values=values):
                return (and_ if isinstance(op, ast.And) else or_)(*map(self.condition, values))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not_(self.condition(operand))
            case ast.Compare(left=left, ops=ops, comparators=rights):
                return and_(*map(self._comparison, [left, *rights], ops, rights))
        raise ValueError

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> ColumnElement[bool]:
        if isinstance(op, ast.In | ast.NotIn):
            choices = right.elts if isinstance(right, ast.Tuple | ast.List) else [right]
            if not choices:
                raise ValueError
            is_listed = or_(*(self._comparison(left, ast.Eq(), choice) for choice in choices))
            return is_listed if isinstance(op, ast.In) else not_(is_listed)
        if type(op) not in _OPERATORS:
            raise ValueError
        first, second = self._term(left), self._term(right)
        if isinstance(op, ast.Eq | ast.NotEq):
            first, second = (
                self._as_kind_of(left, first, second),
                self._as_kind_of(right, second, first),
            )
        if first.is_numeric != second.is_numeric:
            raise SettingError("it compares text with a number")
        result: ColumnElement[bool] = _OPERATORS[type(op)](first.sql, second.sql)
        return result

    def _term(self, node: ast.expr) -> _Term:
        match node:
            case ast.Constant(value=str(text)):
                return _Term(literal(text), False)
            case ast.Constant(value=int(number) | float(number)):
                return _Term(literal(float(number)), True)
            case ast.Name(id=stand_in) if stand_in in self._names:
                return self._column(self._names[stand_in])
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _Term(-self.number(operand), True)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return _Term(self.number(operand), True)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _Term(_OPERATORS[type(op)](self.number(left), self.number(right)), True)
            case ast.Call(func=ast.Name(id=name), args=[value]) if self._names.get(name) == "abs":
                return _Term(func.abs(self.number(value), type_=Float), True)
        raise ValueError

    def number(self, node: ast.expr) -> ColumnElement[Any]:
        term = self._term(node)
        if not term.is_numeric:
            raise SettingError("it takes text for a number")
        return term.sql

    def _column(self, name: str) -> _Term:
        if name.lower() in _BUILT_IN:
            return _BUILT_IN[name.lower()]
        if name.lower() in _CLASS_IDS:
            return self._class(_CLASS_IDS[name.lower()], name.lower() == "predicted")
        is_own = any(column.name == name for column in all_columns(self._database).values())
        if name.lower().startswith("p_") and not is_own and (term := self._probability(name[2:])):
            return term
        column_id, column = find_column(self._database, name)
        as_text = func.coalesce(cells.c.text, cast(cells.c.number, cells.c.text.type))
        cell = select(cells.c.number if column.is_numeric else as_text).where(
            cells.c.column_id == column_id, cells.c.object == objects.c.key
        )
        return _Term(cell.scalar_subquery(), column.is_numeric)

    def _class(self, class_id: ColumnElement[Any], is_predicted: bool) -> _Term:
        today = {old: heir.identity for old, heir in heirs(class_rows(self._database)).items()}
        identity = case({0: "", **today}, value=class_id, else_="")
        orders = run_class_ids(self._database) if is_predicted else {}
        for run, shares in self._shares(orders).items():
            if len(shares) < len(orders[run]):  # classes merged since may together beat the best
                best = func.max(0.0, *shares.values())
                summed = case(*((share >= best, name) for name, share in shares.items()), else_="")
                identity = case((predictions.c.run == run, summed), else_=identity)
        return _Term(identity, is_numeric=False, is_class=True)

    def _probability(self, class_name: str) -> _Term | None:
        if (identity := self._identity(class_name)) not in heirs_by_identity(
            class_rows(self._database)
        ):
            return None
        by_run = self._shares(run_class_ids(self._database))
        own = {run: shares.get(identity, literal(0.0)) for run, shares in by_run.items()}
        return _Term(case({0: literal(0.0), **own}, value=predictions.c.run), True)

    def _shares(self, orders: dict[int, list[int]]) -> dict[int, dict[str, ColumnElement[Any]]]:
        """For each run, the probability of each of today's classes."""
        today = heirs(class_rows(self._database))
        found: dict[int, dict[str, ColumnElement[Any]]] = {run: {} for run in orders}
        for run, order in orders.items():
            for place, class_id in enumerate(order):
                share = func.float_at(predictions.c.probabilities, place, type_=Float)
                identity = today[class_id].identity
                found[run][identity] = share + found[run].get(identity, 0.0)
        return found

    def _as_kind_of(self, node: ast.expr, term: _Term, other: _Term) -> _Term:
        """A constant set against text is text: `id == 17`, or `label == "Spiral"` in any case."""
        if not isinstance(node, ast.Constant) or other.is_numeric:
            return term
        text = str(node.value)
        return _Term(literal(self._identity(text) if other.is_class else text), False)

    def _identity(self, class_name: str) -> str:
        """A run's filter must go on meaning a class that has since been renamed."""
        heir = heirs_by_identity(class_rows(self._database)).get(class_identity(class_name))
        return heir.identity if heir else class_identity(class_name)
