"""The campaign's declarations, in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from hitlbo.plates import strengths_of
from hitlbo.problem import (
    Across,
    Categorical,
    Constraint,
    Context,
    Derived,
    Discrete,
    Grade,
    Integer,
    Limit,
    Measured,
    Numeric,
    Objective,
    Parameter,
    Source,
    Stocks,
)
from hitlbo.problem.beliefs import belief_in_words
from hitlbo.problem.wording import between, combination_in_words
from hitlbo.report.markup import fragment, joined, paragraph, table_html
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.text import cell, counted, listed, number, titled, with_unit

MOST_LEVELS, MOST_VALUES = 40, 20


def definition_html(snapshot: Snapshot) -> Markup:
    """Tables of the parameters, objectives, sources, rules, earlier campaigns and beliefs."""
    definition, held = snapshot.definition, snapshot.record.earlier
    tables = {
        ("parameter", "settings"): [(titled(declared), _declared(declared)) for declared in definition.declared],
        ("measurement", "aim"): [(titled(measure), _aim(measure)) for measure in snapshot.measures],
        ("source", "role"): [(source.name, _role(source)) for source in snapshot.sources if len(snapshot.sources) > 1],
        ("rule", "what must hold"): [
            (str(n), _rule(snapshot, rule)) for n, rule in enumerate(definition.constraints, start=1)
        ],
        ("earlier campaign", "learned from"): [
            (earlier.name, counted(len(earlier.runs), "result")) for earlier in held if not earlier.expects
        ],
        ("belief", "what was believed"): [
            (one.name, belief_in_words(one.expects, one.objective, definition)) for one in held if one.expects
        ],
    }
    html = joined(table_html(pd.DataFrame(rows, columns=columns)) for columns, rows in tables.items() if rows)
    if definition.table is not None:
        html += paragraph(f"Runs are chosen from a table of {counted(len(definition.recipes), 'candidate')}.")
    return fragment("box", "definition", html)


def _rule(snapshot: Snapshot, rule: Constraint) -> str:
    return _stocks(snapshot, rule) if isinstance(rule, Stocks) else rule.in_words()


def _declared(declared: Parameter | Derived) -> str:
    if isinstance(declared, Derived):
        return _formula(declared.formula)
    parts = [_settings(declared)]
    if isinstance(declared, Across):
        parts.append(f"a recipe is judged by its {declared.by} over all of them")
    if isinstance(declared, Numeric) and (tolerance := declared.tolerance):
        band = (
            f"{tolerance} of its value" if isinstance(tolerance, str) else with_unit(number(tolerance), declared.unit)
        )
        parts.append(f"held to ±{band}")
    if declared.only_if:
        parts.append(f"used only with {combination_in_words(declared.only_if)}")
    return "; ".join(parts)


def _formula(formula: str | Mapping[str, Mapping[Any, float]]) -> str:
    if isinstance(formula, str):
        return f"calculated as {formula}"
    ((name, values),) = formula.items()
    return f"set by {name}: " + _several([f"{cell(level)} {number(value)}" for level, value in values.items()])


def _settings(parameter: Parameter) -> str:
    if isinstance(parameter, Context):
        return "recorded, but not chosen"
    if isinstance(parameter, Categorical):
        return _several([cell(level) for level in parameter.levels]) + _likeness(parameter)
    if isinstance(parameter, Discrete):
        many = f"{len(parameter.values)} values from {cell(parameter.low, 6)} to {cell(parameter.high, 6)}"
        return many if len(parameter.values) > MOST_VALUES else _several([cell(value) for value in parameter.values])
    whole = isinstance(parameter, Integer) and parameter.step == 1
    steps = ", whole numbers" if whole else f", in steps of {number(parameter.step)}" if parameter.step else ""
    return f"{between(parameter.low, parameter.high)}{steps}{', on a log scale' if parameter.log else ''}"


def _likeness(parameter: Categorical) -> str:
    """What tells the model which levels are alike."""
    grounds = ["their molecular structures"] if parameter.smiles else []
    grounds += ["the properties given"] if parameter.descriptors else []
    return f" (compared by {listed(grounds)})" if grounds else ""


def _several(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - MOST_LEVELS} more" if len(texts) > MOST_LEVELS else ""
    return "; ".join(texts[:MOST_LEVELS]) + more


def _aim(measure: Measure) -> str:
    if isinstance(measure, Measured):
        parts = ["recorded, with no goal"]
    elif isinstance(measure, Limit):
        parts = [f"must be {between(measure.lower, measure.upper)}"]
    else:
        parts = _grades(measure) if isinstance(measure, Grade) else _goal(measure)
        parts += [] if measure.weight is None else [f"weight {number(measure.weight)}"]
    parts += [f"worked out as {measure.formula}"] if measure.formula else []
    origin = "taken from the candidates" if measure.known == measure.name else f"calculated as {measure.known}"
    parts += [f"not measured, but {origin}"] if measure.known else []
    parts += [] if measure.log is None else [f"modelled on a {'log' if measure.log else 'linear'} scale"]
    return "; ".join(parts)


def _goal(objective: Objective) -> list[str]:
    aims = {"max": "as high as possible", "min": "as low as possible"}
    parts = [aims.get(str(objective.goal), f"as close as possible to {cell(objective.goal)}")]
    parts += [] if objective.reference is None else [f"of no use beyond {number(objective.reference)}"]
    return parts + ([] if objective.good is None else [f"good enough at {number(objective.good)}"])


def _grades(grade: Grade) -> list[str]:
    wanted = cell(grade.levels[grade.wanted])
    aim = f"{wanted} is sought" if grade.at_least is None else f"must be at least {wanted}"
    return [f"graded {', '.join(map(cell, grade.levels))} (worst first)", aim]


def _role(source: Source) -> str:
    parts = ["the measurement that counts" if source.primary else "a cheap stand-in", f"cost {number(source.cost)}"]
    parts += [f"reports {listed(source.measures)}"] if source.measures else []
    return "; ".join(parts + [f"reads {name} in {unit}" for name, unit in (source.units or {}).items()])


def _stocks(snapshot: Snapshot, stocks: Stocks) -> str:
    def volume(size: float) -> str:
        return with_unit(number(size), stocks.unit)

    made_from = [f"{name} at {strength}" for name, strength in strengths_of(snapshot.definition).items()]
    always = [f"{volume(size)} of {name}" for name, size in (stocks.always or {}).items()]
    parts = [f"each run is {volume(stocks.volume)}, from stocks of {listed(made_from)}"]
    parts += [f"with {listed(always)} in every well"] if always else []
    parts += [f"topped up with {stocks.top_up}"] if stocks.top_up else []
    parts += [f"in drops of {volume(stocks.drop)}"] if stocks.drop else []
    parts += [f"with no volume under {volume(stocks.smallest)}"] if stocks.smallest else []
    return ", ".join(parts)
