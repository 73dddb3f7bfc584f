"""A table from before a renaming, when the old name has since been given to another result."""

from collections.abc import Iterator, Sequence

from hitlbo.errors import HitlboError, Message
from hitlbo.record.history import runs_named
from hitlbo.record.state import State
from hitlbo.sheets import Row
from hitlbo.telling.matching import Matcher


def check_not_old_values(told: Sequence[tuple[int, str]], rows: Sequence[Row], matcher: Matcher) -> None:
    """Refuse values that only repeat what the same runs hold under the newer name."""
    for name, newer in _reused(rows, matcher.state):
        runs = [matcher.runs[id] for id, measured in told if measured == name and id in matcher.state.runs]
        runs = [run for run in runs if newer in run.readings]
        echoes = [run for run in runs if matcher.has_held(run, newer, run.readings[name]) and run.readings[name].value]
        if 2 * len(echoes) > sum(bool(run.readings[name].value) for run in runs):
            statement = (
                f"The values of {name} for {runs_named(run.id for run in echoes)} are those of {newer}, which used to "
                f"be called {name}. If the table is from before then, head that column {newer}."
            )
            advice = f"Or pass columns={{{name!r}: {newer!r}}}. If they are truly the new {name}, pass again=True."
            raise HitlboError(Message(statement, "reused-name", advice, name=name, newer=newer))


def ahead_of_renaming(rows: Sequence[Row], state: State, reached: int | None) -> Iterator[str]:
    """Above the cell that renames, a notebook that is run again may still mean the old result by its old name."""
    if reached is not None and any(event.renaming.names for event in state.events[reached:]):
        for name, newer in _reused(rows, state):
            statement = f"{name} was recorded as today's {name}, and not as {newer}, which used to be called {name}."
            yield Message(statement, "reused-name", f"If you meant {newer}, call undo().", name=name, newer=newer)


def _reused(rows: Sequence[Row], state: State) -> list[tuple[str, str]]:
    given = {name for row in rows for name in row.readings}
    return [(name, newer) for name, newer in state.former.renamed.items() if name in given and newer not in given]
