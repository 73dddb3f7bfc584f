"""The keyword arguments of `tell`."""

from dataclasses import dataclass
from typing import Any

from hitlbo.problem.values import flag


@dataclass(frozen=True)
class Options:
    replicate: bool = False
    prior: bool = False
    as_run: bool = False
    sheet: Any = None
    columns: Any = None
    levels: Any = None
    fill: Any = None
    decimal: Any = None
    again: bool = False
    seen: int | None = None

    def __post_init__(self) -> None:
        for name in ("replicate", "prior", "as_run", "again"):
            flag(getattr(self, name), f"{name}=")

    @property
    def is_meant(self) -> bool:
        """Whether the call is known to be no cell that ran again."""
        return bool(self.again) or self.seen is not None

    @property
    def insists(self) -> bool:
        """Whether the person vouches that the values are new. A click on Save says only that the call is meant."""
        return bool(self.again) and self.seen is None
