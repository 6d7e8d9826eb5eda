"""Figures beside one peer as an SVG bar chart, on a log scale."""

from html import escape
from math import log10

_ROW, _EVEN_X, _DECADE = 30, 340, 100


def _x(times_cheaper):
    return round(_EVEN_X + _DECADE * log10(times_cheaper))


def _row(figure, y):
    ratio, limit = figure.peer / figure.ours, float(figure.target[2:])
    x, goal = _x(ratio), _x(limit if figure.target.startswith(">=") else 1 / limit)
    colour = "#2f7d5b" if figure.met else "#b5483a"
    return (
        f'<text x="16" y="{y + 14}">{escape(figure.name)}</text>'
        f'<rect x="{min(x, _EVEN_X)}" y="{y}" width="{abs(x - _EVEN_X)}" height="18" '
        f'fill="{colour}"/>'
        f'<path d="M{goal} {y - 3}v24" stroke="#222" stroke-width="2"/>'
        f'<text x="{max(x, goal, _EVEN_X) + 8}" y="{y + 14}">{ratio:,.1f}x</text>'
    )


def chart(figures):
    height = 70 + _ROW * len(figures)
    title = f"{figures[0].against}'s cost divided by ours (log scale; a black mark is the target)"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="740" height="{height}" fill="#fff"/>',
        f'<text x="16" y="26" font-weight="bold">{title}</text>',
        f'<path d="M{_EVEN_X} 42V{height - 14}" stroke="#999"/>',
        *(_row(figure, 52 + _ROW * index) for index, figure in enumerate(figures)),
        "</svg>\n",
    ]
    return "\n".join(parts)
