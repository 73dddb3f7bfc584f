"""Which column of a table holds what."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hitlbo.errors import HitlboError
from hitlbo.problem.names import offer
from hitlbo.sheets.cells.text import as_text, is_blank, quoted
from hitlbo.sheets.read.grids.grid import Line
from hitlbo.sheets.read.runs.headings import Field, Fit, Heading, Headings


class Column(NamedTuple):
    """A column that is read."""

    position: int
    title: str
    field: Field
    stated: tuple[str, ...]
    """The units or remarks given in the heading and under it."""


@dataclass
class Layout:
    """A table's columns, sorted into those that are read and those that are not."""

    columns: list[Column] = field(default_factory=list)
    ignored: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def lay_out(titles: Sequence[object], lines: Sequence[Line], headings: Headings) -> Layout:
    """Give each field its one best column."""
    layout = Layout()
    claims: dict[Field, dict[int, Heading]] = {}
    for position, title in enumerate(titles):
        if heading := headings.understand(title):
            claims.setdefault(heading.field, {})[position] = heading
        elif not is_blank(title):
            layout.ignored[position] = as_text(title)
        elif _is_filled(position, lines):
            layout.ignored[position] = f"column {position + 1} (no heading)"
    for claimed, rivals in claims.items():
        if claimed.role != "derived":
            _award(claimed, rivals, titles, lines, layout)
        elif claimed.name.endswith("_sd") and Field("derived", claimed.name[:-3] + "_mean") not in claims:
            position = min(rivals)
            layout.ignored[position] = as_text(titles[position])
            layout.warnings.append(
                f"Column {quoted(titles[position])} was ignored. For an error bar, call it {claimed.name[:-3]}_error."
            )
    layout.ignored = dict(sorted(layout.ignored.items()))
    return layout


def check_keys(layout: Layout, headings: Headings) -> None:
    """Refuse a dict's unknown key: unlike a table's other columns, it was typed for this call."""
    for key in layout.ignored.values():
        if not headings.is_renamed(key):
            known = [name for name, held in headings.fields.items() if held.role != "derived"]
            raise HitlboError(f"{quoted(key)} is not a name in this campaign. {offer(key, known)}")


def near_misses(layout: Layout, lines: Sequence[Line], headings: Headings) -> list[str]:
    """A hint for each ignored column that looks like a parameter or an objective for which the table has no values."""
    others = {title.casefold(): title for title in layout.ignored.values() if not headings.is_renamed(title)}
    if not others:
        return []
    given = {column.field for column in layout.columns if _is_filled(column.position, lines)}
    hints = []
    for name, wanted in headings.fields.items():
        if wanted.role in ("condition", "reading") and wanted not in given and (title := _alike(name, list(others))):
            hints.append(
                f"Column {others[title]!r} was ignored. If it holds {name}, "
                f"rename it or pass columns={{{others[title]!r}: {name!r}}}."
            )
    return hints


def check_renames(layouts: Sequence[Layout], headings: Headings) -> None:
    """Refuse a rename that found no column, unless its target has one anyway."""
    read = {column.field for layout in layouts for column in layout.columns}
    for old, target in headings.renames.items():
        if target and target.field.role != "derived" and target.field not in read:
            others = [title for layout in layouts for title in layout.ignored.values()]
            advice = offer(old, others) if others else "Check its spelling."
            raise HitlboError(f"columns= renames {old!r}, but the table has no such column. {advice}")


def _alike(name: str, titles: list[str]) -> str | None:
    """A misspelling of the name, a longer heading that holds it, or its abbreviation."""
    folded = name.casefold()
    related = [title for title in titles if len(folded) > 3 and (folded in title or title.startswith(folded[:4]))]
    return next(iter(difflib.get_close_matches(folded, titles, n=1, cutoff=0.75) or related), None)


def _is_filled(position: int, lines: Sequence[Line]) -> bool:
    return any(not is_blank(line.at(position)) for line in lines)


def _award(
    claimed: Field, rivals: dict[int, Heading], titles: Sequence[object], lines: Sequence[Line], layout: Layout
) -> None:
    winner = _best(claimed, rivals, titles, lines) if len(rivals) > 1 else min(rivals)
    heading, title = rivals[winner], as_text(titles[winner])
    layout.columns.append(Column(winner, title, claimed, (heading.stated,) if heading.stated else ()))
    if heading.fit == Fit.REMARK:
        layout.warnings.append(f"Column {quoted(title)} was read as {claimed.name}.")
    for position in rivals.keys() - {winner}:
        layout.ignored[position] = as_text(titles[position])
        if rivals[position].fit <= Fit.UNDECLARED_UNIT and heading.fit != Fit.RENAMED and _is_filled(position, lines):
            layout.warnings.append(f"{claimed.name} was read from {quoted(title)}, not {quoted(titles[position])}.")


def _best(claimed: Field, rivals: dict[int, Heading], titles: Sequence[object], lines: Sequence[Line]) -> int:
    """The column that has values, then the one that fits best, then the one in the exact case."""

    def rank(position: int) -> tuple[bool, bool, Fit, bool]:
        heading = rivals[position]
        unlikely = heading.fit >= Fit.REMARK
        return unlikely, not _is_filled(position, lines), heading.fit, not heading.typed_name.startswith(claimed.name)

    first, second = sorted(rivals, key=rank)[:2]
    if rank(first) == rank(second) and any(str(line.at(first)) != str(line.at(second)) for line in lines):
        raise HitlboError(
            f"Columns {first + 1} ({quoted(titles[first])}) and {second + 1} ({quoted(titles[second])}) both give "
            f"{claimed.name}. Rename or remove one. Replicates go in rows of their own."
        )
    return first
