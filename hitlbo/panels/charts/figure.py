"""Draws a Chart with bqplot. The figure and its marks are made once, and updated in place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bqplot as bq
import ipywidgets as w
import numpy as np
from markupsafe import escape

from hitlbo.panels.controls import show, styled
from hitlbo.report.charts.axes import Axis
from hitlbo.report.charts.chart import NOTHING, STYLES, Chart, Layer, Style
from hitlbo.report.charts.svg import SLANT, key_html

HEIGHT = 280
CLICK_HINT = "Click a point to see its recipe."


class LiveChart(w.VBox):
    """A figure with its legend. `on_click` is given the id of a run whose point is clicked."""

    def __init__(self, on_click: Callable[[int], None] | None = None) -> None:
        self.scales = {name: bq.LinearScale(min=0, max=1, allow_padding=False) for name in "xy"}
        self.figure = bq.Figure(
            axes=[bq.Axis(scale=self.scales["x"], side="bottom"), bq.Axis(scale=self.scales["y"], side="left")],
            padding_y=0,
            display_toolbar=False,
            layout=w.Layout(width="100%", height=f"{HEIGHT}px"),
        )
        self.marks: dict[str, bq.Mark] = {}
        self.empty = styled(w.HTML(), "hitlbo-empty")
        self.key = w.HTML()
        self._backdrop: list[bq.Mark] = []
        self._layers: dict[str, Layer] = {}
        self._on_click = on_click
        super().__init__([self.figure, self.empty, self.key])
        self.add_class("hitlbo-chart")

    def draw(self, chart: Chart) -> None:
        """Show this chart in place of the last."""
        self._layers = chart.layers
        self._frame(chart)
        new = [role for role in chart.layers if role not in self.marks]
        self.marks |= {role: self._new_mark(role) for role in new}
        for role, mark in self.marks.items():
            _fill(mark, chart.layers.get(role, NOTHING), chart.style(role))
        if new:
            self.figure.marks = self._backdrop + [self.marks[role] for role in STYLES if role in self.marks]
        self.empty.value = escape(chart.empty)
        show(self.empty, bool(chart.empty))
        clickable = self._on_click and any(layer.ids for layer in chart.layers.values())
        self.key.value = key_html(replace(chart, caption=f"{chart.caption} {CLICK_HINT}") if clickable else chart)

    def _frame(self, chart: Chart) -> None:
        margins = chart.margins
        across, up = self.figure.axes
        _set_axis(across, chart.x, margins["bottom"] - 10, slanted=chart.x.crowded)
        _set_axis(up, chart.y, margins["left"] - 14, slanted=False)
        with self.figure.hold_sync():
            self.figure.title = chart.title
            self.figure.fig_margin = margins

    def _new_mark(self, role: str) -> bq.Mark:
        mark = _mark(STYLES[role], scales=self.scales)
        mark.on_element_click(lambda _, event: self._clicked(role, event))
        return mark

    def _clicked(self, role: str, event: dict[str, Any]) -> None:
        ids = self._layers.get(role, NOTHING).ids
        # The page may still show an older, longer layer.
        if self._on_click and ids and event["data"]["index"] < len(ids):
            self._on_click(ids[event["data"]["index"]])


def _mark(style: Style, **common: Any) -> bq.Mark:
    if style.kind == "points":
        look = {"marker": style.shape, "fill": not style.outlined}
        return bq.Scatter(colors=[style.colour], opacities=[style.opacity], apply_clip=False, **look, **common)
    if style.kind == "labels":
        font = {"align": "middle", "default_size": 11, "font_weight": "normal"}
        return bq.Label(colors=[style.colour], apply_clip=False, **font, **common)
    if style.kind == "band":
        return bq.Lines(colors=[style.colour], fill="inside", fill_opacities=[style.opacity], stroke_width=0, **common)
    # bqplot repeats one colour over all the lines of a mark, but not one opacity.
    return bq.Lines(
        colors=[f"{style.colour}{round(255 * style.opacity):02x}"],
        line_style="dashed" if style.dashed else "solid",
        interpolation="step-after" if style.stepped else "linear",
        **common,
    )


def _fill(mark: bq.Mark, layer: Layer, style: Style) -> None:
    with mark.hold_sync():
        # bqplot squeezes what it is given, and would refuse one line of one point as a bare number.
        mark.x, mark.y = (
            values if len(values) > 1 and values.size else values.ravel() for values in (layer.x, layer.y)
        )
        if style.kind == "labels":
            mark.text = list(layer.texts)
        elif style.kind == "points":
            mark.default_size = style.area
        elif style.kind == "lines":
            mark.stroke_width = style.width


def _set_axis(widget: bq.Axis, axis: Axis, label_offset: int, *, slanted: bool) -> None:
    # The labels go first and alone: a redraw for anything else would finish later, with the labels it started with.
    widget.tick_labels = {_as_javascript_writes(tick): text for tick, text in axis.ticks.items()}
    with widget.scale.hold_sync():
        widget.scale.min, widget.scale.max = axis.low, axis.high
    with widget.hold_sync():
        widget.label, widget.label_offset = axis.label, f"{label_offset}px"
        widget.tick_values = np.array(list(axis.ticks))
        widget.tick_rotate = SLANT if slanted else 0
        if widget.side == "bottom":
            widget.tick_style = {"text-anchor": "end" if slanted else "middle"}


def _as_javascript_writes(value: float) -> str:
    """bqplot looks a tick's label up by the tick as JavaScript writes it: '20' and '1e-9', not '20.0' and '1e-09'."""
    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return np.format_float_positional(value + 0.0, trim="-")
    return np.format_float_scientific(value, trim="-", exp_digits=1)
