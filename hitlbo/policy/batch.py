"""Builds a batch one run at a time, each taking the earlier ones as pending."""

from collections.abc import Callable

import numpy as np

from hitlbo import gp
from hitlbo.errors import HitlboError
from hitlbo.model import Evidence, Model
from hitlbo.model.viability import Viability
from hitlbo.policy import reasons
from hitlbo.policy.agenda import Agenda
from hitlbo.policy.opening import Opening
from hitlbo.policy.plan import Choice, Plan, Request, Suggestion
from hitlbo.policy.proposals import Proposer
from hitlbo.policy.tracks import Tracks
from hitlbo.space import Region

# Costs such as 0.1 do not add up exactly.
_COST_SLACK = 1 + 1e-9


def suggest(model: Model, request: Request, progress: Callable[[float], None] | None = None) -> Plan:
    """The same arguments always give the same plan. Whatever `progress` raises passes through."""
    evidence = Evidence(model.definition, model.runs, [request.fixed])
    report = progress or (lambda _: None)
    with gp.one_thread():
        try:
            return _Batch(evidence, request, report, use_model=True).plan()
        except gp.FIT_FAILURES as failure:
            plan = _Batch(evidence, request, report, use_model=False).plan()
            warning = (
                f"The model could not be fitted ({failure}), so these runs only fill gaps among the conditions tried. "
                "Check the results for a mistyped value."
            )
            return Plan(plan.suggestions, [warning, *plan.warnings])


class _Batch:
    def __init__(self, evidence: Evidence, request: Request, report: Callable[[float], None], use_model: bool) -> None:
        self._evidence, self._request, self._report, self._use_model = evidence, request, report, use_model
        self._choices: list[Choice] = []
        self._remaining = request.remaining
        self._costs = [source.cost for source in evidence.sources]
        rng = np.random.default_rng([evidence.definition.seed, request.issued])
        self._agenda = Agenda(evidence)
        viability = Viability(evidence if use_model else Evidence(evidence.definition, []))
        self._opening = Opening(evidence, self._agenda, viability, rng)
        self._region = Region(evidence.space, evidence.contexts | request.fixed)
        self._tracks = None
        if use_model and self._opening.model_possible and self._affordable():
            self._tracks = Tracks(evidence, Proposer(evidence, self._agenda, viability, rng, self._tick), self._tick)

    def plan(self) -> Plan:
        shortage = None
        while len(self._choices) < self._request.n and not shortage:
            self._tick()
            if not (sources := self._affordable()):
                shortage = self._budget_shortage()
            elif choice := self._choose(sources):
                self._add(choice)
            else:
                shortage = self._space_shortage()
        if not self._choices:
            raise HitlboError(f"No run can be suggested. {shortage}")
        warnings = (
            [f"Only {len(self._choices)} of {self._request.n} runs are suggested. {shortage}"] if shortage else []
        )
        return Plan(self._suggestions(), warnings)

    def _tick(self) -> None:
        self._report(len(self._choices) / self._request.n)

    def _allowed(self) -> list[int]:
        named = self._request.source
        if named not in (None, "any"):
            return [self._evidence.source_index[named]]
        return [self._choices[0].source] if self._choices and named is None else list(range(len(self._costs)))

    def _affordable(self) -> list[int]:
        allowed = self._allowed()
        affordable = [source for source in allowed if self._costs[source] <= self._remaining * _COST_SLACK]
        if len(allowed) == 1 or 0 not in affordable:
            return affordable
        # Only primary results count, so the last primary run's worth of budget is kept for one.
        runs = 1 if self._request.source == "any" else self._request.n
        spare = self._remaining * _COST_SLACK - self._costs[0]
        return [s for s in affordable if s == 0 or (spare >= self._costs[0] and self._costs[s] * runs <= spare)]

    def _choose(self, sources: list[int]) -> Choice | None:
        choice = self._opening_choice(sources)
        if choice is None and self._tracks:
            choice = self._tracks.choose(self._region, sources, self._agenda.cheap_streak)
        if choice and not self._use_model:
            return Choice(choice.point, choice.source, reasons.FALLBACK)
        return choice

    def _opening_choice(self, sources: list[int]) -> Choice | None:
        due = self._opening.due(self._region, sources) + ([] if self._tracks else sources)
        return next(filter(None, (self._opening.choose(self._region, source) for source in due)), None)

    def _add(self, choice: Choice) -> None:
        if not self._choices and self._request.shared:
            first = self._evidence.space.conditions(choice.point)
            shared = {name: first[name] for name in self._request.shared}
            self._region = Region(self._evidence.space, shared | dict(self._region.pins))
        self._choices.append(choice)
        self._remaining -= self._costs[choice.source]
        self._agenda.add(choice.point, choice.source)
        if self._tracks and len(self._choices) < self._request.n:
            self._tracks.add(choice)

    def _suggestions(self) -> list[Suggestion]:
        space, pins = self._evidence.space, self._region.pins
        predicted: dict[int, dict[str, tuple[float, float]]] = {}
        for source in {choice.source for choice in self._choices} if self._tracks else ():
            rows = [row for row, choice in enumerate(self._choices) if choice.source == source]
            points = np.array([self._choices[row].point for row in rows])
            predicted |= zip(rows, self._tracks.predicted(points, source), strict=True)  # type: ignore[union-attr]
        return [
            Suggestion(
                conditions=space.conditions(choice.point) | dict(pins),
                source=self._evidence.sources[choice.source].name,
                why=choice.why,
                predicted=predicted.get(row, {}),
                pseudo_site=None if choice.pseudo_site is None else space.conditions(choice.pseudo_site) | dict(pins),
            )
            for row, choice in enumerate(self._choices)
        ]

    def _budget_shortage(self) -> str:
        cheapest = min((self._evidence.sources[source] for source in self._allowed()), key=lambda source: source.cost)
        return (
            f"The budget has {max(round(self._remaining, 9), 0):g} left after pending runs, and a run on "
            f"{cheapest.name!r} costs {cheapest.cost:g}. Raise it with revise(budget=...), or cancel a pending run."
        )

    def _space_shortage(self) -> str:
        pins = {name: value for name, value in self._region.pins.items() if name in self._evidence.definition.settings}
        scope = f" with {', '.join(f'{name} = {value}' for name, value in pins.items())}" if pins else ""
        if not len(self._region.sample(4096, np.random.default_rng(0))):
            kind = "row of the candidates" if self._evidence.definition.candidates else "setting"
            return f"There is no {kind}{scope} that obeys the constraints. Fix other values, or fewer."
        return (
            f"The grid is used up: every allowed setting{scope} has been run or is pending. "
            "Use repeat(id) for a replicate, or revise(...) to widen the ranges."
        )
