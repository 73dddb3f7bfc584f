"""From an order to the policy, and back."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from hitlbo.asking.arranging import arrange, count_plates
from hitlbo.asking.controls import controls_of, originals_in, with_originals
from hitlbo.asking.dosing import moves_of_settings, tiny_volumes_in
from hitlbo.asking.order import Order
from hitlbo.errors import HitlboError, Message
from hitlbo.model import Model
from hitlbo.policy import Plan, Request, Suggestion, suggest
from hitlbo.problem import Definition, covers
from hitlbo.problem import values as check
from hitlbo.problem.names import listing, resolve
from hitlbo.problem.runs import Conditions
from hitlbo.record.events import Change
from hitlbo.record.state import State

Progress = Callable[[float], Any]

_QUIET_SECONDS = 2.0


class Batch(NamedTuple):
    """The runs to issue, without their ids."""

    runs: list[Change]
    warnings: list[str]


class Planner:
    """Checks an order against the campaign. Choosing the runs takes long, and no longer needs the state."""

    def __init__(self, order: Order, state: State, model: Model) -> None:
        self._order, self._model, self._definition = order, model, state.definition
        self._allowed, self._caps = order.allowed(state.definition), order.caps(state.definition)
        self._remaining, self._aim = state.remaining, order.aim_in(state.definition)
        state.check_room((order.recipes + len(order.controls)) * order.replicates + order.blanks)
        plates = count_plates(order)
        pinned = {name: values[0] for name, values in self._allowed.items() if len(values) == 1}
        source = None if order.source is None else resolve(order.source, [*state.definition.source, "any"], "a source")
        self._controls, moves = controls_of(order.controls, pinned, None if source == "any" else source, state)
        self._moves = [*moves_of_settings(self._allowed, state.definition), *moves]
        self._originals = originals_in(state)
        # A plate is one assay, so the new recipes are measured as its controls are.
        if source is None and len(sources := {control["source"] for control in self._controls}) == 1:
            source = sources.pop()
        reserved = plates * order.replicates * _cost(self._controls, state.definition)
        if self._controls and reserved >= state.remaining:
            statement = f"The controls alone cost {reserved:g}, and the budget has {max(state.remaining, 0):g} left."
            raise HitlboError(Message(statement, "over-budget", "Use fewer, or raise it with revise(budget=...)."))
        self._request = Request(
            n=order.recipes,
            source=source,
            fixed=pinned,
            among={name: values for name, values in self._allowed.items() if name not in pinned},
            shared={name: cap for name, cap in self._caps.items() if name not in pinned},
            remaining=(state.remaining - reserved) / order.replicates,
            aim=self._aim,
            issued=state.issued,
        )

    def batch(self, progress: Progress | None) -> Batch:
        with _late_bar() as bar:
            plan = suggest(self._model, self._request, progress or bar)
            if narrowed := self._values_beside_controls(plan):
                among = {**self._request.among, **narrowed}
                plan = suggest(self._model, replace(self._request, among=among), progress or bar)
        recipes = [_change(suggestion) for suggestion in plan.suggestions]
        seed = f"{self._definition.seed} {self._request.issued}"
        runs = arrange(self._order, recipes, self._controls, list(self._caps), seed)
        runs = with_originals(runs, self._request.issued + 1, self._originals, self._definition)
        doubts = [*self._stray_controls(runs), *self._overspending(runs), *tiny_volumes_in(runs, self._definition)]
        return Batch(runs, [*plan.warnings, *self._moves, *doubts])

    def _values_beside_controls(self, plan: Plan) -> dict[str, list[Any]]:
        """The controls' values count against a cap. Where they pass it, the values least in demand give way."""
        narrowed = {}
        for name, cap in self._request.shared.items():
            taken = _values(self._controls, name)
            wanted = [value for value, _ in Counter(s.conditions.get(name) for s in plan.suggestions).most_common()]
            ranked = [value for value in dict.fromkeys([*taken, *wanted]) if value is not None]
            usable = [value for value in ranked[: max(cap, len(taken))] if self._is_usable(name, value)]
            if taken and len(ranked) > cap and usable:
                narrowed[name] = usable
        return narrowed

    def _is_usable(self, name: str, value: Any) -> bool:
        return covers(self._definition.parameter[name], value) and value in self._allowed.get(name, [value])

    def _stray_controls(self, runs: Sequence[Change]) -> Iterator[str]:
        for name, values in self._allowed.items():
            made = [
                *values,
                *(d.nearest(v) for d in self._definition.dosings if d.parameter.name == name for v in values),
            ]
            if others := [value for value in _values(self._controls, name) if value not in made]:
                yield f"The controls keep their own {name}, {listing(map(check.show, others))}, which is not as fixed."
        for name, cap in self._caps.items():
            if self._controls and len(used := _values(runs, name)) > cap:
                yield f"With the controls, {name} takes {len(used)} values, not {cap}."

    def _overspending(self, runs: Sequence[Change]) -> Iterator[str]:
        if self._controls and not check.within(cost := _cost(runs, self._definition), None, self._remaining):
            yield f"With its controls the batch costs {cost:g}, which is over the budget: {self._remaining:g} was left."


def _values(runs: Sequence[Mapping[str, Any]], name: str) -> list[Any]:
    return [value for value in dict.fromkeys(run["conditions"].get(name) for run in runs) if value is not None]


def _cost(runs: Sequence[Change], definition: Definition) -> float:
    return sum(definition.source[run["source"]].cost for run in runs if not run.get("blank"))


def _change(suggestion: Suggestion) -> Change:
    def plain(conditions: Conditions) -> Conditions:
        return {name: check.plain(value) for name, value in conditions.items()}

    change = {
        "source": suggestion.source,
        "conditions": plain(suggestion.conditions),
        "why": suggestion.why,
        "predicted": {
            name: [float(number) for number in pair]
            for name, pair in suggestion.predicted.items()
            if all(map(check.is_number, pair))
        },
    }
    return change | ({"pseudo_site": plain(suggestion.pseudo_site)} if suggestion.pseudo_site else {})


@contextmanager
def _late_bar() -> Iterator[Progress]:
    """A progress bar that appears only once there has been a wait."""
    started, bar = time.monotonic(), None

    def advance(fraction: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _QUIET_SECONDS:
            from tqdm import tqdm

            bar = tqdm(total=1.0, desc="Choosing runs", bar_format="{l_bar}{bar}| {elapsed}", leave=False)
        if bar is not None:
            bar.update(fraction - bar.n)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
