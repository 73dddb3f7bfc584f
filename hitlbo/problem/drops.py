"""The concentrations that a stock can give: in whole drops, and with no volume under the least that can be pipetted."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from hitlbo.problem.declarations.parameters import Discrete, Integer, Numeric
from hitlbo.problem.declarations.stocks import Solution, Stocks, is_whole, refuse, solutions_of
from hitlbo.problem.values import within

# Shares of a value: a move to whole drops beyond the first is pointed out, and one beyond the second is refused.
QUIET_MOVE, MOST_MOVE = 0.02, 0.25
# Beyond this many drops or steps in a range, a selection serves: neighbours in it differ by under 0.1%.
_MOST_SETTINGS = 20_000


class Dosing:
    """One stock, and the parameter that it gives."""

    def __init__(self, stocks: Stocks, solution: Solution, parameter: Numeric) -> None:
        self.solution, self.parameter = solution, parameter
        per_volume = solution.concentration / stocks.volume
        self.per_drop = per_volume * stocks.drop if stocks.drop else None
        self.per_least_volume = per_volume * (stocks.smallest or 0)
        self._step = self.per_drop
        if isinstance(parameter, Integer):
            # Drops of 2.5 give a whole number at every 5.
            self._step = Fraction(self.per_drop or 1).limit_denominator(10**9).numerator
        least, step = self.per_least_volume, self._step
        self.least = _tidy(step * max(math.ceil(least / step * (1 - 1e-9)), 1) if step else least)
        """The lowest concentration above zero."""

    def nearest(self, value: float) -> float:
        """The concentration nearest to `value` that can be made, staying in the range if `value` is."""
        near, low, high = self.neighbours(value), self.parameter.low, self.parameter.high
        inside = [each for each in near if within(each, low, high)] if low <= value <= high else []
        nearest = min(inside or near, key=lambda each: abs(each - value))
        return round(nearest) if isinstance(self.parameter, Integer) and is_whole(nearest) else nearest

    def neighbours(self, value: float) -> list[float]:
        """The value itself if it can be made, and otherwise the nearest below and above it that can."""
        if value > 0 and not within(value, self.least, None):
            return [0.0, self.least]
        if not self._step or is_whole(value / self._step):
            return [value]
        return [_tidy(whole(value / self._step) * self._step) for whole in (math.floor, math.ceil)]

    def settings(self) -> list[float] | None:
        """Those in range, nearest to the parameter's own steps or values. None if it does not come in drops."""
        parameter, size = self.parameter, self.per_drop
        if size is None:
            return None
        least, most = math.ceil(parameter.low / size * (1 - 1e-12)), math.floor(parameter.high / size * (1 + 1e-12))
        if isinstance(parameter, Discrete):
            wanted = np.array(parameter.values) / size
        elif parameter.step:
            steps = _counts(0, math.floor((parameter.high - parameter.low) / parameter.step + 1e-9))
            wanted = (parameter.low + parameter.step * steps) / size
        else:
            wanted = _counts(least, most)
        if isinstance(parameter, Integer):
            wanted = wanted[is_whole(wanted)]
        counts = np.unique(np.rint(wanted).clip(least, most)).tolist() if least <= most else []
        return [_tidy(count * size) for count in counts if not count or count >= round(self.least / size)]

    def check(self, candidates: Mapping[str, Sequence[Any]] | None) -> None:
        """Refuse drops that are too coarse for the parameter."""
        parameter, choice = self.parameter, self.solution.choice
        if self.per_drop is None:
            return
        if candidates:
            values = candidates[parameter.name]
            if choice:
                values = [
                    v for v, level in zip(values, candidates[choice], strict=True) if level == self.solution.level
                ]
            if odd := [value for value in dict.fromkeys(values) if value and not is_whole(value / self.per_drop)]:
                self._refuse(f"give the {odd[0]:g} that the candidates have. Change the stock or those rows.")
        elif len(self.settings() or ()) < (1 if parameter.low == parameter.high else 2):
            whole = " in whole numbers" if isinstance(parameter, Integer) else ""
            self._refuse(f"vary it from {parameter.low:g} to {parameter.high:g}{whole}. Dilute the stock.")

    def _refuse(self, fault: str) -> NoReturn:
        least = f" and the least volume {self.per_least_volume:g}" if self.per_least_volume else ""
        statement = f"One drop of the stock of {self.solution.name!r} gives {self.per_drop:g}{least}"
        refuse(f"{statement}, so whole drops cannot {fault}", name=self.parameter.name)


def dosings_of(stocks: Stocks, parameters: Mapping[str, Any]) -> list[Dosing]:
    """One for each stock that a new run may take. That of a dropped level is left out."""
    return [
        Dosing(stocks, each, parameters[each.parameter])
        for each in solutions_of(stocks)
        if each.choice is None or each.level in parameters[each.choice].levels
    ]


def _tidy(concentration: float) -> float:
    return float(f"{concentration:.12g}")


def _counts(least: int, most: int) -> Any:
    if most - least <= _MOST_SETTINGS:
        return np.arange(least, most + 1.0)
    spread = np.concatenate([np.linspace(0, 1, _MOST_SETTINGS), np.geomspace(1 / (most - least), 1, _MOST_SETTINGS)])
    return least + np.rint(spread * (most - least))
