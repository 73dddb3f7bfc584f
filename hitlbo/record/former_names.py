"""The names and levels that revisions have changed or dropped. Old sheets still use them."""

from dataclasses import dataclass, field
from typing import Any

from hitlbo.problem import Categorical, Definition
from hitlbo.problem.renaming import Renaming


@dataclass(frozen=True)
class FormerNames:
    aliases: dict[str, str | None] = field(default_factory=dict)
    """Former names that are not in use, and what each is now. None means dropped."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Every name that was ever changed, and what it is now, even if the old name has been given to something else."""
    retired: dict[str, list[Any]] = field(default_factory=dict)
    """Dropped levels by parameter, and dropped sources under "source"."""
    levels: dict[str, dict[Any, Any]] = field(default_factory=dict)
    """By parameter or grade, the former spellings of its levels, and what each is now."""

    def after(self, old: Definition, renaming: Renaming, new: Definition) -> "FormerNames":
        renamed = {former: renaming.name(name) for former, name in self.renamed.items()} | renaming.names
        return FormerNames(
            self._aliases(old, renaming, new),
            {former: name for former, name in renamed.items() if former != name},
            self._retired(old, renaming, new),
            self._levels(renaming, new),
        )

    def _aliases(self, old: Definition, renaming: Renaming, new: Definition) -> dict[str, str | None]:
        moved, current = renaming.sources | renaming.names, {*_columns(new), *new.source}
        former = self.aliases | {name: name for name in (*_columns(old), *renaming.sources)}
        now = {name: target and moved.get(target, target) for name, target in former.items()}
        return {name: target if target in current else None for name, target in now.items() if name not in current}

    def _retired(self, old: Definition, renaming: Renaming, new: Definition) -> dict[str, list[Any]]:
        before = _choices(old)
        held = {
            renaming.name(name): [
                renaming.source(level) if name == "source" else renaming.level(name, level)
                for level in (*self.retired.get(name, ()), *before.get(name, ()))
            ]
            for name in self.retired.keys() | before.keys()
        }
        return {
            name: [level for level in dict.fromkeys(held.get(name, ())) if level not in kept]
            for name, kept in _choices(new).items()
        }

    def _levels(self, renaming: Renaming, new: Definition) -> dict[str, dict[Any, Any]]:
        carried = {
            renaming.name(name): {former: renaming.level(name, level) for former, level in spellings.items()}
            for name, spellings in self.levels.items()
        }
        return {
            name: {former: level for former, level in spellings.items() if former not in kept}
            for name, kept in _choices(new).items()
            if (spellings := carried.get(name, {}) | renaming.levels.get(name, {}))
        }


def _columns(definition: Definition) -> list[str]:
    return [*definition.parameter, *definition.objective, *definition.calculated_units, *definition.labels]


def _choices(definition: Definition) -> dict[str, dict[Any, None]]:
    levels = {p.name: dict.fromkeys(p.levels) for p in definition.parameters if isinstance(p, Categorical)}
    levels |= {name: dict.fromkeys(grade.levels) for name, grade in definition.grades.items()}
    return levels | {"source": dict.fromkeys(definition.source)}
