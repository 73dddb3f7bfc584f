"""What a revision does to the runs on record, where the person may not have meant it."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from hitlbo.errors import Message
from hitlbo.problem import Categorical, Definition, covers
from hitlbo.problem.names import listing
from hitlbo.problem.runs import ruled_out
from hitlbo.problem.steps import Stepped, is_on_step, steps_in_words
from hitlbo.problem.values import is_number, show, within
from hitlbo.record.entries import Entry
from hitlbo.record.history import runs_named

_ALIKE = 0.75


def consequences(before: Sequence[Entry], runs: Sequence[Entry], old: Definition, new: Definition) -> list[str]:
    """The runs `before` the revision and after it, and both definitions, all under the new names."""
    return [
        *_outside_valid(runs, new),
        *_respelt(runs, old, new),
        *_off_the_steps(runs, old, new),
        *_lapsed(before, runs),
        *_stranded(before, runs, old, new),
    ]


def _outside_valid(runs: Sequence[Entry], new: Definition) -> list[str]:
    """A valid range is often added after a typing error, which then still needs correcting."""
    outside = [
        f"id {run.id} ({name} {show(reading.value)})"
        for run in runs
        for name, reading in run.readings.items()
        if name in new.measured and run.status != "excluded"
        if (valid := new.valid_of(name, run.source)) and not within(reading.value, *valid)
    ]
    return [f"Outside the valid range, and still in use: {listing(outside)}. Correct or exclude."] if outside else []


def _respelt(runs: Sequence[Entry], old: Definition, new: Definition) -> Iterator[str]:
    """Mending a level's spelling in the list leaves its results behind, under the old one."""
    for name, before in old.parameter.items():
        after = new.parameter.get(name)
        if not isinstance(before, Categorical) or not isinstance(after, Categorical):
            continue
        added = {show(level).casefold(): level for level in after.levels if level not in before.levels}
        used = {run.conditions.get(name) for run in runs}
        for level in (level for level in before.levels if level in used and level not in after.levels):
            for alike in get_close_matches(show(level).casefold(), added, n=1, cutoff=_ALIKE):
                statement = f"{name} {level!r} has been dropped, and {added[alike]!r} counts as untried."
                advice = f"If they are the same, call revise(rename={{({name!r}, {level!r}): {added[alike]!r}}})."
                yield Message(statement, "respelt-level", advice, name=name, old=level, new=added[alike])


def _off_the_steps(runs: Sequence[Entry], old: Definition, new: Definition) -> Iterator[str]:
    """Steps are counted from the low end, so moving that end can move them all."""
    for name, before in old.parameter.items():
        after = new.parameter.get(name)
        if not isinstance(before, Stepped) or not isinstance(after, Stepped) or not (before.step and after.step):
            continue
        held = {run.conditions[name] for run in runs if is_number(run.conditions.get(name))}
        held = {value for value in held if covers(after, value)}
        lost = sorted(value for value in held if is_on_step(before, value) and not is_on_step(after, value))
        if lost or (is_on_step(before, before.high) and not is_on_step(after, after.high)):
            statement = f"Steps start at the low end, so {name} will now be {steps_in_words(after)}."
            if lost:
                statement += f" The runs at {listing(map(show, lost), 6)} still count, but lie between the new steps."
            yield Message(f"{statement} If that is not meant, change an end or the step.", "steps-moved", name=name)


def _lapsed(before: Sequence[Entry], runs: Sequence[Entry]) -> Iterator[str]:
    newly = [(name, run.id) for was, run in zip(before, runs, strict=True) for name in run.lapsed - was.lapsed]
    for name in sorted({name for name, _ in newly}):
        named = runs_named(id for other, id in newly if other == name)
        yield Message(
            f"{name} no longer applies in {named}. The record keeps it as it was, but the model passes over it there.",
            "condition-narrowed",
        )


def _stranded(before: Sequence[Entry], runs: Sequence[Entry], old: Definition, new: Definition) -> Iterator[str]:
    waiting = [(was, run) for was, run in zip(before, runs, strict=True) if run.status == "pending"]
    if ids := [run.id for was, run in waiting if ruled_out(run, new) and not ruled_out(was, old)]:
        statement = f"The set-up now rules out {runs_named(ids)}, still waiting and counted in the budget."
        yield Message(statement, "waiting-ruled-out", "If a run will not be done, cancel it.", ids=ids)
