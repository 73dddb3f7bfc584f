"""The best recipes so far, as a table in lab units, with what a reader should know about them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from hitlbo.insight import Best, Shift
from hitlbo.problem import Across, Categorical, Context, Grade, molecules
from hitlbo.report.estimates import Suspects
from hitlbo.report.markup import fragment
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.tables import Column, condition_columns, in_view, reading_text, side_by_side
from hitlbo.report.text import (
    CALCULATED_DIGITS,
    cell,
    counted,
    listed,
    runs_named,
    tally,
    titled,
    with_unit,
)

DIGITS = 6
MOST_MOLECULES = 12
NEGLIGIBLE = 1e-4


def best_table(snapshot: Snapshot, best: Sequence[Best], suspects: Suspects) -> pd.DataFrame:
    """Each recipe's conditions, what was measured, and beside that what the model takes the truth to be."""
    names, conditions, outcome = best_columns(snapshot, best, suspects)
    return side_by_side(names + in_view(conditions, outcome))


def best_columns(snapshot: Snapshot, best: Sequence[Best], suspects: Suspects) -> tuple[list[Column], ...]:
    """The columns that name the recipes, those of their conditions, and those of their outcome."""
    runs = [recipe.run for recipe in best]
    outcome: list[Column] = []
    for measure in snapshot.measures:
        estimated, read = snapshot.estimated(measure), [_measured(snapshot, one, measure, suspects) for one in best]
        estimates = [estimated.likely(*recipe.likely[measure.name]) for recipe in best]
        if any(read) or measure.name not in snapshot.definition.optional_results:
            outcome.append((titled(measure), read))
        if any(estimates) and not measure.known:
            outcome.append((f"{'' if estimated.is_chance else 'likely '}{estimated.name} (90% range)", estimates))
    names = [("run", [str(run.id) for run in runs])]
    names += [("label", [cell(run.label) for run in runs])] if any(run.label for run in runs) else []
    varied = {titled(context): [_contexts(recipe, context) for recipe in best] for context in snapshot.contexts}
    varied |= {across.name: [_levels_tried(recipe, across) for recipe in best] for across in snapshot.definition.across}
    conditions = [(title, varied.get(title, texts)) for title, texts in condition_columns(snapshot, runs, DIGITS)]
    return names, conditions, outcome


def why_no_best(snapshot: Snapshot) -> str:
    """What to say when `Optimizer.best` is empty."""
    runs = snapshot.measured
    if not runs:
        return f"There is no result{f' from {snapshot.primary.name}' if len(snapshot.sources) > 1 else ''} yet."
    if not snapshot.objectives:
        return _only_limits(snapshot)
    if missing := [m.name for m in snapshot.objectives if not any(snapshot.reading(run, m.name) for run in runs)]:
        return f"No run can be called the best until {listed(missing)} has been measured."
    broken = [snapshot.broken_limits(run) for run in runs]
    if all(broken):
        never_met = [limit.name for limit in snapshot.limits if all(limit.name in names for names in broken)]
        limits = f"the limit on {listed(never_met)}" if never_met else "all the limits at once"
        return f"No run meets {limits} yet, so none can be called the best."
    if all(any(reading.bound for reading in run.readings.values()) for run in runs):
        return "Every result so far is only a bound, such as <5, so none can be called the best."
    first, *others = snapshot.objectives
    within = [run for run, names in zip(runs, broken, strict=True) if not names]
    if isinstance(first, Grade) and not others and not np.nansum(snapshot.numbers(within, first.name)):
        where = " within the limits" if snapshot.limits else ""
        return f"Every run{where} so far has the lowest grade, {cell(first.levels[0])}, so none can be called the best."
    over = [f"the levels of {across.name}" for across in snapshot.definition.across]
    over += [f"the tolerance of {parameter.name}" for parameter in snapshot.banded]
    judged = f", as judged over {listed(over)}," if over else ""
    limits = f" is within the limits{judged} and" if snapshot.limits else " is"
    return f"No run so far{limits} allowed by the present ranges and rules, so none can be called the best."


def _only_limits(snapshot: Snapshot) -> str:
    runs = snapshot.measured
    whole = [run for run in runs if all(snapshot.reading(run, limit.name) for limit in snapshot.limits)]
    ids = [run.id for run in whole if not snapshot.broken_limits(run)]
    met = f"Of {counted(len(runs), 'run')}, {len(ids)} met every limit: {runs_named(ids)}."
    return f"This campaign has only limits, so no recipe is best. {met if ids else 'No run has met them all yet.'}"


def size_near(snapshot: Snapshot, measure: Measure, best: float) -> float:
    """What a difference from the best is judged against: the span of the results or, over decades, the best itself."""
    if snapshot.estimated(measure).is_chance:
        return 1
    values = pd.Series(snapshot.numbers(snapshot.measured, measure.name))
    span = values.max() - values.min()
    return min(span, abs(best) or span)


def negligible_gain(snapshot: Snapshot, measure: Measure, best: float) -> float:
    return NEGLIGIBLE * size_near(snapshot, measure, best)


def disbelief(names: Sequence[str]) -> str:
    """The warning that goes with any estimate, while the model cannot predict these measures."""
    return f"The model cannot predict {listed(names)} yet, so treat its estimates as guesses." if names else ""


def limits_note(best: Sequence[Best]) -> str:
    """Where "within the limits" rests on the model, and not on a measurement."""
    sentences = []
    for name in dict.fromkeys(name for recipe in best for name in recipe.unmeasured):
        ids = [recipe.run.id for recipe in best if name in recipe.unmeasured]
        sentences.append(f"The {name} of {runs_named(ids)} has not been measured, so it may break the limit.")
    for name in dict.fromkeys(name for recipe in best for name in recipe.breaches):
        ids = [run for recipe in best for run in recipe.breaches.get(name, ())]
        sentences.append(f"The limit on {name} is met on average, but was broken in {runs_named(ids)}.")
    return " ".join(sentences)


def likely_note(snapshot: Snapshot, shifts: Sequence[Shift]) -> str:
    """What the likely values are for, and the largest shift in each context that has moved them."""
    sentences = []
    for context in dict.fromkeys(shift.context for shift in shifts if shift.is_clear):
        clear = [shift for shift in shifts if shift.is_clear and shift.context == context]
        largest = max((one for one in clear if one.objective == clear[0].objective), key=lambda one: abs(one.shift))
        estimated = snapshot.estimated(snapshot.definition.objective[largest.objective])
        size = estimated.difference(abs(largest.shift))
        where = f"{context} {cell(largest.value)}" if cell(largest.value) else f"runs with no {context}"
        sentences.append(
            f"Results shift from {context} to {context}: in {where}, {estimated.subject} read about {size} "
            f"{'above' if largest.shift > 0 else 'below'} the average."
        )
        if context not in snapshot.definition.parameter:
            sentences.append(f"Likely values are for an average {context}.")
    return " ".join(filter(None, [*sentences, _context_note(snapshot), _judging_note(snapshot)]))


def _judging_note(snapshot: Snapshot) -> str:
    sentences = [
        f"Likely values are the {across.by} over all {len(across.levels)} levels of {across.name}, tried or not."
        for across in snapshot.definition.across
    ]
    if snapshot.banded:
        limits = ", and for a limit its worst there" if snapshot.limits else ""
        names = listed([parameter.name for parameter in snapshot.banded])
        sentences.append(f"Likely values are the average over the tolerance of {names}{limits}.")
    return " ".join(sentences)


def _context_note(snapshot: Snapshot) -> str:
    latest = snapshot.latest_contexts
    present = [
        f"{c.name} {with_unit(cell(latest[c.name]), c.unit)}"
        for c in snapshot.contexts
        if latest.get(c.name) is not None
    ]
    return f"Likely values are for {listed(present)} (the latest)." if present else ""


def molecules_html(snapshot: Snapshot, best: Sequence[Best]) -> Markup:
    """The structures in the best recipes. Nothing without RDKit."""
    smiles = {
        f"{parameter.name}: {cell(level)}": parameter.smiles[level]
        for recipe in best
        for parameter in snapshot.parameters
        if isinstance(parameter, Categorical)
        and (level := recipe.run.conditions.get(parameter.name)) in (parameter.smiles or ())
    }
    drawings = {name: molecules.drawing(code) for name, code in list(smiles.items())[:MOST_MOLECULES]}
    # RDKit draws letters as outlines, so none of the user's text is in a drawing.
    drawn = {name: Markup(drawing) for name, drawing in drawings.items() if drawing}
    return fragment("molecules", drawn) if drawn else Markup()


def _contexts(recipe: Best, context: Context) -> str:
    """Replicates may have been run in several lots."""
    values = dict.fromkeys(cell(run.conditions.get(context.name), DIGITS) for run in recipe.replicates)
    return "; ".join(filter(None, values))


def _levels_tried(recipe: Best, across: Across) -> str:
    tried = {run.conditions.get(across.name) for run in recipe.replicates}
    return f"{len(tried & set(across.levels))} of {len(across.levels)} tried"


def _measured(snapshot: Snapshot, recipe: Best, measure: Measure, suspects: Suspects) -> str:
    read = [run for run in recipe.replicates if measure.name in run.readings]
    count, average = recipe.counts[measure.name], recipe.measured[measure.name]
    doubted = sum((run.id, measure.name) in suspects for run in read)
    if measure.name in recipe.unmeasured and not read:
        return "not measured"
    if isinstance(measure, Grade) and len(read) > 1:
        return tally([run.readings[measure.name] for run in read])
    # Bounds have no average, so then the readings are listed.
    if count > 1 and not any(run.readings[measure.name].bound for run in read):
        without = f", without {counted(doubted, 'suspect')}" if doubted else ""
        ids = recipe.breaches.get(measure.name)
        broken = f"; {runs_named(ids)} broke the limit" if ids else ""
        return f"{cell(average, CALCULATED_DIGITS)} (average of {count}{without}{broken})"
    return "; ".join(
        dict.fromkeys(reading_text(snapshot, run, measure, DIGITS, suspects) for run in read or [recipe.run])
    )
