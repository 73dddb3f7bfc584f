"""Which of a campaign's names a column with an unknown heading most likely holds."""

import difflib
from collections.abc import Iterable, Sequence

from hitlbo.problem import Categorical, Definition, Grade, Numeric
from hitlbo.problem.declarations.grades import spellings_of
from hitlbo.problem.names import respelling
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.units import same_unit
from hitlbo.problem.values import Level
from hitlbo.sheets.cells.vocabulary import Vocabulary
from hitlbo.sheets.proposal import words
from hitlbo.sheets.proposal.guess import Guess

_ENOUGH = 3
_IMPOSSIBLE = -100
_LEVELS_SAMPLED = 30


def likely_meanings(columns: Sequence[Guess], names: Sequence[str], definition: Definition) -> dict[str, str]:
    """By heading. The best fits are paired first, and a tie gives no guess."""
    points = {(column.column, name): _fit(column, name, definition) for column in columns for name in names}
    meanings = {}
    while points := {pair: each for pair, each in points.items() if each >= _ENOUGH}:
        (heading, name), best = max(points.items(), key=lambda item: item[1])
        rivals = [pair for pair in points if pair[0] == heading or pair[1] == name]
        if sum(points[pair] == best for pair in rivals) == 1:
            meanings[heading] = name
        points = {pair: each for pair, each in points.items() if pair not in rivals}
    return meanings


def _fit(column: Guess, name: str, definition: Definition) -> int:
    """Points from the heading, the unit and the values."""
    parameter, objective = definition.parameter.get(name), definition.objective.get(name)
    if isinstance(parameter, Categorical):
        return _likeness(column, name) + 4 * _has_levels(column, parameter, parameter.levels)
    if isinstance(objective, Grade):
        return _likeness(column, name) + 4 * _has_levels(column, objective, spellings_of(objective))
    if not isinstance(parameter, Numeric) and objective is None:
        return _likeness(column, name) if parameter or name in (definition.table or ()) else _IMPOSSIBLE
    unit = getattr(parameter or objective, "unit", None)
    units_agree = bool(unit and column.unit and (same_unit(column.unit, unit) or is_convertible(column.unit, unit)))
    if not column.is_numeric or (unit and column.unit and not units_agree):
        return _IMPOSSIBLE
    points = _likeness(column, name) + (1 if unit == "%" else 2) * units_agree
    is_measured = column.role in ("result", "measured")
    if isinstance(parameter, Numeric):
        middle = sorted(column.filled)[len(column.filled) // 2]
        middle = convert(middle, column.unit, unit) if column.unit and unit else middle
        is_inside = parameter.low <= middle <= parameter.high
        return points + (2 if is_inside else -1) + (-2 * column.sure if is_measured else column.role == "setting")
    is_unwanted = bool(words.UNWANTED.search(column.words))
    agrees = is_unwanted == (getattr(objective, "goal", None) == "min")
    return points + ((1 + (column.role == "result") + agrees - is_unwanted * (not agrees)) if is_measured else 0)


def _likeness(column: Guess, name: str) -> int:
    """Temp, T and Temperatur are all like temperature, but T is like time too."""
    theirs, ours = column.words, words.words_of(name)
    pairs = [sorted((one, other), key=len) for one in theirs.split() for other in ours.split()]
    if any(len(short) > 2 and long.startswith(short) for short, long in pairs):
        return 3
    if difflib.SequenceMatcher(None, theirs, ours).ratio() >= 0.75:
        return 3
    return int(bool(theirs) and theirs in (ours[:1], "".join(word[0] for word in ours.split())))


def _has_levels(column: Guess, parameter: Categorical | Grade, spellings: Iterable[Level]) -> bool:
    known, levels = Vocabulary(spellings), list(dict.fromkeys(column.filled))[:_LEVELS_SAMPLED]
    texts = [str(level) for level in parameter.levels]
    found = [level for level in levels if known.find(level) is not None or respelling(level, texts) is not None]
    return bool(found) and 2 * len(found) >= min(len(levels), len(parameter.levels))
