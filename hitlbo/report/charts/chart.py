"""What a chart shows, apart from how it is drawn. The report draws it as SVG and the panels draw it with bqplot."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hitlbo.arrays import Floats
from hitlbo.report.charts.axes import Axis

# After Okabe and Ito's palette for colour-blind readers, at a lightness that shows on white and on black.
BLUE, ORANGE, GREEN, PINK, AMBER, GREY = "#2b83c6", "#d55e00", "#009e73", "#c9679c", "#b58900", "#8a8a8a"
# Stops of the viridis scale, whose lightness rises steadily and so reads the same to colour-blind eyes.
SHADES = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"]

Shape = Literal["circle", "square", "diamond", "triangle-up", "triangle-down", "cross"]


@dataclass(frozen=True)
class Style:
    """How one layer looks. Layers of one chart differ in shape or dashes as well as in colour."""

    kind: Literal["points", "lines", "band", "labels"]
    colour: str
    shape: Shape = "circle"
    area: int = 50
    hollow: bool = False
    width: float = 2.0
    dashed: bool = False
    stepped: bool = False
    opacity: float = 1.0

    @property
    def radius(self) -> float:
        """Of a circle with the marker's area, in pixels."""
        return math.sqrt(self.area / math.pi)

    @property
    def outlined(self) -> bool:
        """Whether it is drawn in strokes, with no fill."""
        return self.kind == "lines" or self.hollow


# In drawing order: what can be clicked comes last, so that it lies on top.
STYLES = {
    "band": Style("band", BLUE, opacity=0.2),
    "guide": Style("lines", GREY, width=1.2, dashed=True),
    "ruled_out": Style("lines", GREY, width=1, dashed=True, opacity=0.6),
    "threads": Style("lines", BLUE, width=1, opacity=0.35),
    "errors": Style("lines", BLUE, width=1.2, opacity=0.7),
    "ranges": Style("lines", ORANGE, width=5, opacity=0.3),
    "ties": Style("lines", ORANGE, width=0.8, opacity=0.7),
    "front": Style("lines", ORANGE, width=1.5),
    "record": Style("lines", ORANGE, stepped=True),
    "favoured": Style("lines", ORANGE, width=4.5),
    "window": Style("lines", ORANGE, width=3),
    "curve": Style("lines", BLUE),
    "truth": Style("lines", ORANGE, dashed=True),
    "predicted": Style("points", ORANGE, area=12, opacity=0.55),
    "cheap_placed": Style("points", GREEN, "triangle-up", area=40, hollow=True),
    "cheap": Style("points", GREEN, "triangle-up", area=40, opacity=0.7),
    "pending": Style("points", PINK, "diamond", hollow=True),
    "partial": Style("points", BLUE, "square", hollow=True),
    "outside": Style("points", GREY, "cross"),
    "disallowed": Style("points", GREY, hollow=True),
    "bound": Style("points", BLUE, "square"),
    "measured": Style("points", BLUE, opacity=0.85),
    "suspect": Style("points", AMBER, "triangle-down", area=150, hollow=True),
    "best": Style("points", ORANGE, area=150, hollow=True),
    "recommended": Style("points", ORANGE, area=130),
    "values": Style("labels", GREY),
    "numbers": Style("labels", ORANGE),
}


@dataclass(frozen=True)
class Layer:
    """Finite coordinates for one of the STYLES. Lines hold one row per line. A blank legend is left out."""

    legend: str
    x: Floats
    y: Floats
    ids: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()


NOTHING = Layer("", np.empty(0), np.empty(0))


@dataclass(frozen=True)
class ColourBar:
    """What the darkest and the lightest of the SHADES stand for."""

    label: str
    low: str
    high: str


@dataclass(frozen=True)
class Tiles:
    """A map's rectangles, between the edges. A shade (row x column) runs from 0 to 1, and is NaN where it is blank."""

    column_edges: Floats
    row_edges: Floats
    shades: Floats
    bar: ColourBar


@dataclass(frozen=True)
class Chart:
    """Axes, and layers placed on them. `empty` stands in for missing data, and `caption` says how to read the chart."""

    title: str
    x: Axis
    y: Axis
    layers: dict[str, Layer] = field(default_factory=dict)
    empty: str = ""
    caption: str = ""
    tiles: Tiles | None = None

    def style(self, role: str) -> Style:
        """How a layer looks here. Points and bundles of lines shrink as they grow in number, so as not to merge."""
        style = STYLES[role]
        count = max((len(layer.x) for layer in self.layers.values()), default=0)
        size = float(np.interp(count, (60, 400), (1, 0.35)))
        bundled = len(self.layers.get(role, NOTHING).x) > 1 and style.kind == "lines"
        return replace(style, area=round(style.area * size), width=style.width * (size if bundled else 1))

    @property
    def drawn(self) -> list[tuple[Style, Layer]]:
        """The layers that hold something, in drawing order."""
        present = [(self.style(role), self.layers[role]) for role in STYLES if role in self.layers]
        return [(style, layer) for style, layer in present if layer.x.size]

    @property
    def margins(self) -> dict[str, int]:
        """The pixels around the plot that its title, ticks and labels need."""
        slant = 3 * self.x.longest_tick if self.x.crowded else 0
        bottom = slant + (44 if self.x.label else 26)
        return {"top": 30, "right": 20, "bottom": bottom, "left": 34 + 7 * max(self.y.longest_tick, 2)}


def placed(layers: dict[str, Layer], x: Axis, y: Axis) -> dict[str, Layer]:
    """Layers in lab units, moved to where they fall on the axes."""
    return {role: replace(layer, x=x.place(layer.x), y=y.place(layer.y)) for role, layer in layers.items()}


def points(legend: str, x: ArrayLike, y: ArrayLike, ids: ArrayLike | None = None) -> Layer:
    """Points, less those with a missing coordinate. `ids` are the runs they stand for."""
    xs, ys = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    known = np.isfinite(xs) & np.isfinite(ys)
    return Layer(legend, xs[known], ys[known], () if ids is None else tuple(np.asarray(ids)[known].tolist()))


def line(legend: str, x: ArrayLike, y: ArrayLike) -> Layer:
    """One line through the points that have both coordinates."""
    known = points(legend, x, y)
    return Layer(legend, known.x[None, :], known.y[None, :])


def lines(legend: str, x: ArrayLike, y: ArrayLike) -> Layer:
    """One line per row, less the rows with a missing coordinate."""
    xs, ys = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    known = (np.isfinite(xs) & np.isfinite(ys)).all(axis=1)
    return Layer(legend, xs[known], ys[known])


def segments(legend: str, start: Floats, end: Floats) -> Layer:
    """A straight line from each start to its end. Both hold a row of x and a row of y."""
    return lines(legend, np.column_stack([start[0], end[0]]), np.column_stack([start[1], end[1]]))


def rules(legend: str, x: Axis, y: Axis, at_x: ArrayLike = (), at_y: ArrayLike = ()) -> Layer:
    """Lines from side to side of the plot, at those of these values in lab units that its axes hold."""
    upright = [(place, place, y.low, y.high) for place in x.place(at_x) if x.low <= place <= x.high]
    level = [(x.low, x.high, place, place) for place in y.place(at_y) if y.low <= place <= y.high]
    ends = np.reshape(upright + level, (-1, 4))
    return lines(legend, ends[:, :2], ends[:, 2:])


def bars(legend: str, x: Floats, y: Floats) -> Layer:
    """Error bars. Each coordinate is one row of values, or three rows: the low ends, the values and the high ends."""
    xs, ys = (np.atleast_2d(coordinate) for coordinate in (x, y))
    middle_x, middle_y = xs[len(xs) // 2], ys[len(ys) // 2]
    across = np.concatenate([xs[[0, -1]].T, np.column_stack([middle_x, middle_x])])
    up = np.concatenate([np.column_stack([middle_y, middle_y]), ys[[0, -1]].T])
    has_length = (across[:, 0] != across[:, 1]) | (up[:, 0] != up[:, 1])
    return lines(legend, across[has_length], up[has_length])


def band(legend: str, x: ArrayLike, low: ArrayLike, high: ArrayLike) -> Layer:
    """The outline of the area between two curves."""
    below, above = points(legend, x, low), points(legend, x, high)
    return line(legend, np.concatenate([below.x, above.x[::-1]]), np.concatenate([below.y, above.y[::-1]]))


def extent(layers: Iterable[Layer]) -> tuple[Floats, Floats]:
    """Every x and every y of the layers."""
    xs, ys = zip(*((layer.x.ravel(), layer.y.ravel()) for layer in layers), strict=True)
    return np.concatenate(xs), np.concatenate(ys)
