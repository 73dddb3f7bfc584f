"""Which of several sets of readings is meant."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from hitlbo.plates.reader.readouts import Readout
from hitlbo.problem.names import listing
from hitlbo.problem.values import scalar
from hitlbo.sheets.cells.titles import splits
from hitlbo.sheets.refusals import refusal

_NAMES_A_READING = re.compile(r"(?:label|read|name|raw data|measurement|result|(?:em\w* )?wavelength|plate)\b", re.I)
_LONGEST_TITLE = 60


def choose(readouts: Sequence[Readout], name: str, grid: Any) -> Readout:
    """The only one, the one that `grid` gives by its number or its words, or else the one labelled with `name`."""
    titles = _titles(readouts)
    if grid is None:
        chosen = list(readouts) if len(readouts) == 1 else [each for each in readouts if _is_labelled(each, name)]
    elif type(scalar(grid)) is int and 1 <= grid <= len(readouts):
        chosen = [readouts[grid - 1]]
    else:
        chosen = _by_words(readouts, titles, str(grid).strip().casefold())
    if len(chosen) == 1:
        return chosen[0]
    found = listing((f"{number}. {title!r}" for number, title in enumerate(titles, start=1)), most=20)
    problem = "" if grid is None else f"{'More than one' if chosen else 'No'} grid is called {grid!r}. "
    statement = f"{problem}The file holds {len(titles)} grid{'s' * (len(titles) > 1)} of readings: {found}."
    advice = f"Pick one, as in grid=1 or grid={titles[0]!r}."
    raise refusal(statement, "several-grids", advice, grids=titles)


def _is_labelled(readout: Readout, name: str) -> bool:
    labels = readout.labels[:1]
    names = [*labels, *(split.name for label in labels for split in splits(label) if split.has_unit)]
    return name.casefold() in map(str.casefold, names)


def _by_words(readouts: Sequence[Readout], titles: Sequence[str], words: str) -> list[Readout]:
    """By the whole title, then by words in the title, then by words anywhere above the grid."""
    whole = re.compile(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])")
    pairs = [(readout, title.casefold()) for readout, title in zip(readouts, titles, strict=True)]
    exact = [readout for readout, title in pairs if title == words]
    if exact or (words.isdigit() and len(words) < 3):
        return exact or [readout for number, readout in enumerate(readouts, start=1) if number == int(words)]
    titled = [readout for readout, title in pairs if whole.search(title)]
    return titled or [each for each in readouts if whole.search(" ".join(each.labels + each.banner).casefold())]


def _titles(readouts: Sequence[Readout]) -> list[str]:
    """Words that tell each from the others."""
    sheets = {readout.grid.name for readout in readouts}
    labels = Counter(" ".join(readout.labels) for readout in readouts)
    lines = Counter(line for readout in readouts for line in set(readout.banner))
    titles = []
    for readout in readouts:
        label = " ".join(readout.labels)
        own = [line for line in readout.banner if lines[line] < len(readouts) or len(readouts) == 1]
        line = next(iter([*filter(_NAMES_A_READING.match, own), *own]), "") if not label or labels[label] > 1 else ""
        parts = [readout.grid.name if len(sheets) > 1 else "", line[:_LONGEST_TITLE], label[:_LONGEST_TITLE]]
        titles.append(", ".join(filter(None, parts)))
    counts = Counter(titles)
    return [
        title if title and counts[title] == 1 else f"{title} (grid {number})".strip()
        for number, title in enumerate(titles, start=1)
    ]
