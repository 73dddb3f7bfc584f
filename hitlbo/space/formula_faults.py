"""Searches a region for a run at which a formula cannot be worked out, and refuses with that run."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import Definition, Rule
from hitlbo.problem.declarations.constraints import named_by
from hitlbo.problem.formulas.calculator import reached_from
from hitlbo.problem.formulas.syntax import Operation, parse
from hitlbo.problem.values import show
from hitlbo.space.axes import NumberAxis
from hitlbo.space.region import Region
from hitlbo.space.space import Space

_FAULTS = {
    "/": "it divides by zero",
    "log": "it takes the logarithm of a number that is not above zero",
    "log10": "it takes the logarithm of a number that is not above zero",
    "sqrt": "it takes the square root of a negative number",
    "**": "a power in it is too large, or has no value",
    "exp": "a number in it is too large",
}
_SAMPLE = 256
_RADII = (1.0, 1.0, 1.0, 0.5, 0.3, 0.1, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)
# A divisor that changes its sign within this share of a range passes through zero, though on no round number.
_BESIDE = 0.004


def is_safe(rule: Rule, definition: Definition) -> bool:
    """Whether a rule can be worked out everywhere. Such a rule may keep a formula from its faults."""
    return not any(_can_fail(name, definition) for name in named_by(rule))


def check_formulas(region: Region) -> None:
    space, definition, rng = region.space, region.space.definition, np.random.default_rng(0)
    names = [name for name in definition.formulas if space.is_setting[space.columns_behind([name])].all()]
    if not names or not len(points := region.sample(_SAMPLE, rng) if region.listing is None else region.listing):
        return
    leaders = _nearest_to_faults(space, names, points)
    if region.listing is not None or not len(leaders):
        return
    for radius in _RADII:
        centres = np.resize(leaders, (max(_SAMPLE, 4 * len(leaders)), leaders.shape[1]))
        nearby = region.around(centres, np.full(len(centres), radius), rng)
        leaders = _nearest_to_faults(space, names, np.vstack([leaders, nearby]))
    for name in names:
        _check_divisors(region, name, leaders)


def _can_fail(name: str, definition: Definition) -> bool:
    formulas = [definition.formulas.get(other) for other in reached_from(name, definition.formulas)]
    steps = [step for formula in formulas if isinstance(formula, str) for step in parse(formula).steps]
    return any(isinstance(step, Operation) and step.symbol in _FAULTS for step in steps)


def _nearest_to_faults(space: Space, names: list[str], points: Floats) -> Floats:
    """Refuses a fault among the points. Otherwise, those where a delicate operand is least, most or nearest 0."""
    leaders = set()
    for name in names:
        matters = _must_have_value(space, name, points)
        fails = matters & ~np.isfinite(space.calculator(points).value(name))
        for symbol, operands, result in _delicate_steps(space, name, points):
            if (faulty := matters & ~np.isfinite(result) & np.isfinite(operands).all(axis=0)).any():
                _refuse(space, name, points[faulty.argmax()], _FAULTS[symbol])
            for operand in operands[-1:] if symbol == "/" else operands:
                leaders |= {np.where(matters, size, np.inf).argmin() for size in (operand, -operand, np.abs(operand))}
        if fails.any():
            _refuse(space, name, points[fails.argmax()], "a number in it is missing or too large")
    return points[sorted(leaders)]


def _check_divisors(region: Region, name: str, points: Floats) -> None:
    space = region.space
    for column in space.columns_behind([name]):
        axis = space.axes[column]
        if isinstance(axis, NumberAxis) and axis.size == np.inf:
            below, above = points.copy(), points.copy()
            for side, shift in ((below, -_BESIDE), (above, _BESIDE)):
                side[:, column] = axis.from_unit((axis.to_unit(points[:, column]) + shift).clip(0, 1))
            sides = zip(_delicate_steps(space, name, below), _delicate_steps(space, name, above), strict=True)
            for (symbol, before, _), (_, after, _) in sides:
                crosses = (before[-1] * after[-1] < 0) & region.allows(below) & region.allows(above)
                if symbol == "/" and crosses.any():
                    _refuse(space, name, points[crosses.argmax()], _FAULTS[symbol], "near")


def _delicate_steps(space: Space, name: str, points: Floats) -> Iterator[tuple[str, Floats, Floats]]:
    """The symbol, operands and result of each operation of the formula that can fail."""
    steps: list[tuple[str, list[Any], Any]] = []
    space.calculator(points).value(name, lambda *step: steps.append(step))
    for symbol, operands, result in steps:
        if symbol in _FAULTS:
            yield symbol, np.array(np.broadcast_arrays(result, *operands)[1:]), result


def _must_have_value(space: Space, name: str, points: Floats) -> Mask:
    """A value that is only shown may be blank where a parameter in it is."""
    if name in space.definition.searched:
        return np.ones(len(points), dtype=bool)
    return space.inactive(points)[:, space.columns_behind([name])].sum(axis=1) == 0


def _refuse(space: Space, name: str, point: Floats, fault: str, place: str = "at") -> NoReturn:
    conditions = space.conditions(point)
    behind = [space.axes[column].name for column in space.columns_behind([name])] or space.definition.settings
    run = ", ".join(f"{key} {'blank' if conditions[key] is None else show(conditions[key])}" for key in behind)
    statement = f"The formula of {name!r} cannot be worked out {place} {run}: {fault}. Change it, or the ranges."
    raise HitlboError(Message(statement, "bad-formula", name=name))
