"""Draws a Chart as inline SVG, and its legend as HTML."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from hitlbo.report.charts.chart import SHADES, Chart, ColourBar, Style
from hitlbo.report.charts.shading import colour
from hitlbo.report.markup import TEMPLATES, fragment, joined

SLANT = -30

# Outlines about the origin, each with about the visual weight of a circle of radius 1.
_OUTLINES = {
    "circle": "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0Z",
    "square": "M-.9-.9h1.8v1.8h-1.8Z",
    "diamond": "M0-1.5L.95 0L0 1.5L-.95 0Z",
    "triangle-up": "M0-1.5L1.3 .8H-1.3Z",
    "triangle-down": "M0 1.5L1.3-.8H-1.3Z",
    "cross": "M-.4-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8Z",
}


def figures_html(charts: Iterable[Chart]) -> Markup:
    """The charts that have something to show, side by side, each with its legend and caption."""
    figures = [_macros().figure(chart, _Plot(chart), key_html(chart)) for chart in charts if not chart.empty]
    return fragment("box", "figures", joined(figures)) if figures else Markup()


def key_html(chart: Chart) -> Markup:
    """The legend, for the layers that hold something, and the caption."""
    entries = [(style, layer.legend) for style, layer in reversed(chart.drawn) if layer.legend]
    return legend_html(entries, chart.tiles.bar if chart.tiles else None, chart.caption)


def legend_html(entries: list[tuple[Style, str]], bar: ColourBar | None, caption: str) -> Markup:
    return _macros().key(entries, bar, caption)


def _macros() -> Any:
    return TEMPLATES.get_template(
        "chart.html.j2", globals={"outlines": _OUTLINES, "shades": SHADES, "slant": SLANT}
    ).module


class _Plot:
    """From places on a chart's axes to pixels."""

    width, height = 460, 300

    def __init__(self, chart: Chart) -> None:
        self._chart, margins = chart, chart.margins
        self.left, self.right = margins["left"], self.width - margins["right"]
        self.top, self.bottom = margins["top"], self.height - margins["bottom"]

    def across(self, places: ArrayLike) -> Any:
        return self._pixels(places, self._chart.x.low, self._chart.x.high, self.left, self.right)

    def up(self, places: ArrayLike) -> Any:
        return self._pixels(places, self._chart.y.low, self._chart.y.high, self.bottom, self.top)

    def tiles(self) -> Iterator[tuple[str, str]]:
        """The colour and outline of each tile that is not blank."""
        if tiles := self._chart.tiles:
            xs, ys = self.across(tiles.column_edges), self.up(tiles.row_edges)
            for row, column in np.argwhere(np.isfinite(tiles.shades)):
                outline = f"M{xs[column]} {ys[row]}H{xs[column + 1]}V{ys[row + 1]}H{xs[column]}Z"
                yield colour(tiles.shades[row, column]), outline

    @staticmethod
    def path(xs: list[float], ys: list[float], stepped: bool) -> str:
        step = "H{}V{}" if stepped else "L{} {}"
        return f"M{xs[0]} {ys[0]}{''.join(map(step.format, xs[1:], ys[1:]))}"

    @staticmethod
    def _pixels(places: ArrayLike, low: float, high: float, start: int, end: int) -> Any:
        return np.round(np.interp(np.asarray(places, dtype=float), (low, high), (start, end)), 1).tolist()
