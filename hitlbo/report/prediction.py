"""What the model expects of any recipe, with the reasons not to lean on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup

from hitlbo.problem import Categorical, covers
from hitlbo.problem.runs import Conditions
from hitlbo.report.best import disbelief
from hitlbo.report.estimates import expected_outside, predicted, unbelievable
from hitlbo.report.markup import caution, joined, pairs_html, table_html
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.text import CALCULATED_DIGITS, cell, listed, number, with_unit

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer


def prediction_html(optimizer: Optimizer, conditions: Conditions) -> Markup:
    """The likely true value and the likely measurement of everything measured. A blank context is the latest."""
    snapshot = Snapshot.of(optimizer)
    inactive = snapshot.definition.inactive(conditions)
    if blank := [s.name for s in snapshot.settings if conditions[s.name] is None and s.name not in inactive]:
        return caution(f"Fill in {listed(blank)}.")
    given = {name: value for name, value in conditions.items() if value is not None}
    tables = [optimizer.predict([given], noise=noise) for noise in (False, True)]
    rows = [_row(snapshot, measure, tables) for measure in snapshot.measures]
    calculated = snapshot.definition.calculated(conditions)
    return (
        joined(map(caution, [*_warnings(snapshot, conditions, tables[0]), disbelief(unbelievable(optimizer))]))
        + table_html(pd.DataFrame(rows, columns=["", "true value (90% range)", "one measurement (90% range)"]))
        + pairs_html({d.name: with_unit(cell(calculated[d.name], CALCULATED_DIGITS), d.unit) for d in snapshot.derived})
    )


def _row(snapshot: Snapshot, measure: Measure, tables: list[pd.DataFrame]) -> tuple[str, str, str]:
    estimated = snapshot.estimated(measure)
    truth, reading = (estimated.likely(*predicted(snapshot, table, measure)[:, 0]) for table in tables)
    return (estimated.name, truth, "") if estimated.is_chance else (estimated.heading, truth, reading)


def _warnings(snapshot: Snapshot, conditions: Conditions, expected: pd.DataFrame) -> list[str]:
    outside = [
        f"{s.name} is outside its range of {number(s.low)} to {with_unit(number(s.high), s.unit)}"
        for s in snapshot.settings
        if not isinstance(s, Categorical) and not covers(s, conditions[s.name])
    ]
    broken = [rule.in_words() for rule, _ in snapshot.definition.breaches(conditions)]
    warnings = [f"This is a guess, which may be far off: {listed(outside)}."] if outside else []
    if limits := [
        limit.name for limit in snapshot.limits if not limit.known and expected_outside(snapshot, expected, limit)[0]
    ]:
        warnings.append(f"It would probably break the limit on {listed(limits)}.")
    return warnings + [f"This recipe breaks a rule: {rule}." for rule in broken]
