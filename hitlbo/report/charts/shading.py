"""Values as colours, for the maps of two parameters and of a plate."""

from __future__ import annotations

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.report.charts.chart import SHADES, ColourBar
from hitlbo.report.text import number, number_to_scale

# Black text reads better than white on any shade above this.
LIGHT_SHADE = 0.55
_STOPS = np.array([list(bytes.fromhex(shade[1:])) for shade in SHADES])


def shaded(label: str, values: Floats, *, log: bool) -> tuple[Floats, ColourBar]:
    """The values, of which one at least is finite, from 0 at the lowest to 1 at the highest. NaN stays NaN."""
    low, high = np.nanmin(values), np.nanmax(values)
    if log and high > 0:
        scaled = np.log(np.maximum(values, values[values > 0].min()))
        bar = ColourBar(f"{label}, log scale", number(low, 2), number(high, 2))
    else:
        scaled, bar = values, ColourBar(label, *(number_to_scale(end, (high - low) / 10) for end in (low, high)))
    above = scaled - np.nanmin(scaled)
    return above / np.nanmax(above) if np.nanmax(above) else above + 0.5, bar


def colour(shade: float) -> str:
    """A shade between 0 and 1, as CSS."""
    places = np.linspace(0, 1, len(SHADES))
    return "#" + bytes(round(np.interp(shade, places, channel)) for channel in _STOPS.T).hex()
