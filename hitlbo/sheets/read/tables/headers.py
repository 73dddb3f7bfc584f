"""Headers of several rows: groups above the headings, and codes, types and units below them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.text import as_text, is_blank, plain_text, says_no_value
from hitlbo.sheets.cells.titles import REPLICATE, Alias, unbracket
from hitlbo.sheets.read.grids.grid import GridRow

_MOST_SUBHEADINGS = 4
_CODE_OR_TYPE = re.compile(
    r"[^\W\d][_ ]?[0-9]{0,2}|<?(?:type|symbol|code|data|desc"
    r"|num(?:eric(?:al)?|ber)?|real|double|dbl|float|int(?:eger)?|bool(?:ean)?"
    r"|continuous|discrete|categorical|nominal|ordinal|text|str(?:ing)?|factor|response|input|output|parameter"
    r"|variable|feature|objective|target|result|measured|meta|(?:in)?dependent|(?:min|max)imi[sz]e)[ _]?[0-9]{0,2}>?",
    re.IGNORECASE,
)


class Subheadings(NamedTuple):
    """The rows between a header and its runs."""

    units: dict[int, str]
    others: list[GridRow]


def name_columns(titles: Sequence[object], above: Sequence[object]) -> list[object]:
    """The headings, with an alias for each that is blank or repeated: its group in the row `above`, or its number."""
    texts = ["" if is_blank(title) else as_text(title).strip() for title in titles]
    counts = Counter(texts)
    grouped = [
        f"{group}: {text}" if group else "" for group, text in zip(_spread(above, len(texts)), texts, strict=True)
    ]
    counts.update(grouped)
    names = list(titles)
    for position, (text, in_group) in enumerate(zip(texts, grouped, strict=True)):
        if not text:
            names[position] = Alias(f"column {position + 1} (no heading)", None)
        elif counts[text] > 1:
            name = in_group if in_group and counts[in_group] == 1 else f"column {position + 1}: {text}"
            names[position] = Alias(name, titles[position])
    return names


def own_heading(title: object) -> object:
    """What the header's cell holds."""
    return title.heading if isinstance(title, Alias) else title


def with_replicates(titles: Sequence[object], below: Sequence[object]) -> list[object] | None:
    """The header joined with the row below it, if that one numbers replicates under a heading that spans them."""
    numbered = [isinstance(cell, str) and REPLICATE.fullmatch(cell.strip()) is not None for cell in below]
    if sum(numbered) < 2 or any(map(looks_numeric, below)):
        return None
    spread = _spread(titles, max(len(titles), len(below)))
    columns = zip_longest(titles, spread, below, numbered)
    return [f"{group} {cell}" if is_numbered else title for title, group, cell, is_numbered in columns]


def _spread(cells: Sequence[object], width: int) -> list[str]:
    """A cell merged across columns has its text in the first of them alone."""
    texts = [""]
    for cell in [*cells, *[None] * width][:width]:
        texts.append(texts[-1] if is_blank(cell) else " ".join(as_text(cell).split()))
    return texts[1:]


def take_subheadings(
    lines: list[GridRow], titles: Sequence[object], positions: Collection[int], is_unit: Callable[[str], bool]
) -> Subheadings:
    """Remove the first rows if, in these columns of numbers, they hold units, codes such as x1, or types."""
    units: dict[int, str] = {}
    others: list[GridRow] = []
    taken = 0
    for count, line in enumerate(lines[:_MOST_SUBHEADINGS], start=1):
        words = _words(line, titles, positions)
        if words is None:
            break
        is_coded = bool(words) and all(map(_CODE_OR_TYPE.fullmatch, words.values()))
        # Codes such as A, B, C pass for amperes and degrees, but seldom all of them.
        if not units and (all if is_coded else any)(map(is_unit, words.values())):
            units, taken = words, count
            continue
        if any(map(looks_numeric, line.cells)):
            break
        if words:
            others.append(line)
        if is_coded:
            taken = count
    skipped = [line for line in others if line in lines[:taken]]
    del lines[:taken]
    return Subheadings(units, skipped)


def is_subheading(cells: Sequence[object], is_unit: Callable[[str], bool]) -> bool:
    """Whether most of a row is units, codes, types and dashes."""
    texts = [unbracket(plain_text(as_text(cell))) for cell in cells if not is_blank(cell)]
    return 2 * sum(bool(says_no_value(t) or is_unit(t) or _CODE_OR_TYPE.fullmatch(t)) for t in texts) > len(texts)


def _is_caption(text: str) -> bool:
    return text.casefold().rstrip(":") in ("unit", "units")


def _words(line: GridRow, titles: Sequence[object], positions: Collection[int]) -> dict[int, str] | None:
    """What the row says in these columns, or None if it has a number there."""
    cells = {position: cell for position in positions if not is_blank(cell := line.at(position))}
    if not all(isinstance(cell, str) and not looks_numeric(cell) for cell in cells.values()):
        return None
    texts = {at: unbracket(plain_text(str(cell))) for at, cell in cells.items() if cell != own_heading(titles[at])}
    words = {position: text for position, text in texts.items() if text and not _is_caption(text)}
    surely = {position: text for position, text in words.items() if not says_no_value(text)}
    # "nm" is also short for not measured, as it is in a row that names a run.
    is_run = not surely and any(not is_blank(cell) for at, cell in enumerate(line.cells) if at not in positions)
    return {position: text for position, text in words.items() if position in surely or (text == "nm" and not is_run)}
