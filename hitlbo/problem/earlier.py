"""An earlier campaign, as this one learns from it."""

from dataclasses import dataclass

from hitlbo.problem.runs import Run


@dataclass(frozen=True)
class Earlier:
    """Its runs are in this campaign's names. A parameter that is not known is absent from their conditions."""

    name: str
    runs: tuple[Run, ...]
    event: int = 0
    """The number of the event that brought it in, or last updated it."""
