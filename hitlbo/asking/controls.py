"""The controls of a batch: earlier runs, or recipes that the person gives."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from hitlbo.asking.dosing import as_dispensed
from hitlbo.asking.repeats import repeat_of
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Conditions, Run, latest_contexts, missing_settings
from hitlbo.problem.values import within
from hitlbo.record.equality import key_of
from hitlbo.record.events import Change
from hitlbo.record.state import State
from hitlbo.sheets import is_blank
from hitlbo.telling.checks.cautions import outside_the_space
from hitlbo.telling.reading import read_settings

# Ids start at 1.
_NO_ORIGINAL_YET = 0


def controls_of(
    given: Sequence[Any], pinned: Conditions, source: str | None, state: State
) -> tuple[list[Change], list[str]]:
    """The runs, and warnings. A recipe is measured as the earlier runs beside it were, or else on the primary."""
    definition = state.definition
    contexts = {name: value for name, value in pinned.items() if name not in definition.settings}
    repeats = {at: _repeat(id, contexts, source, state) for at, id in enumerate(given) if not isinstance(id, Mapping)}
    sources = {repeat["source"] for repeat in repeats.values()}
    source = source or (sources.pop() if len(sources) == 1 else definition.primary.name)
    controls = [repeats.get(at) or _recipe(recipe, pinned, source, state) for at, recipe in enumerate(given)]
    warnings = []
    for control in controls:
        control["conditions"], moves = as_dispensed(control["conditions"], definition)
        _check_fits(control["conditions"], state)
        warnings += moves
    new = [Run(0, source, control["conditions"]) for at, control in enumerate(controls) if at not in repeats]
    return controls, [*dict.fromkeys(warnings), *outside_the_space([("a control", run) for run in new], definition)]


def originals_in(state: State) -> dict[Hashable, int]:
    """By recipe, the run that its controls repeat."""
    controls = [run for run in state.runs.values() if run.status != "cancelled"]
    return {key_of(run.conditions, state.definition.settings): run.control for run in reversed(controls) if run.control}


def with_originals(
    runs: Sequence[Change], first_id: int, originals: dict[Hashable, int], definition: Definition
) -> list[Change]:
    """A control that was given as a recipe repeats the first control of that recipe, which may be itself."""
    originals = dict(originals)
    return [
        run | {"control": originals.setdefault(key_of(run["conditions"], definition.settings), id)}
        if run.get("control") == _NO_ORIGINAL_YET
        else run
        for id, run in enumerate(runs, start=first_id)
    ]


def _repeat(id: Any, contexts: Conditions, source: str | None, state: State) -> Change:
    run = state.run(id)
    repeat = repeat_of(run, state, source)
    why = f"A control: repeats run {run.id}."
    return repeat | {"conditions": repeat["conditions"] | contexts, "why": why, "control": run.id}


def _recipe(given: Mapping[str, Any], pinned: Conditions, source: str, state: State) -> Change:
    """What it leaves out is as fixed for the batch. As in a sheet, a value that does not apply is passed over."""
    definition = state.definition
    named = read_settings({n: v for n, v in given.items() if not is_blank(v)}, definition, "the control's settings")
    conditions = dict.fromkeys(definition.parameter) | latest_contexts(definition, state.in_order()) | pinned | named
    if missing := missing_settings(conditions, definition):
        raise HitlboError(f"The control's recipe gives no {listing(missing)}. Give every parameter a value.")
    why = "A control: the recipe that you gave."
    return {"source": source, "conditions": definition.blanked(conditions), "why": why, "control": _NO_ORIGINAL_YET}


def _check_fits(conditions: Conditions, state: State) -> None:
    if (stocks := state.definition.stocks) is None:
        return
    if any(volume < 0 for volume in stocks.volumes(conditions).values()):
        raise HitlboError("A control cannot hold less than nothing of a stock.")
    fault, top_up = stocks.breach(conditions), stocks.volumes(conditions).get(stocks.top_up or "")
    if not fault and top_up and not within(top_up, stocks.smallest, None):
        fault = f"it leaves only {top_up:g} {stocks.unit} for the {stocks.top_up}"
    if fault:
        statement = f"A control cannot be made in {stocks.volume:g} {stocks.unit}: {fault}. Change it, or the stocks."
        raise HitlboError(Message(statement, "overfilled"))
