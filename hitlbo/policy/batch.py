"""Builds a batch one run at a time, each taking the earlier ones as pending."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.errors import HitlboError, Message
from hitlbo.model import FIT_FAILURES, Model, one_thread
from hitlbo.policy import reasons, shortages
from hitlbo.policy.caps import Caps
from hitlbo.policy.mapping import Mapping
from hitlbo.policy.opening import Opening, model_possible
from hitlbo.policy.plan import Choice, Plan, Request, Suggestion
from hitlbo.policy.proposals import Proposer
from hitlbo.policy.prospects import runs_enough
from hitlbo.policy.rmfbo import Tracks
from hitlbo.policy.screening import Screen
from hitlbo.policy.taken import Taken
from hitlbo.policy.thompson import Thompson
from hitlbo.problem.runs import Run

# Costs such as 0.1 do not add up exactly.
_COST_SLACK = 1 + 1e-9
_FEWEST_TO_PREDICT = 3


def suggest(model: Model, request: Request, progress: Callable[[float], None] | None = None) -> Plan:
    """The same arguments always give the same plan. Whatever `progress` raises passes through."""
    today = {name: value for name, value in request.fixed.items() if name in model.evidence.contexts}
    if request.fixed:
        model = model.including([request.fixed], today)
    report = progress or (lambda _: None)
    with one_thread():
        try:
            return _Batch(model, request, report, use_model=True).plan()
        except FIT_FAILURES as failure:
            bare = Model(model.definition, model.runs, extra=[request.fixed], present=today)
            plan = _Batch(bare, request, report, use_model=False).plan()
            warning = (
                f"The model could not be fitted ({failure}), so these runs only fill gaps among the conditions tried. "
                "Check the results for a mistyped value."
            )
            return Plan(plan.suggestions, [warning, *plan.warnings])


def next_points(model: Model, n: int) -> Floats:
    """Where `n` more primary runs would go, if none were pending."""
    batch = _Batch(model, Request(n, model.definition.primary.name), lambda _: None, use_model=True, awaited=[])
    batch.fill()
    return batch.points


class _Batch:
    def __init__(
        self,
        model: Model,
        request: Request,
        report: Callable[[float], None],
        use_model: bool,
        awaited: Sequence[Run] | None = None,
    ) -> None:
        awaited = model.evidence.awaited if awaited is None else awaited
        self._model, self._evidence, self._request, self._report = model, model.evidence, request, report
        self._use_model, self._remaining = use_model, request.remaining
        self._choices: list[Choice] = []
        self._costs = [source.cost for source in self._evidence.sources]
        rng = np.random.default_rng([model.definition.seed, request.issued])
        self._taken, self._caps = Taken(self._evidence, awaited), Caps(self._evidence, request)
        self._opening = Opening(model, self._taken, rng, heed_failures=use_model)
        self._has_model = use_model and request.aim != "screen" and bool(self._affordable()) and model_possible(model)
        self._tracks = None
        if self._has_model:
            model.fitted(self._tick)
        if self._has_model and request.aim == "best":
            self._tracks = Tracks(model, Proposer(model, self._taken, rng, self._tick), awaited)
        self._thompson, self._screen = Thompson(model, self._taken, request.n, rng), Screen(model.space, rng)
        self._mapping = Mapping(model, self._taken, request.aim == "window", rng) if self._has_model else None

    @property
    def points(self) -> Floats:
        return np.reshape([choice.point for choice in self._choices], (-1, len(self._model.space.axes)))

    def fill(self) -> Message | None:
        """Returns why the batch is short, if it is."""
        shortage: Message | None = None
        while len(self._choices) < self._request.n and not shortage:
            self._tick()
            if not (sources := self._affordable()):
                shortage = shortages.of_budget([self._evidence.sources[s] for s in self._allowed()], self._remaining)
            elif choice := self._choose(sources):
                self._add(choice)
            elif self._caps.region.listing is not None or not self._taken.relax():
                shortage = shortages.of_space(self._caps.region)
        return shortage

    def plan(self) -> Plan:
        shortage = self.fill()
        if shortage and not self._choices:
            raise HitlboError(shortage.after("No run can be suggested. "))
        only = f"Only {len(self._choices)} of {self._request.n} runs are suggested. "
        return Plan(self._suggestions(), [shortage.after(only)] if shortage else self._advice())

    def _advice(self) -> list[str]:
        """If a large batch is more than what is left to learn can use."""
        is_drawn = self._thompson.is_used and not self._choices[0].source and len(self._model.recipes.incumbent)
        enough = runs_enough(self._model, self.points) if is_drawn else None
        return [shortages.of_gain(enough, len(self._choices))] if enough else []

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
        region = self._caps.region
        if self._request.aim == "screen":
            point = self._screen.choose(region, self._taken.points[sources[0]], self._request.n - len(self._choices))
            return None if point is None else Choice(point, sources[0], reasons.SCREEN)
        sources = sources if self._request.aim == "best" else sources[:1]
        due = self._opening.due(region, sources) + ([] if self._has_model else sources)
        choice = next(filter(None, (self._opening.choose(region, source) for source in due)), None)
        if choice is None and self._has_model:
            choice = self._for_best(self._tracks, sources) if self._tracks else self._for_knowledge(sources[0])
        if choice is None:
            return None
        point, why = self._within_caps(choice), choice.why if self._use_model else reasons.FALLBACK
        if self._request.fixed.keys() >= {*self._model.definition.optimised}:
            why = reasons.FIXED
        return replace(choice, point=point, why=why, is_replicate=self._taken.is_replicate(point, choice.source))

    def _for_best(self, tracks: Tracks, sources: list[int]) -> Choice | None:
        if not self._is_drawn(sources):
            choice = tracks.choose(self._caps.region, sources, self._taken.cheap_streak)
            if choice is None or choice.source:
                return choice
            if self._model.judging.is_plain and self._caps.are_distinct(self._within_caps(choice)[None])[0]:
                return choice
        point = self._thompson.choose(self._caps, sources[0], is_early=len(self._choices) < tuning.SCORED_RUNS)
        return None if point is None else Choice(point, sources[0], reasons.PROBE if sources[0] else None)

    def _for_knowledge(self, source: int) -> Choice | None:
        point = self._mapping.choose(self._caps.region, source) if self._mapping else None
        if point is None:
            return self._opening.choose(self._caps.region, source)
        return Choice(point, source, reasons.MAP if self._request.aim == "map" else reasons.WINDOW)

    def _within_caps(self, choice: Choice) -> Floats:
        return self._caps.pulled_in(choice.point, lambda moved: self._taken.is_apart(moved[None], choice.source)[0])

    def _is_drawn(self, sources: list[int]) -> bool:
        """A believer crowds a large batch around its first runs, and knows nothing of bands and levels."""
        is_late = len(self._choices) >= tuning.SCORED_RUNS and len(self._evidence.primary) > 0
        return len(sources) == 1 and (is_late or (sources == [0] and not self._model.judging.is_plain))

    def _add(self, choice: Choice) -> None:
        self._choices.append(choice)
        self._remaining -= self._costs[choice.source]
        if len(self._choices) < self._request.n:
            self._caps.add(choice.point)
            self._taken.add(choice.point, choice.source)
            if self._tracks and not self._is_drawn(self._affordable()):
                self._tracks.add(choice)

    def _suggestions(self) -> list[Suggestion]:
        choices, conditions = self._choices, self._caps.conditions
        modelled = np.array([choice.point for choice in choices if choice.why is None])
        explained = iter(reasons.for_primary(self._tracks.fitted, modelled) if self._tracks and len(modelled) else ())
        predicted = self._predicted() if self._has_model else {}
        if self._request.aim == "screen":
            why = self._screen.why(np.vstack([self._taken.points[choices[0].source], choices[-1].point]))
            choices = [replace(choice, why=why) for choice in choices]
        return [
            Suggestion(
                conditions=conditions(choice.point),
                source=self._evidence.sources[choice.source].name,
                why=f"{reasons.REPLICATE} " * choice.is_replicate + (choice.why or next(explained)),
                predicted=predicted.get(row, {}),
                pseudo_site=None if choice.pseudo_site is None else conditions(choice.pseudo_site),
            )
            for row, choice in enumerate(choices)
        ]

    def _predicted(self) -> dict[int, dict[str, tuple[float, float]]]:
        """What each run should read on its source, noise included, for the outputs that have readings there."""
        evidence, predicted = self._evidence, {}
        for source in {choice.source for choice in self._choices}:
            rows = [row for row, choice in enumerate(self._choices) if choice.source == source]
            estimate = self._model.predict(np.array([self._choices[row].point for row in rows]), source, noise=True)
            read = np.flatnonzero(
                (evidence.counts[source] >= _FEWEST_TO_PREDICT) & ~evidence.is_graded & ~evidence.is_formula
            )
            for row, mean, sd in zip(rows, estimate.mean, estimate.sd, strict=True):
                predicted[row] = {evidence.outputs[own].name: (float(mean[own]), float(sd[own])) for own in read}
        return predicted
