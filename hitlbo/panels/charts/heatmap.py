"""A map of what the model predicts over two parameters."""

from __future__ import annotations

from html import escape

import bqplot as bq
import numpy as np
import pandas as pd

from hitlbo.panels.charts.figure import LiveChart
from hitlbo.problem import Categorical, Limit, Numeric, Objective
from hitlbo.report.charts.axes import LABEL_LENGTH, cell_axis
from hitlbo.report.charts.chart import Chart
from hitlbo.report.snapshot import predicted
from hitlbo.report.text import number_to_scale, shorten, titled

# Stops of the viridis scale, whose lightness rises steadily and so reads the same to colour-blind eyes.
COLOURS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]


class LiveMap(LiveChart):
    """Coloured cells, with a colour bar in lab units for a legend."""

    def __init__(self) -> None:
        super().__init__()
        scales = {"column": self.scales["x"], "row": self.scales["y"]}
        self.cells = bq.GridHeatMap(
            color=np.zeros((2, 2)),
            column=np.arange(3.0),
            row=np.arange(3.0),
            scales=scales | {"color": bq.ColorScale(colors=COLOURS, min=0, max=1)},
            stroke=None,
            null_color="transparent",
        )
        self.figure.marks = [self.cells]

    def draw_effects(
        self, effects: pd.DataFrame, x: Numeric | Categorical, y: Numeric | Categorical, measure: Objective | Limit
    ) -> None:
        """Show `Optimizer.effects` for two parameters of two or more values. Settings that it leaves out stay blank."""
        across, column_edges, columns = cell_axis(x, effects[x.name].tolist())
        up, row_edges, rows = cell_axis(y, effects[y.name].tolist())
        means = predicted(effects, measure)[1]
        low, high = np.nanmin(means), np.nanmax(means)
        shades = np.full((len(row_edges) - 1, len(column_edges) - 1), np.nan)
        shades[rows, columns] = (means - low) / (high - low) if high > low else 0.5
        self.draw(Chart(f"Predicted {shorten(measure.name, LABEL_LENGTH)}", across, up))
        with self.cells.hold_sync():
            # The edges are checked against the colours, so those go first.
            self.cells.color, self.cells.column, self.cells.row = shades, column_edges, row_edges
        start, end = (number_to_scale(value, high - low) for value in (low, high))
        bar = f'<i class="hitlbo-colours" style="background:linear-gradient(to right,{",".join(COLOURS)})"></i>'
        self.key.value = f'<div class="hitlbo-legend">{escape(titled(measure))}<span>{start}{bar}{end}</span></div>'
