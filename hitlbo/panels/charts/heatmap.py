"""Draws a Chart that has tiles, such as the map over two parameters."""

from __future__ import annotations

import bqplot as bq
import numpy as np

from hitlbo.panels.charts.figure import LiveChart
from hitlbo.report.charts.chart import SHADES, Chart


class LiveMap(LiveChart):
    """Coloured cells, with a colour bar in lab units for a legend."""

    def __init__(self) -> None:
        super().__init__()
        scales = {"column": self.scales["x"], "row": self.scales["y"]}
        self.cells = bq.GridHeatMap(
            color=np.zeros((2, 2)),
            column=np.arange(3.0),
            row=np.arange(3.0),
            scales=scales | {"color": bq.ColorScale(colors=SHADES, min=0, max=1)},
            stroke=None,
            null_color="transparent",
        )
        self.figure.marks = self._backdrop = [self.cells]

    def draw(self, chart: Chart) -> None:
        super().draw(chart)
        self.cells.visible = chart.tiles is not None
        if tiles := chart.tiles:
            with self.cells.hold_sync():
                # The edges are checked against the colours, so those go first.
                self.cells.color, self.cells.column, self.cells.row = tiles.shades, tiles.column_edges, tiles.row_edges
