"""Draws a Chart as inline SVG, and its legend as HTML."""

from __future__ import annotations

import math
from dataclasses import dataclass
from html import escape

import numpy as np

from hitlbo.report.charts.axes import Floats
from hitlbo.report.charts.chart import Chart, Layer, Style

WIDTH, HEIGHT = 460, 300
SLANT = -30

# Outlines about the origin, each with about the visual weight of a circle of radius 1.
_OUTLINES = {
    "circle": "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0Z",
    "square": "M-.9-.9h1.8v1.8h-1.8Z",
    "diamond": "M0-1.5L.95 0L0 1.5L-.95 0Z",
    "triangle-up": "M0-1.5L1.3 .8H-1.3Z",
    "cross": "M-.4-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8Z",
    "plus": "M0-1.1V1.1M-1.1 0H1.1",
}


def figure_html(chart: Chart) -> str:
    """The chart with its legend and caption, as one HTML figure."""
    return f"<figure>{_svg(chart)}{key_html(chart)}</figure>"


def key_html(chart: Chart) -> str:
    """The legend, for the layers that hold something, and the caption."""
    entries = "".join(
        f'<span><svg width="20" height="16" aria-hidden="true">{_swatch(style)}</svg>{escape(layer.legend)}</span>'
        for style, layer in reversed(chart.drawn)
        if layer.legend
    )
    return f'<div class="hitlbo-legend">{entries}</div><div class="hitlbo-caption">{escape(chart.caption)}</div>'


@dataclass(frozen=True)
class _Plot:
    """The edges of the plotting area, in pixels."""

    chart: Chart
    left: int
    right: int
    top: int
    bottom: int

    def across(self, values: Floats | float) -> Floats:
        return np.asarray(np.interp(values, (self.chart.x.low, self.chart.x.high), (self.left, self.right)))

    def up(self, values: Floats | float) -> Floats:
        return np.asarray(np.interp(values, (self.chart.y.low, self.chart.y.high), (self.bottom, self.top)))


def _svg(chart: Chart) -> str:
    margins = chart.margins
    plot = _Plot(chart, margins["left"], WIDTH - margins["right"], margins["top"], HEIGHT - margins["bottom"])
    middle = (plot.left + plot.right) / 2
    parts = [
        _text(chart.title, middle, 14, "title"),
        _text(chart.x.label, middle, HEIGHT - 8, "label"),
        _text(chart.y.label, 10, (plot.top + plot.bottom) / 2, "label", turn=-90),
        *_ticks(plot),
        f'<path class="frame" d="M{plot.left} {plot.top}V{plot.bottom}H{plot.right}"/>',
        *(_layer(style, layer, plot.across(layer.x), plot.up(layer.y)) for style, layer in chart.drawn),
    ]
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(chart.title)}">{"".join(parts)}</svg>'


def _ticks(plot: _Plot) -> list[str]:
    parts = []
    look, turn = ("end", SLANT) if plot.chart.x.crowded else ("", 0)
    for tick, text in plot.chart.x.ticks.items():
        x = float(plot.across(tick))
        parts += [f'<path class="grid" d="M{x:.1f} {plot.top}V{plot.bottom}"/>']
        parts += [_text(text, x, plot.bottom + 12, look, turn=turn)]
    for tick, text in plot.chart.y.ticks.items():
        y = float(plot.up(tick))
        parts += [f'<path class="grid" d="M{plot.left} {y:.1f}H{plot.right}"/>', _text(text, plot.left - 6, y, "end")]
    return parts


def _text(text: str, x: float, y: float, look: str, *, turn: int = 0) -> str:
    return f'<text class="{look}" transform="translate({x:.1f} {y:.1f}) rotate({turn})">{escape(text)}</text>'


def _layer(style: Style, layer: Layer, xs: Floats, ys: Floats) -> str:
    if style.kind == "labels":
        return "".join(_text(text, x, y, "") for text, x, y in zip(layer.texts, xs, ys, strict=True))
    if style.kind == "points":
        tips = [f"<title>Run {run}</title>" for run in layer.ids] or [""] * len(xs)
        return _group(style, "".join(_marker(style, x, y, tip) for x, y, tip in zip(xs, ys, tips, strict=True)))
    return _group(style, "".join(_path(style, x, y) for x, y in zip(xs, ys, strict=True)))


def _group(style: Style, content: str) -> str:
    paint = f'fill="none" stroke="{style.colour}"' if style.outlined else f'fill="{style.colour}"'
    width = style.width if style.kind == "lines" else 1.5
    dashes = ' stroke-dasharray="6 4"' if style.dashed else ""
    return f'<g {paint} stroke-width="{width}" opacity="{style.opacity}"{dashes}>{content}</g>'


def _marker(style: Style, x: float, y: float, tip: str = "") -> str:
    place = f"translate({x:.1f} {y:.1f}) scale({math.sqrt(style.area / math.pi):.1f})"
    return f'<path d="{_OUTLINES[style.shape]}" transform="{place}" vector-effect="non-scaling-stroke">{tip}</path>'


def _path(style: Style, xs: Floats, ys: Floats) -> str:
    step = "H{:.1f}V{:.1f}" if style.stepped else "L{:.1f} {:.1f}"
    return f'<path d="M{xs[0]:.1f} {ys[0]:.1f}{"".join(map(step.format, xs[1:], ys[1:]))}"/>'


def _swatch(style: Style) -> str:
    if style.kind == "points":
        return _group(style, _marker(style, 10, 8))
    return _group(style, '<path d="M1 2H19V14H1Z"/>' if style.kind == "band" else '<path d="M1 8H19"/>')
