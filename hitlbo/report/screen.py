"""After a screen: which parameters could be held at one value, and what its effects may be mistaken for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hitlbo.insight import Effect
from hitlbo.policy import reasons
from hitlbo.problem import Categorical, Derived, Discrete, Mixture, Parameter
from hitlbo.problem.runs import Conditions
from hitlbo.report.origins import Origin, purpose_of
from hitlbo.report.snapshot import Setting, Snapshot
from hitlbo.report.text import cell, listed, unit_of, with_unit


def was_screened(snapshot: Snapshot) -> bool:
    return any(purpose_of(run) is Origin.SCREEN for run in snapshot.measured)


def aliases_note(snapshot: Snapshot) -> str:
    """What the screen said that it cannot tell apart, for as long as no other run has a result."""
    purposes = {purpose_of(run) for run in snapshot.measured}
    if Origin.SCREEN not in purposes or purposes - {Origin.SCREEN, Origin.REPEAT}:
        return ""
    latest = next(run for run in reversed(snapshot.measured) if purpose_of(run) is Origin.SCREEN)
    return latest.why.partition(reasons.SCREEN)[2].strip()


def could_be_held(snapshot: Snapshot, effects: Sequence[Effect], recipe: Conditions) -> Conditions:
    """Those that matter little to every goal and limit, each at its value in the recipe."""
    definition, wanted = snapshot.definition, [measure.name for measure in (*snapshot.objectives, *snapshot.limits)]
    little = {(one.parameter, one.objective) for one in effects if one.verdict.startswith("Matters little")}
    # An ingredient of a mixture cannot move alone, and a parameter that switches another on or off is more than itself.
    bound = {name for rule in definition.constraints if isinstance(rule, Mixture) for name in rule.names}
    bound |= {name for parameter in definition.parameters for name in parameter.only_if or ()}
    return {
        setting.name: recipe[setting.name]
        for setting in snapshot.varied
        if setting.name in definition.optimised and setting.name not in bound and recipe.get(setting.name) is not None
        if all((setting.name, name) in little for name in wanted)
    }


def holding(snapshot: Snapshot, values: Mapping[str, Any]) -> list[Parameter | Derived]:
    """The campaign's parameters, with these left just one value. So they stay on the work sheet, and in the model."""
    held = {
        setting.name: _held(setting, values[setting.name]) for setting in snapshot.settings if setting.name in values
    }
    return [held.get(declared.name, declared) for declared in snapshot.definition.declared]


def held_in_words(snapshot: Snapshot, values: Mapping[str, Any]) -> list[str]:
    """Such as "time at 30 min"."""
    parameters = snapshot.definition.parameter
    return [f"{name} at {with_unit(cell(value, 6), unit_of(parameters[name]))}" for name, value in values.items()]


def held_already(snapshot: Snapshot) -> str:
    values = {
        one.name: one.levels[0] if isinstance(one, Categorical) else one.low
        for one in snapshot.settings
        if one not in snapshot.varied
    }
    return f"Held at one value: {listed(held_in_words(snapshot, values))}." if values else ""


def _held(setting: Setting, value: Any) -> Setting:
    if isinstance(setting, Categorical):
        own = {name: {value: table[value]} for name in ("descriptors", "smiles") if (table := getattr(setting, name))}
        return replace(setting, levels=(value,), **own)  # type: ignore[arg-type]
    kept = {name: getattr(setting, name) for name in ("log", "unit", "tolerance", "only_if")}
    return Discrete(setting.name, (value,), **kept)
