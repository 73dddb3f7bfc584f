"""The regret benchmark in Markdown: areas, and their ratios to the best peer's and to the plain problem's."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Outcome
from benchmarks.markdown import mean_and_error, standard_error, table
from benchmarks.players import PEERS
from benchmarks.problems import PROBLEMS, plain

Outcomes = dict[str, dict[str, list[Outcome]]]


class Ratio(NamedTuple):
    """A ratio of means, with its standard error by the delta method."""

    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.2f}" + ("" if np.isnan(self.error) else f" ± {self.error:.2f}")

    @classmethod
    def of(cls, games: Sequence[Outcome], others: Sequence[Outcome], figure: str = "area") -> "Ratio":
        """Paired by seed where both played the same seeds."""
        ordered = (sorted(own, key=lambda game: game.seed) for own in (games, others))
        top, bottom = (np.array([getattr(game, figure) for game in own]) for own in ordered)
        if not bottom.any():
            return cls(np.nan, np.nan)
        value = top.mean() / bottom.mean()
        if {game.seed for game in games} == {game.seed for game in others}:
            return cls(value, standard_error(top - value * bottom) / bottom.mean())
        return cls(value, np.hypot(standard_error(top), value * standard_error(bottom)) / bottom.mean())

    @classmethod
    def geometric_mean(cls, ratios: Sequence["Ratio"]) -> "Ratio":
        values, errors = np.transpose(ratios)
        mean = np.exp(np.log(values).mean())
        return cls(mean, mean * np.linalg.norm(errors / values) / len(ratios))


def grouped(outcomes: Iterable[Outcome]) -> Outcomes:
    """Outcomes by problem, then by player, with hitlbo and its variants first."""
    groups: Outcomes = {problem: {} for problem in PROBLEMS}
    for outcome in sorted(outcomes, key=lambda outcome: (outcome.player in PEERS, outcome.player)):
        groups[outcome.problem].setdefault(outcome.player, []).append(outcome)
    return {problem: players for problem, players in groups.items() if players}


def summarise(outcomes: Iterable[Outcome], before: Iterable[Outcome] = ()) -> str:
    """The whole summary. `before` holds the games of another version. A section that no game speaks to is left out."""
    groups, earlier = grouped(outcomes), grouped(before)
    to_peers = {
        (problem, "hitlbo"): Ratio.of(players["hitlbo"], min(peers, key=_area))
        for problem, players in groups.items()
        if "hitlbo" in players and (peers := [games for player, games in players.items() if player in PEERS])
    }
    finals = {
        (problem, "hitlbo"): Ratio.of(players["hitlbo"], min(peers, key=_final), "final")
        for problem, players in groups.items()
        if PROBLEMS[problem].group.startswith("in_") and (problem, "hitlbo") in to_peers
        for peers in [[games for player, games in players.items() if player in PEERS]]
    }
    to_default = {
        (problem, player): Ratio.of(games, players["hitlbo"])
        for problem, players in groups.items()
        for player, games in players.items()
        if player.startswith("hitlbo+") and "hitlbo" in players
    }
    to_before = {
        (problem, "hitlbo"): Ratio.of(players["hitlbo"], earlier[problem]["hitlbo"])
        for problem, players in groups.items()
        if "hitlbo" in players and "hitlbo" in earlier.get(problem, {})
    }
    ratios = ["Problem", "Player", "Ratio"]
    sections = [
        (
            "Area: the mean regret over the budget (lower is better)",
            ["Problem", "Player", "Seeds", "Area", "Final regret", "CPU s"],
            _areas(groups),
        ),
        ("Area over the best peer's", ratios, _with_group_means(to_peers)),
        ("Final regret over the best peer's", ratios, _with_group_means(finals)),
        ("Area over that with the default method", ratios, _with_group_means(to_default)),
        ("Area over the other version's", ratios, _with_group_means(to_before)),
        (
            "Area over that of the plain problem",
            [*ratios, "In the second half", "Share of the budget on cheap sources"],
            _additions(groups),
        ),
        (
            "Arylation in batches of five: mean best yield",
            ["Player", "Seeds", "After 25 runs", "After 30 runs"],
            _batch_yields(groups),
        ),
    ]
    return "\n".join(f"## {title}\n\n{table(header, rows)}" for title, header, rows in sections if rows)


def _area(games: list[Outcome]) -> float:
    return fmean(game.area for game in games)


def _final(games: list[Outcome]) -> float:
    return fmean(game.final for game in games)


def _areas(groups: Outcomes) -> list[list[object]]:
    rows = []
    for problem, players in groups.items():
        for player, games in players.items():
            area = mean_and_error([game.area for game in games])
            final = mean_and_error([game.final for game in games])
            rows.append([problem, player, len(games), area, final, f"{fmean(g.cpu_seconds for g in games):.1f}"])
    return rows


def _with_group_means(ratios: dict[tuple[str, str], Ratio]) -> list[list[object]]:
    by_group: dict[tuple[str, str], list[Ratio]] = {}
    for (problem, player), ratio in ratios.items():
        for group in (PROBLEMS[problem].group, "all"):
            by_group.setdefault((group, player), []).append(ratio)
    means = [
        [f"{group}: geometric mean of {len(own)}", player, Ratio.geometric_mean(own)]
        for (group, player), own in sorted(by_group.items(), key=lambda item: item[0][0] == "all")
        if len(own) > 1
    ]
    return [[*key, ratio] for key, ratio in ratios.items()] + means


def _additions(groups: Outcomes) -> list[list[object]]:
    rows = []
    for problem, players in groups.items():
        alone = groups.get(plain(problem), {}) if "+" in problem else {}
        for player, games in players.items():
            if baseline := alone.get(player) or alone.get("botorch" if player == "gibbon" else "hitlbo"):
                spend = fmean(game.cheap_spend / game.budget for game in games)
                ratios = (Ratio.of(games, baseline, figure) for figure in ("area", "late_area"))
                rows.append([problem, player, *ratios, f"{spend:.1%}" if spend else ""])
    return rows


def _batch_yields(groups: Outcomes) -> list[list[object]]:
    # The table's worst yield is 0, so `best` is its best yield.
    return [
        [
            player,
            len(games),
            *(mean_and_error([g.best * (1 - float(g.regret_at(n))) for g in games], 1) for n in (25, 30)),
        ]
        for player, games in groups.get("arylation_batch5", {}).items()
    ]
