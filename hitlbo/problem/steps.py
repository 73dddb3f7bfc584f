"""The values that a range with a step offers."""

import math

from hitlbo.problem.declarations.parameters import Continuous, Integer
from hitlbo.problem.values import show

Stepped = Continuous | Integer
_ROUNDING = 1e-6


def is_on_step(parameter: Stepped, value: float) -> bool:
    steps = (value - parameter.low) / parameter.step if parameter.step else 0.0
    return abs(steps - round(steps)) < _ROUNDING


def steps_in_words(parameter: Stepped) -> str:
    """'25, 35 … 115, and never 120'."""
    assert parameter.step
    last = math.floor((parameter.high - parameter.low) / parameter.step + _ROUNDING)
    first, second, top = (show(parameter.low + count * parameter.step) for count in (0, 1, last))
    values = f"{first}, {second}" + ("" if last < 2 else f", {top}" if last == 2 else f" … {top}")
    return values if is_on_step(parameter, parameter.high) else f"{values}, and never {show(parameter.high)}"
