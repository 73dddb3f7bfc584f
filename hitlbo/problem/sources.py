"""The ways of measuring a run."""

from dataclasses import KW_ONLY, dataclass, replace

from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.declaration import Declaration
from hitlbo.problem.names import resolve
from hitlbo.problem.objectives import Interval


@dataclass(frozen=True, repr=False)
class Source(Declaration):
    """A way of measuring: the primary one, whose results count, or a cheap stand-in such as a plate screen.

    A cheap source may read in any unit, with any bias. `units` and `valid` map objectives to its own units and valid
    ranges, and `measures` lists the objectives that it reports, if not all. `fidelity`, from 0 to 1, is needed only by
    the "linear-truncated" and "downsampling" kernels of `Method`.
    """

    name: str
    _: KW_ONLY
    cost: float = 1
    primary: bool = False
    fidelity: float | None = None
    units: dict[str, str] | None = None
    valid: dict[str, Interval] | None = None
    measures: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        name = check.text(self.name, "A source's name")
        if name.casefold() == "any":
            raise HitlboError(f'A source cannot be called {name!r}: ask(source="any") uses that word. Rename it.')
        units = check.mapping({} if self.units is None else self.units, f"units= of {name!r}")
        valid = check.mapping({} if self.valid is None else self.valid, f"valid= of {name!r}")
        self._set(
            name=name,
            cost=check.positive(self.cost, f"The cost of {name!r}"),
            primary=check.flag(self.primary, f"primary= of {name!r}"),
            fidelity=check.optional_number(self.fidelity, f"The fidelity of {name!r}"),
            units={key: check.text(unit, f"The unit of {key!r} on {name!r}") for key, unit in units.items()} or None,
            valid={key: check.interval(ends, f"valid= of {key!r} on {name!r}") for key, ends in valid.items()} or None,
        )
        if self.fidelity is not None and not (self.fidelity == 1 if self.primary else 0 <= self.fidelity <= 1):
            raise HitlboError(f"The fidelity of {name!r} is {self.fidelity:g}. Use 0 to 1; the primary source's is 1.")
        if self.measures is not None:
            what = f"measures= of {name!r}"
            self._set(measures=tuple(check.text(item, what) for item in check.items(self.measures, what)))
            check.distinct(self.measures, what)


def bind_sources(sources: tuple[Source, ...], objectives: list[str]) -> tuple[Source, ...]:
    """The sources with exactly one primary, and the objectives that they mention spelt as declared."""
    if not sources:
        return (Source("primary", primary=True),)
    if len(sources) == 1:
        sources = (replace(sources[0], primary=True),)
    check.distinct([source.name for source in sources], "The sources")
    primaries = [source.name for source in sources if source.primary]
    if len(primaries) != 1:
        raise HitlboError(
            f"Exactly one source needs primary=True: the one whose results count. Now {len(primaries)} have it."
        )
    return tuple(_bind(source, objectives) for source in sources)


def _bind(source: Source, objectives: list[str]) -> Source:
    def declared(name: str) -> str:
        return resolve(name, objectives, f"an objective, but source {source.name!r} names it")

    bound = replace(
        source,
        units={declared(name): unit for name, unit in (source.units or {}).items()},
        valid={declared(name): ends for name, ends in (source.valid or {}).items()},
        measures=None if source.measures is None else tuple(map(declared, source.measures)),
    )
    if bound.primary and (bound.units or bound.valid):
        raise HitlboError(
            f"{source.name!r} is the primary source: give its unit= and valid= on each Objective instead."
        )
    if bound.primary and bound.measures and len(bound.measures) < len(objectives):
        raise HitlboError(
            f"{source.name!r} is the primary source, so it reports every objective. Remove its measures=."
        )
    return bound
