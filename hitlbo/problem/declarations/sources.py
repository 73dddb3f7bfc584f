"""The ways of measuring a run."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.objectives import Interval, Response
from hitlbo.problem.names import resolve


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
            raise HitlboError(f"A source cannot be called {name!r}: that word stands for all of them. Rename it.")
        units = check.mapping({} if self.units is None else self.units, f"units= of {name!r}")
        valid = check.mapping({} if self.valid is None else self.valid, f"valid= of {name!r}")
        self._set(
            name=name,
            cost=check.positive(self.cost, f"The cost of {name!r}"),
            primary=check.flag(self.primary, f"primary= of {name!r}"),
            fidelity=check.optional_number(self.fidelity, f"The fidelity of {name!r}"),
            units={key: check.text(unit, f"The unit of {key!r} on {name!r}") for key, unit in units.items()} or None,
            valid={key: check.interval(ends, f"The range of {key!r} on {name!r}") for key, ends in valid.items()}
            or None,
        )
        if self.fidelity is not None and not (self.fidelity == 1 if self.primary else 0 <= self.fidelity <= 1):
            raise HitlboError(f"The fidelity of {name!r} is {self.fidelity:g}. Use 0 to 1; the primary source's is 1.")
        if self.measures is not None:
            what = f"The objectives that {name!r} reports"
            self._set(measures=tuple(check.text(item, what) for item in check.items(self.measures, what)))
            check.distinct(self.measures, what)


def bind_sources(sources: tuple[Source, ...], objectives: Sequence[Response]) -> tuple[Source, ...]:
    """The sources with exactly one primary, and the objectives that they mention spelt as declared."""
    if not sources:
        return (Source("primary", primary=True),)
    if len(sources) == 1:
        sources = (replace(sources[0], primary=True),)
    check.distinct([source.name for source in sources], "The sources")
    primaries = [source.name for source in sources if source.primary]
    if len(primaries) != 1:
        statement = f"Exactly one source must be the one whose results count, and {len(primaries)} are."
        raise HitlboError(Message(statement, "one-primary", "Give it primary=True."))
    measured = {item.name: item for item in objectives if not (item.known or item.formula)}
    return tuple(_bind(source, measured) for source in sources)


def _bind(source: Source, measured: dict[str, Response]) -> Source:
    def declared(name: str) -> str:
        return resolve(name, measured, f"an objective that is measured, but source {source.name!r} names it")

    bound = replace(
        source,
        units={declared(name): unit for name, unit in (source.units or {}).items()},
        valid={declared(name): ends for name, ends in (source.valid or {}).items()},
        measures=None if source.measures is None else tuple(map(declared, source.measures)),
    )
    if graded := [name for name in (*(bound.units or ()), *(bound.valid or ())) if measured[name].levels]:
        raise HitlboError(
            f"{graded[0]!r} is a grade, which {source.name!r} gives by the same levels, with no unit or range. "
            "Record a number beside it as a measurement of its own."
        )
    counts = f"{source.name!r} is the source whose results count, so it"
    if bound.primary and (bound.units or bound.valid):
        statement = f"{counts} has the units and possible values of the objectives themselves."
        advice = "Give unit= and valid= on each Objective instead."
        raise HitlboError(Message(statement, "primary-has-own-units", advice, name=source.name))
    if bound.primary and bound.measures and len(bound.measures) < len(measured):
        statement = f"{counts} reports every objective."
        raise HitlboError(Message(statement, "primary-measures-all", "Remove its measures=.", name=source.name))
    return bound
