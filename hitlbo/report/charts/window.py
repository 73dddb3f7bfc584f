"""The chance of meeting the specification over two parameters, with the operating window drawn on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hitlbo.arrays import Floats
from hitlbo.insight import Range, Window
from hitlbo.problem import Categorical, Mixture, Numeric
from hitlbo.problem.runs import Conditions
from hitlbo.problem.values import within
from hitlbo.report.charts.axes import cell_axis, chance_axis, parameter_axis
from hitlbo.report.charts.chart import Chart, ColourBar, Layer, Tiles, line, lines, placed, points, rules
from hitlbo.report.charts.effects import can_be_mapped
from hitlbo.report.estimates import RESULTS_TO_PREDICT, held_run, summary_of
from hitlbo.report.snapshot import Setting, Snapshot
from hitlbo.report.window import set_point

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

TITLE = "Chance of meeting the specification"
# Half the width of a level's part of the box, where its cell is 1 wide.
_LEVEL_REACH = 0.45


def window_settings(snapshot: Snapshot) -> list[Setting]:
    """Those that the chart can be drawn over."""
    return [one for one in snapshot.varied if one.name in snapshot.definition.optimised and can_be_mapped(one)]


def window_chart(optimizer: Optimizer, window: Window, chosen: Sequence[str] = ("", "")) -> Chart | None:
    """Over the `chosen` parameters. A choice left blank goes to the number that the window narrows most."""
    snapshot, summary = Snapshot.of(optimizer), summary_of(optimizer)
    if len(summary.standings()) < RESULTS_TO_PREDICT:
        return None
    ranges = {one.parameter: one for one in window.ranges}
    if ranges:
        held, where = set_point(window), "at the set point"
    else:
        run = snapshot.by_id[held_run(optimizer, [])]
        held, where = {name: run.conditions.get(name) for name in snapshot.definition.optimised}, f"as in run {run.id}"
    used = {one.name: one for one in window_settings(snapshot) if held[one.name] is not None}
    spare = sorted(used.keys() - set(chosen), key=lambda name: (*_freedom(used[name], ranges.get(name)), name))
    names = [name if name in used else spare.pop(0) if spare else "" for name in (*dict.fromkeys(chosen), "")[:2]]
    if not (shown := [used[name] for name in names if name]):
        return None
    table = summary.chance_map([one.name for one in shown], held)
    rest = f"The other parameters are held {where}." if len(held) > len(shown) else ""
    return (_map if len(shown) > 1 else _curve)(snapshot, _allowed(snapshot, table, held), shown, ranges, rest)


def _freedom(setting: Setting, own: Range | None) -> tuple[bool, float]:
    """Numbers come before choices, and then by the share of their range that the window leaves."""
    if isinstance(setting, Categorical):
        return True, len(own.levels or ()) / len(setting.levels) if own else 1
    ends = np.array([own.low, own.high, setting.low, setting.high] if own else [setting.low, setting.high] * 2)
    low, high, least, most = np.log(ends) if setting.log else ends
    return False, (high - low) / (most - least)


def _allowed(snapshot: Snapshot, table: pd.DataFrame, held: Conditions) -> pd.DataFrame:
    """Without the chances of recipes that a rule forbids."""
    table = table[table.index.to_frame().notna().all(axis=1).to_numpy()]
    cells = table.index.to_frame().to_dict("records")
    return table.where(np.array([[_can_be_made(snapshot, held, shown)] for shown in cells]))


def _can_be_made(snapshot: Snapshot, held: Conditions, shown: dict[Any, Any]) -> bool:
    """The ingredients of a mixture that are not shown make up its total, as far as their ranges let them."""
    definition = snapshot.definition
    for rule, _ in definition.breaches(definition.blanked(held | shown)):
        if not isinstance(rule, Mixture):
            return False
        room = rule.total - sum(shown.get(name, 0) for name in rule.names)
        rest = [one for one in snapshot.settings if isinstance(one, Numeric) and one.name in {*rule.names} - {*shown}]
        if not within(room, sum(one.low for one in rest), sum(one.high for one in rest)):
            return False
    return True


def _map(snapshot: Snapshot, table: pd.DataFrame, shown: list[Setting], ranges: dict[str, Range], rest: str) -> Chart:
    x, y = shown
    xs, ys = (table.index.get_level_values(place).tolist() for place in (0, 1))
    across, column_edges, columns = cell_axis(snapshot.label(x), x, xs)
    up, row_edges, rows = cell_axis(snapshot.label(y), y, ys)
    shades = np.full((len(row_edges) - 1, len(column_edges) - 1), np.nan)
    shades[rows, columns] = table["chance"]
    layers: dict[str, Layer] = {}
    if ranges:
        boxes = [(a, b) for a in _spans(ranges[x.name], xs) for b in _spans(ranges[y.name], ys)]
        outline = [a[[0, 1, 1, 0, 0]] for a, _ in boxes], [b[[0, 0, 1, 1, 0]] for _, b in boxes]
        centre = points("Set point", [_place(ranges[x.name], xs)], [_place(ranges[y.name], ys)])
        layers = placed({"window": lines("Window", *outline), "recommended": centre}, across, up)
    blank = "Blank parts break a rule." if np.isnan(shades).any() else ""
    tiles = Tiles(column_edges, row_edges, shades, ColourBar("Chance", "0%", "100%"))
    return Chart(TITLE, across, up, layers, caption=f"{rest} {blank}".strip(), tiles=tiles)


def _curve(snapshot: Snapshot, table: pd.DataFrame, shown: list[Setting], ranges: dict[str, Range], rest: str) -> Chart:
    (x,), values, chances = shown, table.index.tolist(), 100 * table["chance"].to_numpy()
    across, settings = parameter_axis(snapshot.label(x), x, values)
    up = chance_axis("Chance (%)")
    drawn = {"measured": points("", settings, chances)}
    drawn |= {} if isinstance(x, Categorical) else {"curve": line("", settings, chances)}
    ends = np.ravel(_spans(ranges[x.name], values)) if ranges else ()
    return Chart(TITLE, across, up, placed(drawn, across, up) | {"window": rules("Window", across, up, ends)}, "", rest)


def _spans(own: Range, values: list[Any]) -> list[Floats]:
    """The ends of the window along an axis: one pair for a number, and one for each level."""
    if own.levels is None:
        return [np.array([own.low, own.high])]
    places = [place for place, level in enumerate(dict.fromkeys(values)) if level in own.levels]
    return [place + np.array([-_LEVEL_REACH, _LEVEL_REACH]) for place in places]


def _place(own: Range, values: list[Any]) -> float:
    return own.setting if own.levels is None else list(dict.fromkeys(values)).index(own.setting)
