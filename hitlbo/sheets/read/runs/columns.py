"""Which column of a table holds what."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.problem.names import listing, offer
from hitlbo.sheets.cells.text import as_text, is_blank, quoted
from hitlbo.sheets.read.grids.grid import GridRow
from hitlbo.sheets.read.runs.headings import ID, NOTE, PLATE, ColumnField, Heading, HeadingFit, Headings
from hitlbo.sheets.read.tables.headers import own_heading


class Column(NamedTuple):
    """A column that is read."""

    position: int
    title: str
    field: ColumnField
    stated: tuple[str, ...]
    """The units or remarks given in the heading and under it."""
    replicate: int = 0
    is_guess: bool = False
    """Whether it is headed "run", and so holds either our ids or the lab's own numbers."""


@dataclass
class Layout:
    """A table's columns, sorted into those that are read and those that are not."""

    columns: list[Column] = field(default_factory=list)
    ignored: dict[int, str] = field(default_factory=dict)
    worked_out: dict[int, str] = field(default_factory=dict)
    """The objectives that follow from other results. Their columns are not read."""
    warnings: list[str] = field(default_factory=list)

    @property
    def conditions(self) -> list[Column]:
        return [column for column in self.columns if column.field.role == "condition"]

    @property
    def notes(self) -> list[Column]:
        return [column for column in self.columns if column.field == NOTE]


def lay_out(titles: Sequence[object], lines: Sequence[GridRow], headings: Headings) -> Layout:
    """Give each field its one best column."""
    layout = Layout()
    claims: dict[ColumnField, dict[int, Heading]] = {}
    for position, title in enumerate(titles):
        heading = headings.understand(title)
        if heading and (heading.field != PLATE or heading.fit == HeadingFit.RENAMED or _holds_counts(position, lines)):
            claims.setdefault(heading.field, {})[position] = heading
        elif not is_blank(own_heading(title)) or _is_filled(position, lines):
            layout.ignored[position] = as_text(title)
    for claimed, rivals in claims.items():
        # Beside yield_mean, yield_sd is the model's uncertainty in one of our own tables.
        if claimed.role == "error" and ColumnField("derived", f"{claimed.name}_mean") in claims:
            rivals = {position: heading for position, heading in rivals.items() if heading.fit < HeadingFit.SYNONYM}
        if claimed == NOTE and any(heading.fit == HeadingFit.RENAMED for heading in rivals.values()):
            layout.columns += [Column(at, as_text(titles[at]), NOTE, ()) for at in rivals]
        elif claimed.name in headings.definition.worked_out:
            layout.worked_out |= dict.fromkeys(rivals, claimed.name)
        elif claimed.role != "derived" and rivals:
            _award(claimed, rivals, titles, lines, layout)
        elif (
            claimed.role == "derived"
            and ColumnField("derived", claimed.name.rpartition("_")[0] + "_mean") not in claims
        ):
            # With no yield_mean beside it, a yield_average or a yield_count is the lab's own.
            layout.ignored |= {at: as_text(titles[at]) for at, each in rivals.items() if each.fit == HeadingFit.SYNONYM}
    layout.ignored = dict(sorted(layout.ignored.items()))
    return layout


def check_keys(layout: Layout, headings: Headings) -> None:
    """Refuse a dict's unknown key: unlike a table's other columns, it was typed for this call."""
    for key in layout.ignored.values():
        if not headings.is_renamed(key):
            known = [name for name, held in headings.fields.items() if held.role != "derived"]
            message = Message(f"{quoted(key)} is not a name in this campaign. {offer(key, known)}", "unknown-name")
            raise HitlboError(message, [Fault(None, key, message)])


def near_misses(layout: Layout, lines: Sequence[GridRow], headings: Headings) -> list[Message]:
    """A hint for each ignored column that looks like a parameter or an objective for which the table has no values."""
    others = {title.casefold(): title for title in layout.ignored.values() if not headings.is_renamed(title)}
    if not others:
        return []
    given = {column.field for column in layout.columns if _is_filled(column.position, lines)}
    hints = []
    for name, wanted in headings.fields.items():
        if wanted.role in ("condition", "reading") and wanted not in given and (title := _alike(name, list(others))):
            series = [other for folded, other in others.items() if _stem(folded) == _stem(title)]
            hints.append(_hint(series if wanted.role == "reading" else [others[title]], name))
    return hints


def _stem(title: str) -> str:
    return re.sub("[0-9]+", "#", title)


def _hint(titles: list[str], name: str) -> Message:
    renames = f"columns={dict.fromkeys(titles, name)}"
    statement, advice = f"Column {titles[0]!r} was ignored. If it holds {name}, rename it.", f"Or pass {renames}."
    if len(titles) > 1:
        statement = f"Columns {listing(map(repr, titles))} were ignored, though they may hold {name}."
        advice = f"If they are replicates, pass {renames}. Otherwise name the one to read in that way."
    return Message(statement, "column-ignored", advice, headings=titles, name=name)


def check_renames(layouts: Sequence[Layout], headings: Headings) -> None:
    """Refuse a rename that found no column, unless its target has one anyway."""
    read = {column.field for layout in layouts for column in layout.columns}
    for old, target in headings.renames.items():
        if target and target.field.role != "derived" and target.field not in read:
            others = [title for layout in layouts for title in layout.ignored.values()]
            advice = offer(old, others) if others else "Check its spelling."
            statement = f"{old!r} is to be read as {target.field.column}, but the table has no such column. {advice}"
            raise HitlboError(Message(statement, "no-such-column", heading=old))


def _alike(name: str, titles: list[str]) -> str | None:
    """A misspelling of the name, a longer heading that holds it, or its abbreviation."""
    folded = name.casefold()
    related = [title for title in titles if len(folded) > 3 and (folded in title or title.startswith(folded[:4]))]
    return next(iter(difflib.get_close_matches(folded, titles, n=1, cutoff=0.75) or related), None)


def _is_filled(position: int, lines: Sequence[GridRow]) -> bool:
    return any(not is_blank(line.at(position)) for line in lines)


def _holds_counts(position: int, lines: Sequence[GridRow]) -> bool:
    """A column of plates that holds barcodes is the lab's own."""
    cells = (line.at(position) for line in lines)
    return all(is_blank(cell) or re.fullmatch(r"[1-9][0-9]{0,3}(\.0)?", as_text(cell).strip()) for cell in cells)


def _side_by_side(claimed: ColumnField, rivals: dict[int, Heading]) -> list[int]:
    """The columns of replicates: each was named in `columns=`, or is headed as one."""
    fit = min(heading.fit for heading in rivals.values())
    best = {position: heading.typed_name for position, heading in rivals.items() if heading.fit == fit}
    is_each_named = fit == HeadingFit.RENAMED and len(set(best.values())) == len(best)
    return list(best) if claimed.role == "reading" and (is_each_named or fit == HeadingFit.REPLICATE) else []


def _award(
    claimed: ColumnField, rivals: dict[int, Heading], titles: Sequence[object], lines: Sequence[GridRow], layout: Layout
) -> None:
    # A work sheet's own column may have been left blank, with the replicates typed beside it.
    filled = {at: heading for at, heading in rivals.items() if heading.fit != HeadingFit.NAMED or _is_filled(at, lines)}
    winners = _side_by_side(claimed, filled or rivals) or [_best(claimed, rivals, titles, lines)]
    for replicate, winner in enumerate(winners):
        heading, title = rivals[winner], as_text(titles[winner])
        stated, is_guess = (
            (heading.stated,) if heading.stated else (),
            claimed == ID and heading.fit == HeadingFit.SYNONYM,
        )
        layout.columns.append(Column(winner, title, claimed, stated, replicate, is_guess))
    if heading.fit == HeadingFit.REMARK:
        layout.warnings.append(f"Column {quoted(title)} was read as {claimed.name}.")
    for position in rivals.keys() - set(winners):
        layout.ignored[position] = as_text(titles[position])
        if (
            rivals[position].fit <= HeadingFit.UNDECLARED_UNIT
            and heading.fit != HeadingFit.RENAMED
            and _is_filled(position, lines)
        ):
            layout.warnings.append(f"{claimed.name} was read from {quoted(title)}, not {quoted(titles[position])}.")


def _best(claimed: ColumnField, rivals: dict[int, Heading], titles: Sequence[object], lines: Sequence[GridRow]) -> int:
    """The column that has values, then the one that fits best, then the one in the exact case."""

    def rank(position: int) -> tuple[bool, bool, HeadingFit, bool]:
        heading = rivals[position]
        unlikely = heading.fit >= HeadingFit.SYNONYM
        return unlikely, not _is_filled(position, lines), heading.fit, not heading.typed_name.startswith(claimed.name)

    if len(rivals) == 1:
        return min(rivals)
    first, second = sorted(rivals, key=rank)[:2]
    is_tied = rank(first) == rank(second) and rivals[first].fit != HeadingFit.SYNONYM
    if is_tied and any(str(line.at(first)) != str(line.at(second)) for line in lines):
        names = [as_text(titles[position]) for position in rivals if rank(position) == rank(first)]
        advice = f"Or pick one, as in columns={{{names[0]!r}: {claimed.column!r}}}."
        if claimed.role == "reading":
            advice += f" If they are replicates, name each: columns={dict.fromkeys(names, claimed.name)}."
        statement = f"Columns {quoted(names[0])} and {quoted(names[1])} both give {claimed.name}. Rename or remove one."
        message = Message(statement, "several-columns", advice, headings=names, name=claimed.column)
        raise HitlboError(message, [Fault(None, claimed.column, message)])
    return first
