"""Plays campaigns and keeps each as a line in its player's file, so that an interrupted benchmark can go on."""

import json
import os
import time
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from benchmarks.players import PEERS, can_play
from benchmarks.playing import Play
from benchmarks.problems import PROBLEMS
from hitlbo.labs.scoring import Floats


class Game(NamedTuple):
    """One campaign to play."""

    problem: str
    player: str
    seed: int


@dataclass(frozen=True)
class Outcome:
    """A played game. Costs are in primary runs, and `share` is the regret after each primary run."""

    problem: str
    player: str
    seed: int
    budget: float
    cost: list[float]
    share: list[float]
    spend: dict[str, float]
    cheap_spend: float
    best: float
    cpu_seconds: float

    @property
    def game(self) -> Game:
        """What was played."""
        return Game(self.problem, self.player, self.seed)

    def regret_at(self, cost: ArrayLike) -> Floats:
        """The regret once this much is spent. It is 1 until the first primary run."""
        return np.array([1.0, *self.share])[np.searchsorted(self.cost, np.add(cost, 1e-6))]

    @property
    def final(self) -> float:
        """The regret once the budget is spent."""
        return float(self.regret_at(self.budget))

    @property
    def area(self) -> float:
        """The mean regret over the budget, read after each whole primary run's worth of cost."""
        return float(self.regret_at(np.arange(1, int(self.budget) + 1)).mean())

    @property
    def late_area(self) -> float:
        """The same over the second half of the budget, when testing a source has been paid for."""
        return float(self.regret_at(np.arange(int(self.budget) // 2 + 1, int(self.budget) + 1)).mean())


def play(game: Game, data: Path) -> Outcome:
    """Play one campaign, on one thread, until the budget cannot pay for another primary run."""
    bench = Play(*game, data)
    lab, price = bench.lab, bench.lab.primary.cost
    start = time.thread_time()
    with threadpool_limits(1):
        while bench.affordable:
            bench.answer(bench.ask(min(bench.problem.batch, bench.affordable)))
    seconds = time.thread_time() - start
    runs = bench.runs
    curve = lab.regret(runs)[runs["source"] == lab.primary.name]
    spend = {source.name: int((runs["source"] == source.name).sum()) * source.cost / price for source in lab.sources}
    return Outcome(
        *game,
        budget=lab.budget / price,
        cost=(curve["cost"] / price).round(6).tolist(),
        share=curve["share"].round(5).tolist(),
        spend=spend,
        cheap_spend=sum(spend.values()) - spend[lab.primary.name],
        best=lab.best,
        cpu_seconds=round(seconds, 2),
    )


def schedule(problems: Sequence[str], players: Sequence[str], seeds: Iterable[int], data: Path) -> list[Game]:
    """Every playable game, seed by seed, so that a benchmark cut short has covered the problems evenly."""
    made = {problem: PROBLEMS[problem].lab(data, 0) for problem in problems}
    pairs = [(problem, player) for problem, lab in made.items() for player in players if can_play(player, lab)]
    pairs = [
        (problem, player) for problem, player in pairs if player not in PEERS or not PROBLEMS[problem].needs_hitlbo
    ]
    return [Game(problem, player, seed) for seed in seeds for problem, player in pairs]


def run(games: Sequence[Game], data: Path, out: Path, executor: Executor) -> dict[Game, BaseException]:
    """Play the games that `out` does not hold yet, and return those that failed.

    Any executor will do; on a Dask cluster pass `client.get_executor()`. Its workers need this checkout and `data`,
    but only the caller writes to `out`.
    """
    played = {outcome.game for outcome in load([out])}
    futures = {executor.submit(play, game, data): game for game in games if game not in played}
    failures = {}
    try:
        for future in tqdm(as_completed(futures), total=len(games), initial=len(games) - len(futures), unit="game"):
            if error := future.exception():
                failures[futures[future]] = error
            else:
                _save(future.result(), out)
    finally:
        for future in futures:
            future.cancel()
    return failures


def load(folders: Iterable[Path]) -> list[Outcome]:
    """The outcomes kept in these folders. Where two hold the same game, the later folder wins."""
    files = [file for folder in folders for file in sorted(folder.glob("*.jsonl"))]
    outcomes = (Outcome(**json.loads(line)) for file in files for line in file.read_bytes().splitlines())
    return list({outcome.game: outcome for outcome in outcomes}.values())


def one_thread_per_worker() -> None:
    """Optuna's manual asks for this setting, without which it is several times slower. Call before starting workers."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def quiet() -> None:
    """Silence a worker: the peers warn of jitter and restarts at almost every step."""
    warnings.simplefilter("ignore")


def _save(outcome: Outcome, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with (out / f"{outcome.player}.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(asdict(outcome), separators=(",", ":")) + "\n")
