"""A plate that was read the wrong way round: its replicates and blanks agree only once it is turned back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import pvariance

from hitlbo.errors import Message
from hitlbo.plates import plate_title
from hitlbo.problem.runs import Run
from hitlbo.record.equality import key_of
from hitlbo.sheets.cells.wells import SIZES, parse_well, well_name
from hitlbo.telling.checks.scatter import pooled_variance
from hitlbo.telling.matching import Matcher

# Whether each reverses the rows, and the columns.
_TURNS = {
    "turned by 180°": (True, True),
    "flipped left to right": (False, True),
    "flipped top to bottom": (True, False),
}
# As shares of the plate's variance, which is about what unrelated wells would have between them.
_DISAGREEING = 0.3
# The chance that wells agree so well in another position by luck, as a rule of thumb: share^(freedom / 2).
_LUCK = 0.01
_FEWEST_WELLS = 6


def turned_plates(told: Sequence[tuple[int, str]], matcher: Matcher) -> Iterator[Message]:
    plates: dict[tuple[str | None, str], list[Run]] = defaultdict(list)
    for id, name in told:
        if (entry := matcher.runs[id]).well and entry.plate_size in SIZES:
            plates[entry.plate_name, name].append(entry)
    for (_, name), runs in plates.items():
        values = {str(run.well): run.readings[name].value for run in runs}
        if len(values) < _FEWEST_WELLS or not pvariance(values.values()):
            continue
        alike = defaultdict(list)
        for run in runs:
            alike[None if run.blank else key_of(run.conditions, matcher.definition.settings)].append(str(run.well))
        as_read, _ = _disagreement(list(alike.values()), values)
        for words, turn in _TURNS.items() if as_read > _DISAGREEING else ():
            groups = [[_turned(well, runs[0], *turn) for well in wells] for wells in alike.values()]
            share, freedom = _disagreement(groups, values)
            if share < _DISAGREEING * as_read and share ** (freedom / 2) < _LUCK:
                title = plate_title(runs[0].batch or "", runs[0].plate or 1)
                statement = (
                    f"{title!r} may have been {words} in the reader: wells that should read alike in {name}, such as "
                    "replicates and blanks, disagree as they stand, and agree the other way round. "
                    "Check where A1 was before you rely on these readings."
                )
                yield Message(statement, "plate-turned", ids=[run.id for run in runs], objective=name)
                break


def _turned(well: str, run: Run, reverses_rows: bool, reverses_columns: bool) -> str:
    (row, column), (rows, columns) = parse_well(well) or (0, 0), SIZES[run.plate_size or 0]
    return well_name(rows - 1 - row if reverses_rows else row, columns - 1 - column if reverses_columns else column)


def _disagreement(groups: list[list[str]], values: dict[str, float]) -> tuple[float, int]:
    """The variance within the groups of wells as a share of that of all, and its degrees of freedom."""
    variance, freedom = pooled_variance([values[well] for well in wells if well in values] for wells in groups)
    return variance / pvariance(values.values()), freedom
