"""The regret benchmark in Markdown: areas, ratios to the best peer, and the project's targets."""

from collections.abc import Iterable
from statistics import fmean, geometric_mean

from benchmarks.harness import Outcome
from benchmarks.markdown import against, mean_and_error, table
from benchmarks.players import PEERS
from benchmarks.problems import PROBLEMS, without_cheap_sources

Outcomes = dict[str, dict[str, list[Outcome]]]

GROUP_TARGETS = {"tables": 0.85, "functions": 0.95, "held-out": None}
WORST_RATIO = 1.1
HELPFUL_RATIO = 0.75
UNHELPFUL_SPEND = 0.1
YIELD_AFTER_25 = 95.6
YIELD_AFTER_30 = 90


def grouped(outcomes: Iterable[Outcome]) -> Outcomes:
    """Outcomes by problem, then by player, with hitlbo and its variants first."""
    groups: Outcomes = {problem: {} for problem in PROBLEMS}
    for outcome in sorted(outcomes, key=lambda outcome: (outcome.player in PEERS, outcome.player)):
        groups[outcome.problem].setdefault(outcome.player, []).append(outcome)
    return {problem: players for problem, players in groups.items() if players}


def summarise(outcomes: Iterable[Outcome]) -> str:
    """The whole summary. A section that no game speaks to is left out."""
    groups = grouped(outcomes)
    sections = [
        (
            "Area: the mean regret over the budget (lower is better), with its standard error",
            ["Problem", "Player", "Seeds", "Area", "Final regret", "To best peer", "CPU s"],
            _areas(groups),
        ),
        (
            "Area as a ratio to the best peer's",
            ["Group", "Player", "Problems", "Geometric mean", "Target", "Worst", "Target"],
            _group_ratios(groups),
        ),
        (
            "Cheap sources",
            ["Problem", "Player", "Area to that with none", "Target", "Share of the budget", "Target"],
            _cheap_sources(groups),
        ),
        (
            "Arylation in batches of five: mean best yield",
            ["Player", "Seeds", "After 25 runs", "Target", "After 30 runs", "Target"],
            _batch_yields(groups),
        ),
    ]
    return "\n".join(f"## {title}\n\n{table(header, rows)}" for title, header, rows in sections if rows)


def _area(games: list[Outcome]) -> float:
    return fmean(game.area for game in games)


def _ratios(players: dict[str, list[Outcome]]) -> dict[str, float]:
    """Each hitlbo variant's area over the best peer's. Empty if no peer has played."""
    peers = [_area(games) for player, games in players.items() if player in PEERS]
    return {player: _area(games) / min(peers) for player, games in players.items() if peers and player not in PEERS}


def _areas(groups: Outcomes) -> list[list[object]]:
    rows = []
    for problem, players in groups.items():
        ratios = _ratios(players)
        for player, games in players.items():
            area = mean_and_error([game.area for game in games])
            final = mean_and_error([float(game.regret_at(game.budget)) for game in games])
            ratio = f"{ratios[player]:.2f}" if player in ratios else ""
            rows.append([problem, player, len(games), area, final, ratio, f"{fmean(g.cpu_seconds for g in games):.1f}"])
    return rows


def _group_ratios(groups: Outcomes) -> list[list[object]]:
    rows = []
    for group, target in GROUP_TARGETS.items():
        members = [name for name, problem in PROBLEMS.items() if problem.group == group and "+" not in name]
        by_player: dict[str, list[float]] = {}
        for problem in members:
            for player, ratio in _ratios(groups.get(problem, {})).items():
                by_player.setdefault(player, []).append(ratio)
        for player, ratios in by_player.items():
            mean, worst = geometric_mean(ratios), max(ratios)
            verdicts = ["", ""]
            if target and len(ratios) == len(members):
                verdicts = [against(target, mean <= target), against(WORST_RATIO, worst <= WORST_RATIO)]
            played = f"{len(ratios)} of {len(members)}"
            rows.append([group, player, played, f"{mean:.2f}", verdicts[0], f"{worst:.2f}", verdicts[1]])
    return rows


def _cheap_sources(groups: Outcomes) -> list[list[object]]:
    rows = []
    for problem, players in groups.items():
        helpful = PROBLEMS[problem].helpful
        alone = groups.get(without_cheap_sources(problem), {}) if "+" in problem else {}
        for player, games in players.items():
            baseline = alone.get(player) or alone.get("botorch" if player == "gibbon" else "hitlbo")
            if not baseline:
                continue
            ratio = _area(games) / _area(baseline)
            spend = fmean(game.cheap_spend / game.budget for game in games)
            target = HELPFUL_RATIO if helpful else WORST_RATIO
            ratio_verdict = "" if helpful is None else against(target, ratio <= target)
            spend_verdict = against(UNHELPFUL_SPEND, spend <= UNHELPFUL_SPEND) if helpful is False else ""
            rows.append([problem, player, f"{ratio:.2f}", ratio_verdict, f"{spend:.3f}", spend_verdict])
    return rows


def _batch_yields(groups: Outcomes) -> list[list[object]]:
    rows = []
    for player, games in groups.get("arylation_batch5", {}).items():
        cells: list[object] = [player, len(games)]
        for runs, target in ((25, YIELD_AFTER_25), (30, YIELD_AFTER_30)):
            # The table's worst yield is 0, so `best` is its best yield.
            yields = [game.best * (1 - float(game.regret_at(runs))) for game in games]
            cells += [mean_and_error(yields, 1), "" if player in PEERS else against(target, fmean(yields) >= target)]
        rows.append(cells)
    return rows
