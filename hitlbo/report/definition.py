"""The campaign's declarations, and the method, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from hitlbo.problem import (
    Categorical,
    Constraint,
    Context,
    Discrete,
    Integer,
    Limit,
    Linear,
    Method,
    Mixture,
    Objective,
    Parameter,
    Source,
)
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import paragraph, table_html
from hitlbo.report.text import cell, counted, listed, number, titled

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

MOST_LEVELS = 40


def definition_html(optimizer: Optimizer) -> str:
    """Tables of the parameters, objectives, sources and constraints."""
    tables = {
        ("parameter", "settings"): [(titled(parameter), _settings(parameter)) for parameter in optimizer.parameters],
        ("measurement", "aim"): [(titled(measure), _aim(measure)) for measure in optimizer.objectives],
        ("source", "role"): [(source.name, _role(source)) for source in optimizer.sources],
        ("constraint", "rule"): [(type(rule).__name__, _rule(rule)) for rule in optimizer.constraints],
    }
    html = "".join(table_html(pd.DataFrame(rows, columns=columns)) for columns, rows in tables.items() if rows)
    if (candidates := optimizer.candidates) is not None:
        html += paragraph(f"Runs are chosen from a table of {counted(len(candidates), 'candidate')}.")
    return f'<div class="definition">{html}</div>'


def methods_text(snapshot: Snapshot, method: Method, *, version: str, seed: int) -> str:
    """A paragraph for a paper or thesis, which says only what applies to this campaign."""
    names = listed([measure.name for measure in snapshot.measures])
    cheap = [source.name for source in snapshot.sources if not source.primary]
    sentences = [f"The campaign was kept with hitlbo {version} (random seed {seed}) for Bayesian optimisation."]
    if len(snapshot.measures) > 1 and method.objective_model == "independent":
        sentences.append(f"A Gaussian process modelled each of {names} independently.")
    else:
        sentences.append(f"One Gaussian process modelled {names}{' across all sources' if cheap else ''}.")
    sentences.append(f"After an opening design, suggested runs were chosen by {_score(snapshot, method)}.")
    if snapshot.limits:
        limits = listed([limit.name for limit in snapshot.limits])
        sentences.append(f"The choice took into account the chance of meeting the limits on {limits}.")
    if cheap:
        sentences.append(_cheap_sources(snapshot, method, cheap))
    sentences.append("Estimates are the model's means, and their ranges are its 90% intervals.")
    return " ".join(sentences)


def _score(snapshot: Snapshot, method: Method) -> str:
    if len(snapshot.objectives) == 1:
        return "expected improvement"
    approximated = ", in its Gaussian approximation" if method.eipv == "gaussian" else ""
    return f"expected improvement in Pareto volume{approximated} (Shah and Ghahramani, 2016)"


def _cheap_sources(snapshot: Snapshot, method: Method, cheap: list[str]) -> str:
    choice = f"The choice between {snapshot.primary.name} and the cheaper {listed(cheap)} was made by"
    if method.gate == "off":
        return f"{choice} multi-fidelity optimisation, as value for cost."
    changes = ["with an added probing step"] if method.gate == "probing" else []
    changes += ["extended to several objectives"] if len(snapshot.objectives) > 1 else []
    paper = "robust multi-fidelity optimisation (Mikkola, Martinelli, Filstroff and Kaski, 2023)"
    return f"{choice} {paper}{', ' if changes else ''}{listed(changes)}."


def _settings(parameter: Parameter) -> str:
    if isinstance(parameter, Context):
        return "recorded, but not chosen"
    if isinstance(parameter, Categorical | Discrete):
        values = parameter.levels if isinstance(parameter, Categorical) else parameter.values
        more = f" and {len(values) - MOST_LEVELS} more" if len(values) > MOST_LEVELS else ""
        return "; ".join(map(cell, values[:MOST_LEVELS])) + more
    whole = isinstance(parameter, Integer) and parameter.step == 1
    steps = ", whole numbers" if whole else f", in steps of {number(parameter.step)}" if parameter.step else ""
    return f"{_between(parameter.low, parameter.high)}{steps}{', on a log scale' if parameter.log else ''}"


def _aim(measure: Objective | Limit) -> str:
    if isinstance(measure, Limit):
        return f"must be {_between(measure.lower, measure.upper)}"
    aims = {"max": "as high as possible", "min": "as low as possible"}
    aim = aims.get(str(measure.goal), f"as close as possible to {cell(measure.goal)}")
    return aim if measure.reference is None else f"{aim}; of no use beyond {number(measure.reference)}"


def _role(source: Source) -> str:
    parts = ["the measurement that counts" if source.primary else "a cheap stand-in", f"cost {number(source.cost)}"]
    parts += [f"reports {listed(source.measures)}"] if source.measures else []
    return "; ".join(parts + [f"reads {name} in {unit}" for name, unit in (source.units or {}).items()])


def _rule(rule: Constraint) -> str:
    if isinstance(rule, Mixture):
        at_most = f", with at most {rule.at_most} of them used" if rule.at_most else ""
        return f"{' + '.join(rule.names)} = {number(rule.total)}{at_most}"
    if isinstance(rule, Linear):
        total = " + ".join(f"{number(weight)} × {name}" for name, weight in rule.weights.items())
        return f"{total} must be {_between(rule.lower, rule.upper)}"
    return "never " + " with ".join(f"{name} {_forbidden(entry)}" for name, entry in rule.conditions.items())


def _forbidden(entry: Any) -> str:
    if isinstance(entry, tuple):
        # An open end of the range is held as a huge number.
        return _between(*(end if abs(end) < 1e299 else None for end in entry))
    return " or ".join(map(cell, entry))


def _between(low: float | None, high: float | None) -> str:
    if low is None:
        return f"at most {cell(high)}"
    return f"at least {number(low)}" if high is None else f"from {number(low)} to {number(high)}"
