"""What is known before this campaign's own results: an earlier campaign, or a belief."""

from dataclasses import dataclass, field

from hitlbo.problem.beliefs import Expectations
from hitlbo.problem.runs import Run


@dataclass(frozen=True)
class Earlier:
    """All is in this campaign's names. A parameter that is not known is absent from the conditions of the runs."""

    name: str
    runs: tuple[Run, ...] = ()
    event: int = 0
    """The number of the event that brought it in, or last updated it."""
    expects: Expectations = field(default_factory=dict)
    """Where a belief expects the best. An earlier campaign has runs instead."""
    objective: str | None = None
    """The one objective that a belief is about, or None for all."""
