"""Where a campaign stands, as plain text."""

import math

from hitlbo.cli.printing import as_text
from hitlbo.optimizer import Optimizer
from hitlbo.report.answers import suspects_table
from hitlbo.report.best import best_table, disbelief, likely_note, limits_note, why_no_best
from hitlbo.report.estimates import best_recipes, recommendations, summary_of, suspects_of, unbelievable
from hitlbo.report.recommended import why_recommended
from hitlbo.report.snapshot import Snapshot


def describe(optimizer: Optimizer) -> str:
    pending = optimizer.pending.drop(columns="why")
    waiting = f"Pending runs:\n{as_text(pending)}" if len(pending) else ""
    parts = [
        _counts(optimizer),
        _recommended(optimizer),
        _best(optimizer),
        _suspects(optimizer),
        trust(optimizer),
        waiting,
    ]
    return "\n\n".join(filter(None, parts))


def trust(optimizer: Optimizer) -> str:
    """The verdict on each cheap source and each earlier campaign."""
    lines = [f"{row.source}, {row.objective}: {row.verdict}" for row in summary_of(optimizer).trust()]
    return "\n".join(["Trust:", *lines]) if lines else ""


def _counts(optimizer: Optimizer) -> str:
    record = optimizer.snapshot()
    statuses = ", ".join(f"{count} {status}" for status, count in record.results["status"].value_counts().items())
    left = "no budget set" if math.isinf(record.remaining) else f"{record.remaining:g} left after pending runs"
    return (
        f"Results: {len(record.results)}{f' ({statuses})' if statuses else ''}\n"
        f"Pending: {len(record.pending)}\nSpent: {record.spent:g} ({left})"
    )


def _recommended(optimizer: Optimizer) -> str:
    if not (ranking := recommendations(optimizer, 1)):
        return ""
    table = as_text(best_table(Snapshot.of(optimizer), [ranking[0].recipe], suspects_of(optimizer)))
    return "\n".join(["Recommended:", table, why_recommended(ranking[0])])


def _best(optimizer: Optimizer) -> str:
    snapshot, best = Snapshot.of(optimizer), best_recipes(optimizer)
    if not best:
        return why_no_best(snapshot) if snapshot.measured else ""
    table = as_text(best_table(snapshot, best, suspects_of(optimizer)))
    notes = likely_note(snapshot, summary_of(optimizer).shifts()), limits_note(best), disbelief(unbelievable(optimizer))
    return "\n".join(filter(None, ["Best so far:", table, *notes]))


def _suspects(optimizer: Optimizer) -> str:
    rows = suspects_table(Snapshot.of(optimizer), suspects_of(optimizer))
    advice = "Suspect values, to which the model gives little weight. Check each for a typing error, or run it again:"
    return f"{advice}\n{as_text(rows)}" if len(rows) else ""
