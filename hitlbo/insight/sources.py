"""Is a cheap source worth it, and has an earlier campaign carried over? How closely each follows the primary."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hitlbo.model import Model, agreement
from hitlbo.model.agreement import FEWEST_READINGS, Agreement

_COMPARED = ["id", "source", "objective", "reading", "primary", "measured"]
# Above this an earlier campaign ranks the recipes much as this one does.
_CLOSE = 0.6
Z_90 = 1.645


class Trust(NamedTuple):
    """A row of `Optimizer.trust`."""

    source: str
    objective: str
    correlation: float
    correlation_low: float
    correlation_high: float
    readings: int
    cost: float
    verdict: str


def trust(model: Model) -> list[Trust]:
    return [*_of_sources(model), *_of_earlier(model)]


def compare_sources(model: Model) -> pd.DataFrame:
    evidence, rows = model.evidence, []
    cheap = np.flatnonzero(evidence.source > 0)
    predicted = model.predict(evidence.points[cheap]).mean
    for output in np.flatnonzero(evidence.counts[0]).tolist():
        name, measured = evidence.outputs[output].name, agreement.primary_at_same_settings(evidence, output)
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
        for output in evidence.reported(index):
            found = agreement.of_source(model, index, output)
            verdict = _source_verdict(found, agreement.relative_cost(evidence, index))
            rows.append(
                _row(source.name, evidence.outputs[output].name, found, evidence.counts[index, output], spent, verdict)
            )
    return rows


def _of_earlier(model: Model) -> list[Trust]:
    rows, lessons = [], model.sites.lessons
    for campaign in model.earlier:
        names = lessons.summary.campaigns if lessons else []
        for lesson in (lesson for lesson, name in enumerate(names) if name == campaign.name):
            assert lessons is not None
            found, objective = agreement.of_lesson(model, lesson), model.evidence.outputs[lessons.outputs[lesson]].name
            rows.append(
                _row(campaign.name, objective, found, lessons.summary.readings[lesson], 0.0, _earlier_verdict(found))
            )
        if campaign.name not in names:
            verdict = "Not used: it has no two results that differ."
            rows.append(
                _row(
                    campaign.name,
                    model.evidence.outputs[0].name,
                    Agreement(np.nan, 0),
                    len(campaign.runs),
                    0.0,
                    verdict,
                )
            )
    return rows


def _row(name: str, objective: str, found: Agreement, readings: int, cost: float, verdict: str) -> Trust:
    return Trust(name, objective, found.correlation, *found.interval(Z_90), readings, cost, verdict)


def _source_verdict(found: Agreement, cost: float) -> str:
    """By the rule that the policy goes by."""
    if cost >= 1:
        return "Not useful: it costs as much as the primary source or more, so it cannot save runs."
    if np.isnan(found.correlation):
        return f"Too early to tell: it takes at least {FEWEST_READINGS} readings from this source and from the primary."
    worth, (low, high) = found.worth(cost), found.interval(Z_90)
    if worth == "pays":
        link = "follows the primary source" if found.correlation > 0 else "mirrors the primary source (high means low)"
        return f"Useful: it {link} closely enough for its cost, so it can save full runs."
    if worth == "unsure":
        return "Too early to tell: the readings so far fit both a source that is worth its cost and one that is not."
    if max(low, -high) > 0:
        return "Not useful: it follows the primary source, but too loosely for what it costs."
    return "Not useful: it shows no clear link to the primary source."


def _earlier_verdict(found: Agreement) -> str:
    if np.isnan(found.correlation):
        return f"Too early to tell: it guides the first runs, and is judged from {FEWEST_READINGS} results here."
    low, high = found.interval(Z_90)
    if low > 0:
        if found.correlation >= _CLOSE:
            return "Carries over: what did well there does well here."
        return "Carries over in part: what did well there tends to do well here."
    if high < 0:
        return "Misleading: what did well there does badly here. The model has allowed for that."
    if high < _CLOSE:
        return "Does not carry over: it shows no clear link to the results here, and has little say."
    return "Too early to tell: the results so far fit both a helpful campaign and an unrelated one."
