"""What the finds are called, and which of them is meant."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.plates.reader.finding import Finds
from hitlbo.plates.reader.readouts import Curves, Readout, Role
from hitlbo.plates.reader.reducing import HOW_TO_REDUCE
from hitlbo.plates.reader.times import in_words
from hitlbo.problem.names import listing
from hitlbo.problem.values import scalar
from hitlbo.sheets.cells.titles import splits
from hitlbo.sheets.refusals import refusal

_NAMES_A_READING = re.compile(r"(?:label|read|name|raw data|measurement|result|(?:em\w* )?wavelength|plate)\b", re.I)
_LONGEST_TITLE = 60
# More single times than this are not listed, though each keeps its number.
_MOST_MOMENTS = 4
# A number this large is more likely a wavelength than a place in the list.
_WAVELENGTH = 100


@dataclass(eq=False)
class GridChoice:
    number: int
    found: Readout | Curves
    first_pass: Readout | None = None
    alias: str | None = None
    """The title that it has among the finds of the first pass alone."""
    title: str = ""

    @property
    def is_curves(self) -> bool:
        return isinstance(self.found, Curves)

    @property
    def readout(self) -> Readout:
        return self.found.moments[0] if isinstance(self.found, Curves) else self.found

    @property
    def role(self) -> Role:
        return self.found.role or Role.RAW


def choices_in(sheets: Sequence[Finds]) -> list[GridChoice]:
    """Those of the first pass, then the other readouts, then the curves."""
    first_pass = [readout for finds in sheets for readout in finds.first_pass]
    same = {earlier: readout for finds in sheets for readout, earlier in finds.readouts.items() if earlier}
    aliases = _numbered_if_alike(_by_surroundings(first_pass), range(1, len(first_pass) + 1))
    choices = [GridChoice(0, same[readout], readout, alias) for readout, alias in zip(first_pass, aliases, strict=True)]
    others = [readout for finds in sheets for readout, earlier in finds.readouts.items() if not earlier]
    choices += [GridChoice(0, readout) for readout in others if readout.role is not Role.MOMENT]
    choices += [GridChoice(0, curves) for finds in sheets for curves in finds.curves]
    for number, choice in enumerate(choices, start=1):
        choice.number = number
    for choice, title in zip(choices, _titles(choices), strict=True):
        choice.title = title
    return choices


def offered(choices: Sequence[GridChoice]) -> list[GridChoice]:
    moments = sum(choice.role is Role.MOMENT for choice in choices)
    hidden = Role.MOMENT if moments > _MOST_MOMENTS else Role.SUPERSEDED
    return [choice for choice in choices if choice.role < hidden]


def recommended(choices: Sequence[GridChoice]) -> GridChoice:
    return min(choices, key=lambda choice: choice.role)


def by_default(choices: Sequence[GridChoice], name: str) -> GridChoice | None:
    """The one labelled with `name`, or the only one of readings. Failing that, the only one of the first pass."""
    first_pass = [choice for choice in choices if choice.first_pass]
    readings = [choice for choice in choices if choice.role <= Role.CALCULATED]
    for chosen in (
        [choice for choice in first_pass if choice.first_pass and _is_called(choice.first_pass.labels, name)],
        [choice for choice in readings if _is_called([choice.readout.name or ""], name)],
        readings,
        [choice for choice in first_pass if len(first_pass) == 1 and choice in readings],
    ):
        if len(chosen) == 1:
            return chosen[0]
    return None


def choose(choices: Sequence[GridChoice], name: str, grid: Any, *, curves_only: bool) -> GridChoice:
    """The one that `grid` gives by its number or its words, or else the default."""
    among = [choice for choice in choices if choice.is_curves or not curves_only]
    if not among:
        statement = "The file holds no curves, so there is nothing to reduce: each well was read at one time."
        raise refusal(statement, "no-curves", "Leave out reduce=.")
    if grid is None:
        default = by_default(among, name)
        # Curves cannot be read as they are, so what else there is gets listed with them.
        is_usable = default and (curves_only or not default.is_curves or len(offered(among)) == 1)
        chosen = [default] if default and is_usable else []
    else:
        chosen = next(filter(None, _matches(among, grid)), [])
    if len(chosen) != 1:
        problem = "" if grid is None else f"{'More than one' if chosen else 'No'} grid is called {grid!r}. "
        raise _which(problem, offered(among) or among, curves_only)
    return chosen[0]


def _matches(among: Sequence[GridChoice], grid: Any) -> Iterator[list[GridChoice]]:
    """From the surest way of meaning one to the loosest."""
    words = str(scalar(grid)).strip().casefold()
    whole = re.compile(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])")
    number = int(words) if words.isdecimal() and len(words) < 8 else 0
    is_number = type(scalar(grid)) is int
    shown = [choice for choice in among if choice.role < Role.MOMENT]

    def where(holds: Callable[[GridChoice], object], choices: Sequence[GridChoice] = among) -> list[GridChoice]:
        return list(filter(holds, choices))

    def lone(found: list[GridChoice]) -> list[GridChoice]:
        return found if len(found) == 1 else []

    yield where(lambda choice: is_number and choice.number == number and (choice.first_pass or number < _WAVELENGTH))
    yield where(lambda choice: (choice.alias or "").casefold() == words and words)
    if 0 < number < _WAVELENGTH:
        yield where(lambda choice: choice.number == number)
        # With only curves to choose from, they can be counted among themselves too.
        yield list(among[number - 1 : number]) if all(choice.is_curves for choice in among) else []
        return
    yield lone(where(lambda choice: choice.alias and whole.search(choice.alias.casefold())))
    yield where(lambda choice: choice.title.casefold() == words)
    yield lone(where(lambda choice: (choice.readout.name or "").casefold() == words and choice.role < Role.ASIDE))
    titled = where(lambda choice: whole.search(choice.title.casefold()), shown)
    yield lone(where(lambda choice: choice.role < Role.ASIDE, titled)) or lone(titled)
    yield where(lambda choice: choice.number == number)
    yield lone(where(lambda choice: choice.first_pass and whole.search(_around(choice.first_pass))))
    yield titled or where(lambda choice: whole.search(_around(choice.readout)), shown)


def _around(readout: Readout) -> str:
    return " ".join(readout.labels + readout.banner).casefold()


def _which(problem: str, choices: Sequence[GridChoice], is_reduced: bool) -> HitlboError:
    best, titles = recommended(choices), [choice.title for choice in choices]
    found = listing((f"{choice.number}. {choice.title!r}" for choice in choices[:20]), most=20)
    found += f" and {len(choices) - 20} more, up to {choices[-1].number}. {titles[-1]!r}" if len(choices) > 20 else ""
    statement = f"{problem}The file holds {len(titles)} grid{'s' * (len(titles) > 1)} of readings: {found}."
    raw = [choice.number for choice in choices if choice.role is Role.RAW]
    if best.role is Role.LAYOUT:
        statement = f"{problem}The file holds no readings, only what was put in the wells: {found}."
    elif raw and len(raw) < len(choices):
        statement += f" The raw readings are {listing(raw)}."
    advice = f"Pick one, as in grid={best.number} or grid={best.title!r}."
    advice += f" {HOW_TO_REDUCE}" if not is_reduced and any(choice.is_curves for choice in choices) else ""
    return refusal(
        statement,
        "several-grids",
        advice,
        grids=titles,
        number=best.number,
        is_curves=best.is_curves and not is_reduced,
    )


def _is_called(labels: Sequence[str], name: str) -> bool:
    names = [*labels[:1], *(split.name for label in labels[:1] for split in splits(label) if split.has_unit)]
    return name.casefold() in map(str.casefold, names)


def _titles(choices: Sequence[GridChoice]) -> list[str]:
    """Words that tell each from the others."""
    unnamed = [choice.readout for choice in choices if choice.readout.name is None]
    names = dict(zip(unnamed, _by_surroundings(unnamed, with_sheets=False), strict=True))
    has_sheets = len({choice.readout.grid.name for choice in choices}) > 1
    has_plates = len({choice.readout.plate for choice in choices} - {""}) > 1
    parts = [
        [
            choice.readout.grid.name if has_sheets else "",
            choice.readout.plate if has_plates else "",
            names.get(choice.readout) or (choice.readout.name or "")[: 2 * _LONGEST_TITLE],
        ]
        for choice in choices
    ]
    titles = [", ".join(filter(None, each)) for each in parts]
    counts = Counter(title for title, choice in zip(titles, choices, strict=True) if not choice.is_curves)
    full = [
        f"{title} {_remark(choice, counts[title] > 1)}".strip() for title, choice in zip(titles, choices, strict=True)
    ]
    return _numbered_if_alike(full, [choice.number for choice in choices])


def _remark(choice: GridChoice, has_namesakes: bool) -> str:
    found = choice.found
    if isinstance(found, Curves):
        return "(curves, less the blanks)" if found.blanks else "(curves)"
    if found.time and (has_namesakes or found.role is Role.MOMENT):
        return f"at {in_words(found.time)}"
    return "(layout)" if found.role is Role.LAYOUT else ""


def _by_surroundings(readouts: Sequence[Readout], *, with_sheets: bool = True) -> list[str]:
    """Each one's labels and, where those do not tell it from the others, a line of its banner that does."""
    sheets = {readout.grid.name for readout in readouts if with_sheets}
    labels = Counter(" ".join(readout.labels) for readout in readouts)
    lines = Counter(line for readout in readouts for line in set(readout.banner))
    titles = []
    for readout in readouts:
        label = " ".join(readout.labels)
        own = [line for line in readout.banner if lines[line] < len(readouts) or len(readouts) == 1]
        line = next(iter([*filter(_NAMES_A_READING.match, own), *own]), "") if not label or labels[label] > 1 else ""
        parts = [readout.grid.name if len(sheets) > 1 else "", line[:_LONGEST_TITLE], label[:_LONGEST_TITLE]]
        titles.append(", ".join(filter(None, parts)))
    return titles


def _numbered_if_alike(titles: Sequence[str], numbers: Sequence[int]) -> list[str]:
    counts = Counter(titles)
    return [
        title if title and counts[title] == 1 else f"{title} (grid {number})".strip()
        for number, title in zip(numbers, titles, strict=True)
    ]
