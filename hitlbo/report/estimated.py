"""What the model estimates of a result, and how that is written. Of a grade it is a chance, as a percentage."""

from __future__ import annotations

from dataclasses import dataclass

from hitlbo.problem import Grade, Response
from hitlbo.report import text


@dataclass(frozen=True)
class Estimated:
    """The methods take numbers as the model gives them. Those times `factor` are in `unit`."""

    name: str
    unit: str | None
    is_chance: bool = False

    @classmethod
    def chance_of(cls, measure: Response, name: str) -> Estimated:
        """That a run reaches the wanted level of a grade, or that a number which is only ever 0 or 1 is 1."""
        return cls(f"chance of {name}: {wanted_level(measure) if isinstance(measure, Grade) else 1}", "%", True)

    @property
    def factor(self) -> int:
        return 100 if self.is_chance else 1

    @property
    def heading(self) -> str:
        return text.heading(self.name, self.unit)

    @property
    def subject(self) -> str:
        """For a sentence."""
        return f"the {self.name}" if self.is_chance else self.name

    def value(self, value: float) -> str:
        return text.chance(value) if self.is_chance else text.with_unit(text.number(value, 3), self.unit)

    def likely(self, low: float, mean: float, high: float) -> str:
        return text.chance_between(low, mean, high) if self.is_chance else text.likely(low, mean, high)

    def difference(self, value: float) -> str:
        return text.difference(self.factor * value, self.unit)


def wanted_level(grade: Grade) -> str:
    return text.cell(grade.levels[grade.wanted]) + (" or better" if grade.wanted < len(grade.levels) - 1 else "")
