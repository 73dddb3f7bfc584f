"""What only a whole column can show: its unit, whose numbers it holds, and that it is missing."""

from collections.abc import Sequence

from hitlbo.errors import Fault, HitlboError, Message
from hitlbo.problem import Categorical, Context, Definition
from hitlbo.problem.names import listing
from hitlbo.problem.units import is_unit
from hitlbo.problem.values import same
from hitlbo.sheets.cells.numbers import looks_numeric
from hitlbo.sheets.cells.text import as_text, is_blank, quoted
from hitlbo.sheets.cells.titles import unit_meant
from hitlbo.sheets.read.grids.grid import GridRow
from hitlbo.sheets.read.runs.campaign import Campaign
from hitlbo.sheets.read.runs.cell_reader import CellReader
from hitlbo.sheets.read.runs.columns import Column, Layout
from hitlbo.sheets.read.runs.headings import Headings
from hitlbo.sheets.read.runs.table import Row

# The printed list of runs rounds its conditions, to no fewer than three digits.
_AS_PRINTED = 0.005


def check_units(layout: Layout, headings: Headings, campaign: Campaign) -> None:
    """With several sources an objective has no one unit, and each of its cells is checked instead."""
    results_vary = campaign.earlier or len(campaign.definition.sources) > 1
    faults = []
    for column in layout.columns:
        units = [] if results_vary and column.field.role != "condition" else headings.units(column.field)
        wrong = [stated for stated in column.stated if units and not any(unit_meant(stated, u) for u in units)]
        if wrong:
            faults.append(Fault(None, column.field.column, _other_unit(column, wrong[0], units[0])))
    if faults:
        raise HitlboError(Message("\n".join(fault.message for fault in faults), "other-unit"), faults)


def _other_unit(column: Column, stated: str, unit: str) -> Message:
    name = column.field.name
    if is_unit(stated):
        found, way_out = f"is in {stated}", f"Convert the values to {unit} and change the heading."
    else:
        found, way_out = f"says {stated!r}", f"If the values are in {unit}, head the column '{name} ({unit})'."
    statement = f"Column {quoted(column.title)} {found}, but the campaign has {name} in {unit}. {way_out}"
    return Message(statement, "other-unit", heading=column.title)


def check_wells_assigned(layout: Layout, campaign: Campaign) -> None:
    """Refuse readings that only their wells identify, where no run has one."""
    has_wells = any(title.strip().casefold() == "well" for title in layout.ignored.values())
    is_anonymous = all(column.field.role in ("reading", "error", "bound") for column in layout.columns)
    if has_wells and is_anonymous and not campaign.wells and not campaign.earlier:
        statement = "The readings are listed by well, but no run of this campaign has a well. Give each its run's id."
        raise HitlboError(Message(statement, "wells-not-assigned", "To have wells assigned, ask with plate=96."))


def holds_our_ids(runs: Column, layout: Layout, lines: Sequence[GridRow], reader: CellReader) -> bool:
    """Whether a column headed "run" holds ids: the rows give no conditions, or those of the runs with these ids."""
    campaign = reader.campaign
    settings = [column for column in layout.columns if column.field.name in campaign.definition.settings]
    identified = any(column.field.role == "carried" or column.field.name == "well" for column in layout.columns)
    if campaign.earlier or (identified and not settings):
        return False
    trial = reader.on_trial()
    for line in lines:
        row = Row("")
        try:
            for column in (runs, *settings):
                if not is_blank(raw := line.at(column.position)):
                    trial.read(row, column, raw)
        except HitlboError:
            continue  # It is refused when it is read in earnest.
        if row.id is not None and row.conditions:
            planned = campaign.conditions_of(row.id) if isinstance(row.id, int) else None
            if not planned or not all(same(row.conditions[n], planned.get(n), _AS_PRINTED) for n in row.conditions):
                return False
    return True


def other_levels(rows: Sequence[Row], definition: Definition) -> list[Message]:
    """For a table that may have levels of its own: each that the campaign lacks, in case it is only a spelling."""
    known = {p.name: set(p.levels) for p in definition.parameters if isinstance(p, Categorical)}
    others = {
        (name, heading, as_text(raw).strip()): None
        for row in rows
        for name, (heading, raw) in row.cells.items()
        if name in known and name in row.conditions and row.conditions[name] not in known[name] and not is_blank(raw)
    }
    return [
        Message(f"{quoted(text)} is not a level of {name}.", "other-level", heading=heading, cell=text, parameter=name)
        for name, heading, text in others
    ]


def fractions(rows: Sequence[Row], definition: Definition) -> list[Message]:
    """Old yields often arrive as fractions: that is how pandas reads a workbook's percentage cells."""
    own = [row for row in rows if not isinstance(row.id, int) and not row.well]
    old = [row for row in own if row.source in (None, definition.primary.name)]
    warnings = []
    for name, objective in definition.objective.items():
        if objective.unit == "%" and getattr(objective, "goal", None) == "max":
            values = [row.readings[name].value for row in old if name in row.readings]
            if sum(value > 0 for value in values) >= 3 and max(values) <= 1:
                statement = f"Every {name} is 1% or less. If the table holds fractions, multiply them by 100."
                warnings.append(Message(statement, "fractions"))
    return warnings


def unread_formulas(row: Row, line: GridRow, layout: Layout, campaign: Campaign) -> list[Message]:
    """A value of a formula cannot stand in for the results that it rests on."""
    held = campaign.readings_of(row.id) if isinstance(row.id, int) else {}
    given = [name for position, name in layout.worked_out.items() if looks_numeric(line.at(position))]
    lacking = {name: set(campaign.definition.needed_by(name)) - {*row.readings, *held} for name in given}
    return [
        Message(f"{name} is worked out, so its values were not read. Give {listing(sorted(needed))}.", "worked-out")
        for name, needed in lacking.items()
        if needed
    ]


def missing_contexts(rows: Sequence[Row], layout: Layout, campaign: Campaign) -> list[Message]:
    """A warning for each context that the table has no column for, unless its runs already have a value."""
    given = {column.field.name for column in layout.columns}
    absent = [p.name for p in campaign.definition.parameters if isinstance(p, Context) and p.name not in given]

    def lacks(row: Row, name: str) -> bool:
        planned = campaign.conditions_of(row.id) if isinstance(row.id, int) else None
        return not row.well and ((planned or {}) | row.conditions).get(name) is None

    return [
        Message(
            f"The table has no column for {name}, which is left blank.",
            "context-missing",
            f"If it was the same for every row, pass fill={{{name!r}: ...}}.",
            parameter=name,
            lacking=[name],
        )
        for name in absent
        if any(row.readings and lacks(row, name) for row in rows)
    ]
