"""What `tell` hands back."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from hitlbo.problem.names import listing
from hitlbo.problem.runs import Run
from hitlbo.record.entries import Entry
from hitlbo.telling.checks.surprises import Surprise

ALREADY = "already recorded"
STILL_TO_DO = "still to do"


class ReceiptLine(NamedTuple):
    """What became of one row."""

    where: str
    outcome: str
    run: Entry

    @property
    def is_skipped(self) -> bool:
        return self.outcome in (ALREADY, STILL_TO_DO)


@dataclass(frozen=True, repr=False)
class Receipt:
    """What `tell` did, or what it would do after `preview`.

    `ignored` lists the columns that were not read. `warnings` lists all that deserves a second look, and `surprises`
    has the values that look mistyped, each with its `id`, `objective`, `value` and the `likely` value or None.
    """

    _lines: list[ReceiptLine]
    ignored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    surprises: list[Surprise] = field(default_factory=list)

    @property
    def recorded(self) -> list[int]:
        """The ids of the runs about which something was recorded."""
        return list(dict.fromkeys(line.run.id for line in self._lines if not line.is_skipped))

    @property
    def skipped(self) -> list[int]:
        """For each row that said nothing new, the id of its run."""
        return [line.run.id for line in self._lines if line.is_skipped]

    @property
    def still_to_do(self) -> list[int]:
        """Those of `skipped` whose row was left blank, and which still wait."""
        return [line.run.id for line in self._lines if line.outcome == STILL_TO_DO]

    @property
    def runs(self) -> list[Run]:
        """The run that each row is about, as it stands afterwards."""
        return [line.run for line in self._lines]

    @property
    def table(self) -> pd.DataFrame:
        """Each row as it was understood. The columns `tell: row` and `tell: outcome` say what became of it."""
        rows = [
            {"tell: row": where, "tell: outcome": outcome, "id": run.id}
            | ({"tell: well": run.well} if run.well else {})
            | {**run.conditions, "source": run.source}
            | {name: str(reading) for name, reading in run.readings.items()}
            | {"status": run.status}
            for where, outcome, run in self._lines
        ]
        return pd.DataFrame(rows, columns=None if rows else ["tell: row", "tell: outcome", "id", "source", "status"])

    def __repr__(self) -> str:
        ids = defaultdict(list)
        for line in self._lines:
            ids[line.outcome].append(line.run.id)
        lines = [f"Recorded {len(self.recorded)}, skipped {len(self.skipped)}."]
        lines += [f"  {outcome}: id {listing(runs)}" for outcome, runs in ids.items()]
        lines += [f"  columns ignored: {listing(self.ignored)}"] if self.ignored else []
        return "\n".join(lines + [f"  warning: {warning}" for warning in self.warnings])
