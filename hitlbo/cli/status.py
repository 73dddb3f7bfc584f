"""Where a campaign stands, as plain text."""

import math

from hitlbo.cli.printing import as_text
from hitlbo.optimizer import Optimizer
from hitlbo.report.answers import suspects_table
from hitlbo.report.best import best_table, disbelief, likely_note, limits_note, why_no_best
from hitlbo.report.effects import bars
from hitlbo.report.estimates import best_recipes, recommendations, summary_of, suspects_of, unbelievable
from hitlbo.report.recommended import why_recommended
from hitlbo.report.screen import aliases_note
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.window import USUAL_CHANCE, is_window_sought, window_in_brief


def describe(optimizer: Optimizer) -> str:
    pending = optimizer.pending.drop(columns="why")
    waiting = f"Pending runs:\n{as_text(pending)}" if len(pending) else ""
    parts = [part(optimizer) for part in (_counts, _recommended, _best, _window, _screen, _suspects, trust)]
    return "\n\n".join(filter(None, [*parts, waiting]))


def trust(optimizer: Optimizer) -> str:
    """The verdict on each cheap source, belief and earlier campaign."""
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


def _window(optimizer: Optimizer) -> str:
    snapshot = Snapshot.of(optimizer)
    is_wanted = snapshot.measured and is_window_sought(snapshot)
    return window_in_brief(snapshot, summary_of(optimizer).window(USUAL_CHANCE)) if is_wanted else ""


def _screen(optimizer: Optimizer) -> str:
    snapshot, lines = Snapshot.of(optimizer), []
    for measure in (*snapshot.objectives, *snapshot.limits) if aliases_note(snapshot) else ():
        if own := bars(optimizer, measure):
            lines += [f"What moves {snapshot.estimated(measure).subject}:"]
            lines += [f"{bar.name}: {bar.text} {bar.verdict}" for bar in own]
    return "\n".join([*lines, aliases_note(snapshot)]) if lines else ""


def _suspects(optimizer: Optimizer) -> str:
    rows = suspects_table(Snapshot.of(optimizer), suspects_of(optimizer))
    advice = "Suspect values, to which the model gives little weight. Check each for a typing error, or run it again:"
    return f"{advice}\n{as_text(rows)}" if len(rows) else ""
