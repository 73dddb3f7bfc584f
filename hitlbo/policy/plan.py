"""What the policy is asked, and what it answers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hitlbo.arrays import Floats
from hitlbo.problem.runs import Conditions


@dataclass(frozen=True)
class Request:
    n: int = 1
    source: str | None = None  # a name, "any" to mix sources, or None for one that the policy picks
    fixed: Conditions = field(default_factory=dict)
    among: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # the only values allowed in this batch
    shared: Mapping[str, int] = field(default_factory=dict)  # the most distinct values in this batch
    aim: str = "best"
    remaining: float = math.inf
    issued: int = 0  # the highest id so far, which with the seed sets the random numbers


@dataclass(frozen=True)
class Suggestion:
    conditions: Conditions
    source: str
    why: str
    predicted: dict[str, tuple[float, float]] = field(default_factory=dict)
    pseudo_site: Conditions | None = None


@dataclass(frozen=True)
class Plan:
    suggestions: list[Suggestion]
    warnings: list[str]


@dataclass(frozen=True)
class Choice:
    """One run as the policy holds it, before it is put into lab units."""

    point: Floats
    source: int
    why: str | None  # None for a primary run that the model chose, which is explained by its prediction
    pseudo_site: Floats | None = None
    is_replicate: bool = False
