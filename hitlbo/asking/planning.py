"""From the arguments of `ask` to the policy, and back."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from hitlbo.asking.issuing import Plan
from hitlbo.errors import HitlboError
from hitlbo.model import Model
from hitlbo.policy import Request, Suggestion, suggest
from hitlbo.problem import Definition, Numeric, covers
from hitlbo.problem import values as check
from hitlbo.problem.names import resolve
from hitlbo.problem.runs import Conditions
from hitlbo.record.events import Change
from hitlbo.record.state import State
from hitlbo.telling.reading import read_settings

Progress = Callable[[float], Any]

_QUIET_SECONDS = 2.0


def prepare(
    state: State,
    model_of: Callable[[State], Model],
    n: int,
    source: Any,
    fixed: Any,
    shared: Any,
    progress: Progress | None,
) -> Callable[[], Plan]:
    """Check the arguments, and give the work of choosing the runs. That work no longer needs the state."""
    definition = state.definition
    typed = () if shared is None else (shared,) if isinstance(shared, str) else check.items(shared, "shared=")
    names = [resolve(name, definition.parameter, "a parameter, but shared= names it") for name in typed]
    pinned = _fixed(fixed, definition)
    source = None if source is None else resolve(source, [*definition.source, "any"], "a source")
    request = Request(
        n=n,
        source=source,
        fixed=pinned,
        shared={name: 1 for name in names if name not in pinned},
        remaining=state.remaining,
        issued=state.issued,
    )
    return partial(_plan, model_of(state), request, progress)


def _fixed(fixed: Any, definition: Definition) -> Conditions:
    pinned = read_settings(fixed, definition, "fixed=")
    for name, value in pinned.items():
        parameter = definition.parameter[name]
        if isinstance(parameter, Numeric) and not covers(parameter, value):
            raise HitlboError(
                f"fixed= sets {name} to {check.show(value)}, outside its range of {check.show(parameter.low)} to "
                f"{check.show(parameter.high)}. Choose a value inside, or widen the range with revise."
            )
    return pinned


def _plan(model: Model, request: Request, progress: Progress | None) -> Plan:
    with _late_bar() as bar:
        plan = suggest(model, request, progress or bar)
    return [_change(suggestion) for suggestion in plan.suggestions], list(plan.warnings)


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
