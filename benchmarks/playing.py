"""One player at one problem's bench, a round at a time."""

from pathlib import Path

import pandas as pd

from benchmarks.hunches import hunch
from benchmarks.players import make_player
from benchmarks.problems import PROBLEMS
from benchmarks.spoiling import day_of, spoilt
from hitlbo.labs.simulation import runs_affordable
from hitlbo.problem import Context


class Play:
    """`runs` holds all that has been measured, unspoilt."""

    def __init__(self, problem: str, player: str, seed: int, data: Path, **overrides: object) -> None:
        self.problem = PROBLEMS[problem]
        self.lab = lab = self.problem.lab(data, seed)
        self._batches: list[pd.DataFrame] = []
        if self.problem.spoilt == "days":
            overrides["parameters"] = [*lab.parameters, Context("day")]
        self.player = make_player(player, lab, **overrides)
        for number, table in enumerate(self.problem.earlier(data, seed) if self.problem.earlier else ()):
            self.player.learn_from(table, name=f"substrate {number + 1}")
        if self.problem.hunch:
            self.player.believe(hunch(self.problem.hunch, lab))

    @property
    def affordable(self) -> int:
        """How many more primary runs the budget pays for."""
        return runs_affordable(self.player.remaining, self.lab.primary.cost)

    @property
    def runs(self) -> pd.DataFrame:
        return pd.concat(self._batches, ignore_index=True)

    def ask(self, n: int) -> pd.DataFrame:
        """The player's next runs."""
        if self.problem.spoilt == "days":
            return self.player.ask(n, fixed={"day": day_of(sum(map(len, self._batches)) + 1)})
        return self.player.ask(n)

    def answer(self, runs: pd.DataFrame) -> pd.DataFrame:
        """Measure the runs and tell the player. Returns what was told."""
        self._batches.append(measured := self.lab.measure(runs))
        told = spoilt(self.problem.spoilt, self.lab, measured) if self.problem.spoilt else measured
        self.player.tell(told)
        return told
