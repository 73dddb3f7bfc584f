"""What a reader's export holds, as pictures: a small heat map of each choice, and the curves with what was taken."""

from collections.abc import Iterable, Mapping

import numpy as np
from markupsafe import Markup

from hitlbo.plates import SIZES, parse_well, row_name
from hitlbo.plates.reader.values import Traces
from hitlbo.problem.runs import Reading
from hitlbo.report.charts.shading import colour, shaded
from hitlbo.report.markup import caption, joined
from hitlbo.report.text import number

# A well's box in the plot of curves, and the most points that are drawn in it.
_WIDTH, _HEIGHT, _MOST_POINTS = 48, 30, 40
_CURVE, _TAKEN = "#8a939e", "#d55e00"
_CARD = Markup(
    '<figure data-pick="{number}" style="margin:0;padding:6px;width:150px;cursor:pointer;border-radius:6px;'
    'border:2px solid {border};font-size:12px;line-height:1.3;overflow-wrap:anywhere">{picture}'
    '<figcaption>{title}<br><span style="opacity:.7">{extent}</span></figcaption></figure>'
)


def choice_html(key: int, title: str, wells: Mapping[str, Reading], is_chosen: bool) -> Markup:
    """Each map has a scale of its own, whose ends stand under it."""
    picture, extent = Markup(), ""
    if wells:
        (rows, columns), values = _shape(wells), np.array([reading.value for reading in wells.values()])
        squares = (
            Markup('<rect x="{1}" y="{0}" width=".92" height=".92" fill="{2}"/>').format(*_place(well), colour(shade))
            for well, shade in zip(wells, shaded("", values, log=False)[0], strict=True)
        )
        style = "width:100%;background:#8882"
        picture = Markup('<svg viewBox="0 0 {} {}" style="{}">{}</svg>').format(columns, rows, style, joined(squares))
        extent = f"{len(wells)} wells, {number(values.min(), 3)} to {number(values.max(), 3)}"
    border = "var(--jp-brand-color1)" if is_chosen else "#8884"
    return _CARD.format(number=key, border=border, picture=picture, title=title, extent=extent)


def gallery_html(cards: Iterable[Markup]) -> Markup:
    return Markup('<div style="display:flex;flex-wrap:wrap;gap:8px">{}</div>').format(joined(cards))


def curves_html(traces: Traces, wells: Mapping[str, Reading], what: str, unit: str) -> Markup:
    """Each curve in its well, all on one scale. The stretch or the point that gave its number is marked."""
    if not np.isfinite(traces.curves).any():
        return Markup()
    low, high = np.nanmin(traces.curves), np.nanmax(traces.curves)
    x = 3 + (_WIDTH - 6) * (traces.times - traces.times[0]) / np.ptp(traces.times)
    ys = _HEIGHT - 3 - (_HEIGHT - 6) * (traces.curves - low) / (high - low or 1)
    places = np.array([_place(well) for well in traces.wells])
    (top, left), (bottom, right) = places.min(axis=0), places.max(axis=0)
    label = Markup('<text x="{}" y="{}" text-anchor="middle" font-size="11" fill="currentColor">{}</text>')
    parts = [label.format((column + 0.5) * _WIDTH, top * _HEIGHT - 4, column + 1) for column in range(left, right + 1)]
    parts += [label.format(left * _WIDTH - 10, (r + 0.65) * _HEIGHT, row_name(r)) for r in range(top, bottom + 1)]
    start, end = x[traces.inside][[0, -1]]
    for well, (row, column), y, first, last in zip(traces.wells, places, ys, *traces.taken[1:], strict=True):
        taken = _line(x[first : last + 1], y[first : last + 1], _TAKEN, 2.5) if well in wells else ""
        parts.append(
            Markup(
                '<g transform="translate({} {})"><title>{}: {}</title><rect x="{:.1f}" y="1" width="{:.1f}" '
                'height="{}" fill="#8882"/>{}{}</g>'
            ).format(
                *(column * _WIDTH, row * _HEIGHT, well, wells.get(well, "no number")),
                *(start - 2, end - start + 4, _HEIGHT - 2, _line(x, y, _CURVE, 1), taken),
            )
        )
    width, height = (right - left + 1) * _WIDTH + 20, (bottom - top + 1) * _HEIGHT + 16
    box = f"{left * _WIDTH - 20} {top * _HEIGHT - 16} {width} {height}"
    plot = Markup('<svg class="hl-curves" viewBox="{}" style="width:100%;max-width:{}px">{}</svg>')
    scale = (
        f"Each curve runs from {number(traces.times[0], 4)} to {number(traces.times[-1], 4)}{unit}, on a scale of "
        f"{number(low, 3)} to {number(high, 3)}. Shaded: the times considered. Orange: {what}."
    )
    return plot.format(box, 1.6 * width, joined(parts)) + caption(scale)


def _line(x: np.ndarray, y: np.ndarray, stroke: str, width: float) -> Markup:
    """A lone point is drawn as a line of no length, whose round ends make a dot."""
    read = np.flatnonzero(np.isfinite(y))
    drawn = (
        read[np.linspace(0, len(read) - 1, min(max(len(read), 2), _MOST_POINTS)).round().astype(int)]
        if len(read)
        else []
    )
    points = " ".join(f"{x[at]:.1f},{y[at]:.1f}" for at in drawn)
    line = Markup('<polyline points="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round"/>')
    return line.format(points, stroke, 2 * width if len(read) == 1 else width)


def _place(well: str) -> tuple[int, int]:
    return parse_well(well) or (0, 0)


def _shape(wells: Iterable[str]) -> tuple[int, int]:
    """That of the smallest plate with all these wells."""
    last = np.max([_place(well) for well in wells], axis=0)
    return next(shape for shape in SIZES.values() if (last < shape).all())
