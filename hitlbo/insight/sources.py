"""Is a cheap source worth it, and has an earlier campaign or a belief held up? How closely each follows the primary."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.insight.draws import likely
from hitlbo.model import Evidence, Model
from hitlbo.model.agreement import break_even, compared_points, correlations, share_that_pays, source_correlations
from hitlbo.problem.earlier import Earlier

_COMPARED = ["id", "source", "objective", "reading", "primary", "measured"]
_FEWEST_READINGS = 3
_UNKNOWN = np.full(1, np.nan)


class Trust(NamedTuple):
    """A row of `Optimizer.trust`. The correlation is with the primary's true values, over all that can be run."""

    source: str
    objective: str
    correlation: float
    correlation_low: float
    correlation_high: float
    readings: int
    cost: float
    verdict: str


def trust(model: Model) -> list[Trust]:
    return [*_of_sources(model), *(row for earlier in model.earlier for row in _of_earlier(model, earlier))]


def compare_sources(model: Model) -> pd.DataFrame:
    evidence, rows = model.evidence, []
    cheap = np.flatnonzero(evidence.source > 0)
    predicted = model.predict(evidence.points[cheap]).mean
    for output in np.flatnonzero(evidence.counts[0]).tolist():
        name, measured = evidence.outputs[output].name, _primary_at_same_settings(evidence, output)
        for row, estimate in zip(cheap, predicted[:, output], strict=True):
            run, is_measured = evidence.results[row], bool(np.isfinite(measured[row]))
            if name in run.readings:
                primary = measured[row] if is_measured else estimate
                rows.append((run.id, run.source, name, run.readings[name].value, primary, is_measured))
    return pd.DataFrame(rows, columns=_COMPARED)


def _of_sources(model: Model) -> list[Trust]:
    evidence, rows = model.evidence, []
    for index, source in enumerate(evidence.sources[1:], start=1):
        spent = round(
            sum(run.cost for run in evidence.runs if run.source == source.name and run.status != "pending"), 9
        )
        for output in evidence.reported(index).tolist():
            draws = _UNKNOWN
            if evidence.counts[[0, index], output].min() >= _FEWEST_READINGS:
                draws = source_correlations(model, index, output)
            name, verdict = evidence.outputs[output].name, _source_verdict(draws, evidence.relative_cost(index))
            rows.append(_row(source.name, name, draws, evidence.counts[index, output], spent, verdict))
    return rows


def _of_earlier(model: Model, earlier: Earlier) -> list[Trust]:
    evidence, lessons, rows = model.evidence, model.sites.lessons, []
    for place, lesson in enumerate(lessons.each if lessons else ()):
        if lessons and lesson.name == earlier.name:
            draws, points = _UNKNOWN, compared_points(model)
            if evidence.counts[0, lesson.output] >= _FEWEST_READINGS and evidence.varies[lesson.output]:
                truth = model.outcomes.to_model(model.sample(points))[..., lesson.output]
                draws = correlations(truth, lessons.at(points)[:, place])
            verdict = _belief_verdict(draws) if earlier.expects else _earlier_verdict(draws)
            rows.append(_row(lesson.name, evidence.outputs[lesson.output].name, draws, lesson.readings, 0.0, verdict))
    why = (
        "it favours no recipe for a goal to raise or lower" if earlier.expects else "it has no two results that differ"
    )
    return rows or [_row(earlier.name, evidence.outputs[0].name, _UNKNOWN, len(earlier.runs), 0.0, f"Not used: {why}.")]


def _row(name: str, objective: str, draws: Floats, readings: int, cost: float, verdict: str) -> Trust:
    middle, low, high = likely(draws).tolist()
    return Trust(name, objective, middle, low, high, int(readings), cost, verdict)


def _primary_at_same_settings(evidence: Evidence, output: int) -> Floats:
    """For each result, the mean primary reading under the same settings, or NaN."""
    read = (evidence.source == 0) & np.isfinite(evidence.values[:, output])
    count = np.bincount(evidence.recipe, read)
    total = np.bincount(evidence.recipe, np.where(read, evidence.values[:, output], 0))
    return (total / np.where(count > 0, count, np.nan))[evidence.recipe]


def _source_verdict(draws: Floats, cost: float) -> str:
    """One that reads backwards is just as good."""
    if cost >= 1:
        return "Not useful: it costs as much as the primary source or more, so it cannot save runs."
    middle, low, high = likely(draws)
    if np.isnan(middle):
        return (
            f"Too early to tell: it takes at least {_FEWEST_READINGS} readings from this source and from the primary."
        )
    pays = share_that_pays(draws, cost)
    if pays >= tuning.SURE_LITTLE and low * high > 0 and min(abs(low), abs(high)) > break_even(cost) / 2:
        link = "follows the primary source" if middle > 0 else "mirrors the primary source (high means low)"
        return f"Useful: it {link} closely enough for its cost, so it can save full runs."
    if pays > 1 - tuning.SURE_LITTLE:
        return "Too early to tell: the readings so far fit both a source that is worth its cost and one that is not."
    if low * high > 0:
        return "Not useful: it follows the primary source, but too loosely for what it costs."
    return "Not useful: it shows no clear link to the primary source."


def _earlier_verdict(draws: Floats) -> str:
    return {
        "unknown": f"Too early to tell: it guides the first runs, and is judged from {_FEWEST_READINGS} results here.",
        "close": "Carries over: what did well there does well here.",
        "in part": "Carries over in part: what did well there tends to do well here.",
        "reversed": "Misleading: what did well there does badly here. The model has allowed for that.",
        "unrelated": "Does not carry over: it shows no clear link to the results here, and has little say.",
        "unsure": "Too early to tell: the results so far fit both a helpful campaign and an unrelated one.",
    }[_standing(draws)]


def _belief_verdict(draws: Floats) -> str:
    return {
        "unknown": f"Too early to tell: it guides the first runs, and is judged from {_FEWEST_READINGS} results.",
        "close": "Borne out: results are better where they were expected to be.",
        "in part": "Borne out in part: results tend to be better where they were expected to be.",
        "reversed": "Misleading: results are worse where they were expected to be better. The model allows for it.",
        "unrelated": "Not borne out: it shows no clear link to the results, and has little say.",
        "unsure": "Too early to tell: the results so far neither bear it out nor rule it out.",
    }[_standing(draws)]


def _standing(draws: Floats) -> str:
    middle, low, high = likely(draws)
    if np.isnan(middle):
        return "unknown"
    if low > 0:
        return "close" if middle >= tuning.CLOSE_AGREEMENT else "in part"
    return "reversed" if high < 0 else "unrelated" if high < tuning.CLOSE_AGREEMENT else "unsure"
