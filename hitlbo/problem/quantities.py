"""A quantity in another unit. Only this file uses pint, and it imports it when two units first differ.

pint never sees what a person typed: it would take C for coulomb, and turn mmol into mol% and 1/min into rpm.
"""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.units import canonical, same_unit
from hitlbo.problem.values import show

_MASSES = "kg g mg μg ng pg"
_VOLUMES = "L dL mL μL nL m3 dm3 cm3 mm3"
_AMOUNTS = "mol mmol μmol nmol pmol"


def _per_volume(units: str) -> str:
    return " ".join(f"{unit}/{volume}" for unit in units.split() for volume in _VOLUMES.split())


_KINDS = {
    "time": "ns μs ms s min h d wk",
    "temperature": "°C °F K",
    "volume": _VOLUMES,
    "mass": _MASSES,
    "length": "m dm cm mm μm nm pm Å",
    "pressure": "mPa Pa hPa kPa MPa GPa mbar bar atm psi Torr mmHg",
    "molar concentration": f"M mM μM nM pM {_per_volume(_AMOUNTS)}",
    "mass concentration": _per_volume(_MASSES),
}
_KIND_OF = {unit: kind for kind, units in _KINDS.items() for unit in units.split()}
_IN_PINT = {"°C": "degC", "°F": "degF", "wk": "week", "Torr": "torr"}


def is_convertible(unit: str | None, to: str | None) -> bool:
    """Whether these are two different units of one kind of quantity."""
    if not unit or not to or same_unit(unit, to):
        return False
    kind = _KIND_OF.get(canonical(unit))
    return kind is not None and kind == _KIND_OF.get(canonical(to))


def convert(value: float, unit: str, to: str, *, is_difference: bool = False) -> float:
    """The value in the unit `to`, to 12 digits. A step or an error bar `is_difference`: 5 K of it are 5 °C."""
    if same_unit(unit, to):
        return value
    if not is_convertible(unit, to):
        statement = f"{show(value)} {unit} cannot be converted to {to}. Give the value in {to}."
        raise HitlboError(Message(statement, "other-unit"))
    factor, offset = _line(canonical(unit), canonical(to))
    # In fractions, so that 273.15 K is exactly 0 °C.
    exact = Fraction(str(value)) * factor + (0 if is_difference else offset)
    return float(f"{float(exact):.12g}")


@lru_cache(maxsize=256)
def _line(unit: str, to: str) -> tuple[Fraction, Fraction]:
    """The factor and the offset that take one unit to the other."""
    source, target = (_IN_PINT.get(name, name.replace("3", "**3")) for name in (unit, to))
    zero, one = (Fraction(_registry().Quantity(Fraction(value), source).to(target).magnitude) for value in (0, 1))
    return one - zero, zero


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
