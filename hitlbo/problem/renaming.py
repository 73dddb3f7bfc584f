"""New names for parameters, objectives, sources and levels, carried into everything that mentions them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from hitlbo.problem.declarations.constraints import Constraint, Forbidden, Linear, Mixture
from hitlbo.problem.declarations.grades import Grade
from hitlbo.problem.declarations.objectives import Measured, Response
from hitlbo.problem.declarations.parameters import Categorical, Parameter
from hitlbo.problem.declarations.sources import Source
from hitlbo.problem.declarations.stocks import Stocks, solutions_of
from hitlbo.problem.definition import Definition
from hitlbo.problem.formulas.derived import Calculation, Derived
from hitlbo.problem.formulas.syntax import with_names
from hitlbo.problem.runs import Reading
from hitlbo.problem.values import Level

T = TypeVar("T")


@dataclass(frozen=True)
class Renaming:
    """Each maps old to new. `levels` is keyed by the parameter's new name. Two levels of one new name merge."""

    names: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    levels: dict[str, dict[Level, Level]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.names or self.sources or self.levels)

    def name(self, old: str) -> str:
        return self.names.get(old, old)

    def source(self, old: str) -> str:
        return self.sources.get(old, old)

    def level(self, old_name: str, old: Any) -> Any:
        return self.levels.get(self.name(old_name), {}).get(old, old)

    def keys(self, values: Mapping[str, T]) -> dict[str, T]:
        return {self.name(name): value for name, value in values.items()}

    def conditions(self, conditions: Mapping[str, Any]) -> dict[str, Any]:
        return {self.name(name): self.level(name, value) for name, value in conditions.items()}

    def readings(self, old: Mapping[str, Reading]) -> dict[str, Reading]:
        return {self.name(name): replace(each, level=self.level(name, each.level)) for name, each in old.items()}

    def choices(self, old: Mapping[str, Any]) -> dict[str, Any]:
        """A combination, or what a belief expects."""
        return {self.name(n): self._levels(n, among) if isinstance(among, list) else among for n, among in old.items()}

    def definition(self, old: Definition) -> Definition:
        """Its declarations are not checked against each other again: `define` does that."""
        if not self:
            return old
        return replace(
            old,
            declared=tuple(map(self._parameter, old.declared)),
            objectives=tuple(map(self._objective, old.objectives)),
            sources=tuple(map(self._source, old.sources)),
            constraints=tuple(map(self._constraint, old.constraints)),
            table=old.table
            and {self.name(n): tuple(self.level(n, v) for v in cells) for n, cells in old.table.items()},
            labels=tuple(map(self.name, old.labels)),
        )

    def _parameter(self, old: Parameter | Derived) -> Parameter | Derived:
        name = self.name(old.name)
        if isinstance(old, Derived):
            return replace(old, name=name, formula=self._calculation(old.formula))
        only_if = old.only_if and self.choices(old.only_if)
        if not isinstance(old, Categorical):
            return replace(old, name=name, only_if=only_if)
        return replace(
            old,
            name=name,
            only_if=only_if,
            levels=tuple(self._levels(old.name, old.levels)),
            descriptors=old.descriptors and self._by_level(old.name, old.descriptors),
            smiles=old.smiles and self._by_level(old.name, old.smiles),
        )

    def _objective(self, old: Response) -> Response:
        name = self.name(old.name)
        if isinstance(old, Measured):
            return replace(old, name=name)
        if isinstance(old, Grade):
            levels = tuple(self._levels(old.name, old.levels))
            return replace(old, name=name, levels=levels, at_least=self.level(old.name, old.at_least))
        known, formula = (each and self._calculation(each) for each in (old.known, old.formula))
        return replace(old, name=name, known=known, formula=formula)

    def _source(self, old: Source) -> Source:
        return replace(
            old,
            name=self.source(old.name),
            units=self.keys(old.units or {}),
            valid=self.keys(old.valid or {}),
            measures=old.measures and tuple(map(self.name, old.measures)),
        )

    def _constraint(self, old: Constraint) -> Constraint:
        if isinstance(old, Forbidden):
            return Forbidden(self.choices(old.conditions))
        if isinstance(old, Linear):
            return replace(old, weights=self.keys(old.weights))
        if isinstance(old, Mixture):
            return replace(old, names=tuple(map(self.name, old.names)))
        return self._stocks(old)

    def _stocks(self, old: Stocks) -> Stocks:
        """The wells follow their stocks. In a merge, the level that keeps its name keeps its well."""
        strengths = {n: self._calculation(c) if isinstance(c, dict) else c for n, c in old.concentrations.items()}
        new = replace(old, concentrations=self.keys(strengths), wells=None)
        called = {(each.parameter, each.level): each.name for each in solutions_of(new)}
        wells = dict(old.wells or {})
        placed = [(each, wells.pop(each.name)) for each in solutions_of(old) if each.name in wells]
        moved = {}
        for each, well in placed:
            level = self.level(each.choice or "", each.level)
            if (name := called[self.name(each.parameter), level]) not in moved or level == each.level:
                moved[name] = well
        return replace(new, wells=moved | wells)

    def _calculation(self, old: Calculation) -> Calculation:
        if isinstance(old, str):
            return with_names(old, self.names)
        return {self.name(name): self._by_level(name, values) for name, values in old.items()}

    def _levels(self, name: str, levels: Iterable[Level]) -> list[Level]:
        return list(dict.fromkeys(self.level(name, level) for level in levels))

    def _by_level(self, name: str, values: Mapping[Level, T]) -> dict[Level, T]:
        """In a merge, the level that keeps its name keeps its value."""
        kept = {level: value for level, value in values.items() if self.level(name, level) == level}
        return {self.level(name, level): value for level, value in values.items()} | kept
