"""The benchmarks' pictures."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.harness import Outcome
from benchmarks.markdown import standard_error
from benchmarks.summary import grouped

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    "hitlbo": "#0072B2",
    "botorch": "#D55E00",
    "botorch_mixed": "#CC79A7",
    "gibbon": "#D55E00",
    "thompson": "#E69F00",
    "optuna": "#009E73",
    "random": "#777777",
}
VARIANT_COLOURS = ("#56B4E9", "#E69F00", "#CC79A7", "#000000")


def panels(count: int, columns: int) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of small charts."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(3.4 * columns, 2.8 * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def plot_regret(outcomes: Iterable[Outcome], file: Path) -> None:
    """Mean regret against cost in a band of one standard error, for the problems on which players can be compared."""
    groups = {problem: players for problem, players in grouped(outcomes).items() if len(players) > 1} or grouped(
        outcomes
    )
    figure, charts = panels(len(groups), columns=5)
    for chart, (problem, players) in zip(charts, groups.items(), strict=True):
        for place, (player, games) in enumerate(players.items()):
            cost = np.arange(1, int(games[0].budget) + 1)
            curves = np.array([game.regret_at(cost) for game in games])
            mean, error = curves.mean(axis=0), np.array([standard_error(column) for column in curves.T])
            colour = COLOURS.get(player, VARIANT_COLOURS[place % len(VARIANT_COLOURS)])
            chart.plot(cost, mean, color=colour, label=player)
            chart.fill_between(cost, mean - error, mean + error, color=colour, alpha=0.2, linewidth=0)
        chart.set(title=problem, xlabel="cost, in primary runs", ylabel="regret", ylim=(0, None))
        chart.legend(fontsize="small", frameon=False)
    figure.savefig(file, dpi=110)
