"""Which run a row means by its well. A reader's export names no plate, so that is worked out for the rows together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hitlbo.errors import HitlboError, Message
from hitlbo.plates import plate_title
from hitlbo.problem.names import find, listing, offer
from hitlbo.problem.runs import missing_settings
from hitlbo.record.entries import Entry
from hitlbo.record.equality import repeats
from hitlbo.record.index import Plate
from hitlbo.record.state import State
from hitlbo.sheets import Row
from hitlbo.telling.matching import readings_of

_GIVEN_UP = ("failed", "infeasible", "cancelled")


def is_by_well(row: Row, state: State) -> bool:
    return row.well is not None and row.id not in state.runs


def runs_in_well(row: Row, state: State) -> list[Entry]:
    """On every plate that the row may mean."""
    wells = (state.index.plates[plate] for plate in _plates_meant(row, state))
    return [state.runs[ids[row.well]] for ids in wells if row.well in ids]


def waits_for(row: Row, run: Entry) -> bool:
    return run.status == "pending" or not row.readings.keys().isdisjoint(run.awaited)


def address(rows: Sequence[Row], state: State) -> tuple[list[Row], list[str]]:
    """The rows, with the id of the run in each one's well, less those of wells that hold none. Then warnings."""
    groups = defaultdict(list)
    for row in rows:
        if is_by_well(row, state):
            groups[row.batch, row.plate].append(row)
    unused, warnings = set(), []
    for group in groups.values():
        if (plate := _plate_of(group, state)) is None:
            continue
        empty, given_up = _give_ids(group, plate, state)
        if len(empty) == len(group):
            raise HitlboError(f"{_name(plate, state)} has no run in well {listing(row.well for row in empty)}.")
        unused |= {id(row) for row in (*empty, *given_up)}
        for left_out, why in ((empty, "holds no run"), (given_up, "has a failed or cancelled run")):
            if wells := [row.well for row in left_out if row.readings]:
                warnings.append(f"{_name(plate, state)} {why} in well {listing(wells)}, so nothing was recorded there.")
    return [row for row in rows if id(row) not in unused], warnings


def _give_ids(rows: Sequence[Row], plate: Plate, state: State) -> tuple[list[Row], list[Row]]:
    """Returns the rows of empty wells, and those of runs given up, for which a reader gives numbers all the same."""
    empty, given_up = [], []
    for row in rows:
        run = state.runs.get(state.index.plates[plate].get(row.well or "", 0))
        if run is None:
            empty.append(row)
        elif run.outcome in _GIVEN_UP and row.readings and not run.readings and len(rows) > 1:
            given_up.append(row)
        else:
            row.label, row.id, row.batch = row.own_name, run.id, run.batch
    return empty, given_up


def _plates_meant(row: Row, state: State) -> list[Plate]:
    named = row.batch and _batch_called(row.batch, state)
    titles = {plate_title(*plate): plate for plate in state.index.plates} if row.batch and not named else {}
    if titled := find(row.batch, titles):
        return [titles[titled]]
    return [
        (batch, number)
        for batch, number in state.index.plates
        if (row.batch is None or batch == named) and row.plate in (None, number)
    ]


def _batch_called(typed: str, state: State) -> str | None:
    batches = {batch for batch, _ in state.index.plates}
    return find(typed, batches) or find(" ".join(typed.split()), batches)


def _plate_of(rows: Sequence[Row], state: State) -> Plate | None:
    """None if the rows are runs of the lab's own, on a plate that hitlbo did not lay out."""
    first, plates = rows[0], _plates_meant(rows[0], state)
    if len(plates) == 1 and first.batch:
        return plates[0]
    fits = [_Fit(rows, plate, state) for plate in plates]
    if echo := max((fit for fit in fits if fit.is_echo), key=lambda fit: len(fit.held), default=None):
        # A few grades may well come out the same on the next plate.
        others = [fit.plate for fit in fits if fit.waits and fit is not echo and not fit.contradicted]
        if others and all(row.readings.keys() <= state.definition.grades.keys() for row in rows):
            refused = _which_plate(first, others, plates, state).message
            statement = f"{_name(echo.plate, state)} has these grades already, and another plate waits for its own."
            raise HitlboError(Message(statement, refused.cause, refused.advice, **refused.facts))
        return echo.plate
    # No run waits for a result that is only recorded, but the plates that lack it may still get it.
    is_optional = all(row.readings.keys() <= state.definition.optional_results for row in rows)
    waiting = [fit for fit in fits if fit.waits or (is_optional and fit.has_room)]
    waiting = [fit for fit in waiting if not fit.contradicted] or waiting
    if len(waiting) == 1:
        return waiting[0].plate
    if not any(missing_settings(row.conditions, state.definition) for row in rows if row.status != "blank"):
        return None
    if len(plates) == 1:
        return plates[0]
    raise _which_plate(first, [fit.plate for fit in waiting], plates, state)


class _Fit:
    """How some rows compare with what one plate holds."""

    def __init__(self, rows: Sequence[Row], plate: Plate, state: State) -> None:
        self.plate = plate
        pairs = list(_pairs(rows, plate, state))
        self.waits = any(waits_for(row, run) for row, run in pairs)
        self.has_room = any(row.readings.keys() - run.readings.keys() for row, run in pairs)
        self.held: set[float] = set()
        self.contradicted: set[float] = set()
        for row, run in pairs:
            for name, told in readings_of(row).items():
                if name in run.readings:
                    is_held = any(repeats(told, version.readings.get(name)) for version in state.versions[run.id])
                    (self.held if is_held else self.contradicted).add(told.value)

    @property
    def is_echo(self) -> bool:
        """Whether this is the plate's own export again. Distinct values count, since zeros recur by chance."""
        return len(self.held) > max(2 * len(self.contradicted), 1)


def _pairs(rows: Sequence[Row], plate: Plate, state: State) -> Iterator[tuple[Row, Entry]]:
    ids = state.index.plates[plate]
    return ((row, state.runs[ids[row.well]]) for row in rows if row.well in ids)


def _which_plate(row: Row, waiting: list[Plate], plates: list[Plate], state: State) -> HitlboError:
    batches = list(dict.fromkeys(batch for batch, _ in waiting or plates or state.index.plates))
    if waiting:
        statement = f"Several plates wait for these wells: {listing(_name(plate, state) for plate in waiting)}."
    elif plates:
        statement = (
            "No run waits for a result in these wells, on any plate. "
            "If a plate was read again, undo its first readings, or give the new ones as replicates."
        )
    elif row.batch and _batch_called(row.batch, state) is None:
        statement = f"No plate is called {row.batch!r}. {offer(row.batch, batches)}"
    else:
        statement = f"There is no plate number {row.plate} in {row.batch or 'any batch'}."
    batch, number = (waiting or plates or list(state.index.plates))[-1]
    example = {"batch": batch} | ({"plate": number} if (batch, 2) in state.index.plates else {})
    advice = f"Say which plate was read, in columns of the table or with fill={example}."
    return HitlboError(Message(statement, "which-plate", advice, plates=waiting or plates))


def _name(plate: Plate, state: State) -> str:
    batch, number = plate
    return f"Plate {number} of {batch!r}" if (batch, 2) in state.index.plates else f"Batch {batch!r}"
