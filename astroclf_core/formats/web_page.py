"""Pieces of one self-contained HTML page. Every text that goes in is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f27; }
body { max-width: 62em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #d5d9e0; }
table { border-collapse: collapse; margin: 0.8em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15em 0.9em; text-align: right; border-bottom: 1px solid #e6e9ee; }
th:first-child, td:first-child { text-align: left; }
figure { display: inline-block; margin: 0.8em 1em 0 0; width: 300px; vertical-align: top; }
svg text { font-size: 11px; fill: #555; text-anchor: middle; }
"""

Line = tuple[Sequence[float], Sequence[float]]


def page(title: str, parts: Iterable[str]) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    return "\n".join(
        [
            f'<!doctype html><html lang="en"><head>{head}</head><body>',
            tag("h1", title),
            *parts,
            "</body></html>\n",
        ]
    )


def tag(name: str, content: Any) -> str:
    shown = (
        f"{content:.3f}" if isinstance(content, float) else "–" if content is None else str(content)
    )
    return f"<{name}>{escape(shown)}</{name}>"


def table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    lines = [
        "".join(tag("th", each) for each in header),
        *("".join(tag("td", c) for c in row) for row in rows),
    ]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def unit_plot(
    title: str, x_label: str, y_label: str, lines: Mapping[str, Line], has_diagonal: bool = False
) -> str:
    """Both axes run from 0 to 1."""

    def at(x: float, y: float) -> str:
        return f"{44 + 240 * x:.1f},{250 - 240 * y:.1f}"

    marks = ['<rect x="44" y="10" width="240" height="240" fill="none" stroke="#aab"/>']
    marks += [
        f'<path d="M{at(0, 0)} {at(1, 1)}" stroke="#aab" stroke-dasharray="4"/>'
    ] * has_diagonal
    for tick in (0, 0.25, 0.5, 0.75, 1):
        marks.append(
            f'<text x="{44 + 240 * tick}" y="264">{tick}</text><text x="29" '
            f'y="{254 - 240 * tick}">{tick}</text>'
        )
    marks.append(f'<text x="164" y="282">{escape(x_label)}</text>')
    marks.append(f'<text transform="translate(10,130) rotate(-90)">{escape(y_label)}</text>')
    legend = []
    for number, (name, line) in enumerate(lines.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        marks.append(
            f'<polyline points="{" ".join(map(at, *line))}" fill="none" stroke="{colour}" '
            'stroke-width="2"/>'
        )
        legend.append(f'<span style="color:{colour}">━</span>&nbsp;{escape(name)}')
    drawing = f'<svg width="300" height="290" role="img">{"".join(marks)}</svg>'
    return f"<figure>{tag('b', title)}{drawing}<figcaption>{' '.join(legend)}</figcaption></figure>"
