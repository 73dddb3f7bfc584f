"""Plays one random lab through the public interface, and marks what is said on the way."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

import hitlbo as h
from benchmarks.audit.labs import RUNS_A_LOT, RandomLab
from benchmarks.audit.marks import Mark, claim, interval
from hitlbo.arrays import Floats

CHECKED_AT = (8, 16, 32)
# As shares of the spread: what nobody could measure, what is as good as nothing, and what is worth going on for.
_SLACK, _SOLVED, _LITTLE = 0.002, 0.02, 0.1
_MATTERS, _PROBABLY = 0.05, 0.7
_SECOND_OPINIONS = 16
_USEFUL_CORRELATION = 0.45


def audit(seed: int, checked_at: tuple[int, ...] = CHECKED_AT) -> list[dict[str, object]]:
    """A row for each mark."""
    campaign, rows = Campaign(RandomLab(seed)), []
    about = {"lab": seed, "kind": campaign.lab.kind, "traits": sorted(campaign.lab.traits)}
    for runs in checked_at:
        marks = []
        while campaign.done < runs:
            marks += campaign.play_batch()
        marks += Answers(campaign).marks()
        rows += [about | {"runs": runs} | mark._asdict() for mark in marks]
    return rows


class Campaign:
    def __init__(self, lab: RandomLab) -> None:
        self.lab, self.optimizer, self.done = lab, lab.optimizer(), 0
        self.accidents: dict[int, str] = {}
        self.honest: list[float] = []  # the first objective's readings that met no accident
        if "earlier campaign" in lab.traits:
            points = lab.random_points(_SECOND_OPINIONS)
            self.optimizer.learn_from(lab.runs(points).assign(y1=lab.second_opinion(points)), name="earlier")

    @property
    def lot(self) -> int:
        """That of the latest run."""
        return max(self.done - 1, 0) // RUNS_A_LOT

    def play_batch(self) -> list[Mark]:
        lab, optimizer = self.lab, self.optimizer
        self.done += lab.batch
        fixed = {"lot": f"lot {self.lot}"} if "lots" in lab.traits else None
        source = optimizer.sources[0].name
        runs = optimizer.ask(lab.batch // lab.replicates, replicates=lab.replicates, fixed=fixed, source=source)
        marks = list(self._reasons(runs))
        for run in runs["id"][~lab.can_be_run(lab.points(runs))]:
            optimizer.fail(run, infeasible=True)
        runs = runs[lab.can_be_run(lab.points(runs))]
        if len(runs):
            marks += self._tell(runs)
        if len(runs) and "cheap source" in lab.traits:
            points = np.vstack([lab.points(runs)[:2], lab.random_points(2)])
            optimizer.tell(lab.runs(points).assign(source="screen", y1=lab.second_opinion(points), **fixed or {}))
        return marks

    def _tell(self, runs: pd.DataFrame) -> list[Mark]:
        lab, points = self.lab, self.lab.points(runs)
        readings = {own.name: lab.readings(own, points) for own in filter(None, [*lab.objectives, lab.limit])}
        meant = readings["y1"] + lab.shift(self.lot)
        readings["y1"], accidents = lab.accidents(meant)
        self.accidents |= dict(zip(runs["id"], accidents, strict=True))
        self.honest += list(meant[accidents == ""])
        surprises = self.optimizer.tell(runs.assign(**readings)).surprises
        questioned = {one.id: one.likely for one in surprises if one.objective == "y1"}
        marks = []
        for run, accident, value in zip(runs["id"], accidents, meant, strict=True):
            likely = questioned.get(run)
            marks.append(claim("Did you mean", likely is not None, np.isclose(likely or 0, value, atol=0)))
            if accident != "dud":
                marks.append(
                    claim(f"{'A slip' if accident else 'An honest value'} is questioned", run in questioned, accident)
                )
        return marks

    def _reasons(self, runs: pd.DataFrame) -> Iterator[Mark]:
        lab, response = self.lab, self.lab.objectives[0]
        truths, best = response(lab.points(runs)), self.optimizer.best()
        for why, truth in zip(runs["why"], truths, strict=True):
            if ends := re.search(r"Expect y1 [^(,]*\((\S+) to (\S+)\)", why):
                low, high = map(float, ends.groups())
                yield interval("Why: the range", low, high, truth + lab.shift(self.lot), self.spread, _SLACK)
            if len(lab.objectives) == 1 and len(best):
                gain = response.direction * (truth - response(lab.points(best))[0])
                yield claim("Why: to beat the best", "Predicted to beat" in why, gain > 0)

    @property
    def spread(self) -> float:
        """Of the honest readings so far."""
        return float(np.ptp(self.honest)) if len(self.honest) > 1 else self.lab.objectives[0].unit


class Answers:
    """What a campaign says of its first objective, at one moment."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._lab, self._optimizer = campaign, campaign.lab, campaign.optimizer
        self._response, self._spread = self._lab.objectives[0], campaign.spread
        self._best = self._optimizer.best()
        self._outlook = self._optimizer.outlook(self._lab.batch)

    def marks(self) -> Iterator[Mark]:
        yield from self._suspects()
        yield from self._trust()
        if len(self._best) and len(self._outlook):
            for part in (self._best_ranges, self._regret, self._noise, self._effects, self._edges, self._shifts):
                yield from part()
            yield from self._recommended()

    @cached_property
    def _whole_spread(self) -> float:
        """Of the truth, or on pure noise of the readings."""
        return float(np.ptp(self._response(self._lab.sample))) or self._spread

    def _best_ranges(self) -> Iterator[Mark]:
        middle = self._best.iloc[[len(self._best) // 2]]
        truth = self._response(self._lab.points(middle))[0] + self._lab.shift(self._campaign.lot)
        yield interval("The best recipe's range", *middle[["y1_low", "y1_high"]].iloc[0], truth, self._whole_spread)

    def _regret(self) -> Iterator[Mark]:
        lab, band = self._lab, self._optimizer.progress().iloc[-1]
        regret = max(lab.attainable - lab.achieved(lab.points(self._best)), 0)
        whole = self._whole_spread if len(lab.objectives) == 1 else lab.attainable
        yield interval("The regret's band", band["regret_low"], band["regret_high"], regret, whole, _SLACK)
        if self._campaign.done >= CHECKED_AT[1]:
            yield claim("The band is narrower than the spread", band["regret_high"] - band["regret_low"] < whole, True)
        stop = self._outlook["verdict"].iloc[0].startswith(("You could stop", "Finished"))
        yield claim("You could stop", stop, regret < _LITTLE * whole)
        if self._campaign.done == CHECKED_AT[-1] and regret < _SOLVED * whole and lab.kind != "pure noise":
            yield claim("A solved campaign is told to stop", stop, True)

    def _noise(self) -> Iterator[Mark]:
        lab, called = self._lab, "only noise" in self._outlook["verdict"].iloc[0]
        differences = self._response.merit(lab.points(self._optimizer.results.dropna(subset="y1"))).std()
        if lab.kind == "pure noise":
            yield claim("Pure noise is called noise", called, True)
        elif differences > 3 * lab.noise:
            yield claim("Strong effects are called noise", called, False)

    def _effects(self) -> Iterator[Mark]:
        if len(self._best) > 1:
            return
        lab, importance = self._lab, self._optimizer.importance()
        for row in importance[(importance["objective"] == "y1") & importance["parameter"].isin(lab.names)].itertuples():
            curve = self._curves(lab.points(self._best), row.parameter)[0]
            effect = np.ptp(curve)
            largest = max(effect, np.ptp(self._curves(lab.sample[:100], row.parameter), axis=1).mean()) / self._spread
            little = row.verdict.startswith(("Matters little", "Nothing seems"))
            matters = row.verdict.startswith("Matters") and not little
            yield claim("Matters little", little, largest < _LITTLE)
            yield claim("Matters", matters, largest > _MATTERS)
            if self._campaign.done == CHECKED_AT[-1]:
                yield claim("A parameter has a verdict", little or matters, True)
            if "effect" in importance:
                yield interval("An effect's range", row.effect_low, row.effect_high, effect, self._spread, 5 * _SLACK)
                yield claim("A trend", row.trend, row.trend and self._is_trend(row.parameter, row.trend, curve))

    def _is_trend(self, name: str, trend: str, curve: Floats) -> bool:
        """To within an effect that would not matter."""
        slack, merit = _MATTERS * self._spread, curve * self._response.direction
        if name in self._lab.levels:
            return merit[list(self._lab.levels[name]).index(trend)] > merit.max() - slack
        if trend == "peaks":
            return merit.max() > merit[[0, -1]].max()
        rising = curve if trend == "rises" else curve[::-1]
        return rising[-1] > rising[0]

    def _edges(self) -> Iterator[Mark]:
        if len(self._best) > 1 or "at_edge" not in self._outlook:
            return
        lab, best = self._lab, self._lab.points(self._best)
        for name in set(lab.names) - set(lab.levels):
            merit = self._curves(best, name)[0] * self._response.direction
            end, inside = (-1, -2) if best[0, lab.names.index(name)] > 0.5 else (0, 1)
            yield claim(
                "Still improving at an edge", name in self._outlook["at_edge"].iloc[0], merit[end] > merit[inside]
            )

    def _curves(self, points: Floats, name: str) -> Floats:
        """point x tick: the truth as one parameter crosses its range."""
        ticks = self._lab.ticks(name)
        lines = np.repeat(points, len(ticks), axis=0)
        lines[:, self._lab.names.index(name)] = np.tile(ticks, len(points))
        return self._response(lines).reshape(len(points), -1)

    def _shifts(self) -> Iterator[Mark]:
        if "lots" in self._lab.traits and hasattr(h.Optimizer, "shifts"):
            rows = self._optimizer.shifts().query("objective == 'y1'")
            truths = np.array([self._lab.shift(int(lot.split()[1])) for lot in rows["value"]])
            for row, truth in zip(rows.itertuples(), truths, strict=True):
                yield interval("A lot's shift", row.shift_low, row.shift_high, truth - truths.mean(), self._spread)

    def _recommended(self) -> Iterator[Mark]:
        lab, optimizer = self._lab, self._optimizer
        if len(lab.objectives) == 1 and not lab.limit and lab.kind != "pure noise" and hasattr(optimizer, "recommend"):
            first, tried = optimizer.recommend(1), lab.points(optimizer.results.dropna(subset="y1"))
            is_best = lab.achieved(lab.points(first)) > lab.achieved(tried) - _SLACK * self._spread
            yield claim("Probably the best recipe tried", first["chance_best"].iloc[0] >= _PROBABLY, is_best)

    def _suspects(self) -> Iterator[Mark]:
        accidents, suspects = self._campaign.accidents, self._optimizer.suspects()
        listed = set(suspects.loc[suspects["objective"] == "y1", "id"])
        yield claim("An honest reading is a suspect", any(not accidents.get(run) for run in listed), False)
        for run, accident in accidents.items():
            if accident:
                yield claim(f"A {accident} is a suspect", run in listed, True)

    def _trust(self) -> Iterator[Mark]:
        lab = self._lab
        for row in self._optimizer.trust().itertuples():
            truth = np.corrcoef(lab.second_opinion(lab.sample), self._response(lab.sample))[0, 1]
            yield interval("A source's agreement", row.correlation_low, row.correlation_high, truth, 1)
            follows = abs(truth) > _USEFUL_CORRELATION
            yield claim("Useful, or carries over", row.verdict.startswith(("Useful", "Carries over")), follows)
            useless = row.verdict.startswith(("Not useful", "Does not carry"))
            yield claim("Not useful, or does not carry over", useless, abs(truth) < 1.5 * _USEFUL_CORRELATION)
