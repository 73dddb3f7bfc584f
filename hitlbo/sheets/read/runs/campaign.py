"""What the reader is told about the campaign, beyond its definition."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from hitlbo.limits import MAX_RESULTS
from hitlbo.problem import Definition
from hitlbo.problem.runs import Conditions, Reading
from hitlbo.sheets.read.runs.table import Row


@dataclass(frozen=True)
class Campaign:
    definition: Definition
    source_of: Callable[[Row], str | None] = lambda _: None
    """The source of the run that a row names by its id or its well, on which units and valid ranges depend."""
    conditions_of: Callable[[int], Conditions | None] = lambda _: None
    readings_of: Callable[[int], Mapping[str, Reading]] = lambda _: {}
    retired: Mapping[str, Collection[Any]] = field(default_factory=dict)
    """The dropped levels of each parameter, and under "source" the dropped sources. They are still accepted."""
    aliases: Mapping[str, str | None] = field(default_factory=dict)
    """The present name for a former one of a parameter, an objective or a source, or None to skip its column."""
    former_levels: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    """For each parameter, the present name of a level that was renamed."""
    wells: bool = False
    """Whether runs have been given wells. Until then, a column of wells is the lab's own."""
    earlier: bool = False
    """Whether the table is another campaign's, which may have other levels, and results in other units."""
    most_rows: int = MAX_RESULTS
