"""The concentrations that whole drops of a stock give."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.declarations.parameters import Discrete, Integer, Numeric
from hitlbo.problem.declarations.stocks import Stocks, is_whole

# Beyond this many drops or steps in a range, a selection serves: neighbours in it differ by under 0.1%.
_MOST_SETTINGS = 20_000


def dispensed(stocks: Stocks, parameter: Numeric, value: float) -> float:
    """The concentration nearest to `value` that whole drops give, staying in the range if `value` is."""
    size = _per_drop(stocks, parameter)
    if size is None or is_whole(value / size):
        return value
    drops = round(value / size)
    if parameter.low <= value <= parameter.high:
        drops = int(np.clip(drops, *_drops_in_range(parameter, size)))
    return float(f"{drops * size:.12g}")


def settings_in_drops(stocks: Stocks, parameter: Numeric) -> list[float] | None:
    """Those in range, nearest to the parameter's own steps or values. None if it does not come in drops."""
    size = _per_drop(stocks, parameter)
    if size is None:
        return None
    least, most = _drops_in_range(parameter, size)
    if isinstance(parameter, Discrete):
        wanted = np.array(parameter.values) / size
    elif parameter.step:
        steps = _counts(0, math.floor((parameter.high - parameter.low) / parameter.step + 1e-9))
        wanted = (parameter.low + parameter.step * steps) / size
    else:
        wanted = _counts(least, most)
    if isinstance(parameter, Integer):
        wanted = wanted[is_whole(wanted)]
    return [float(f"{count * size:.12g}") for count in np.unique(np.rint(wanted).clip(least, most)) if least <= most]


def check_drops(stocks: Stocks, parameter: Numeric, candidates: Mapping[str, Sequence[Any]] | None) -> None:
    name, size = parameter.name, _per_drop(stocks, parameter)
    if size is None:
        return
    if candidates:
        if odd := [value for value in dict.fromkeys(candidates[name]) if value and not is_whole(value / size)]:
            _refuse(name, size, f"give the {odd[0]:g} that the candidates have. Change the stock or those rows.")
    elif len(settings_in_drops(stocks, parameter) or ()) < (1 if parameter.low == parameter.high else 2):
        whole = " in whole numbers" if isinstance(parameter, Integer) else ""
        _refuse(name, size, f"vary it from {parameter.low:g} to {parameter.high:g}{whole}. Dilute the stock.")


def _refuse(name: str, size: float, fault: str) -> NoReturn:
    statement = f"One drop of the stock of {name!r} gives {size:g}, so whole drops cannot {fault}"
    raise HitlboError(Message(statement, "bad-stocks", name=name))


def _per_drop(stocks: Stocks, parameter: Numeric) -> float | None:
    strength = stocks.concentrations.get(parameter.name)
    return strength * stocks.drop / stocks.volume if strength and stocks.drop else None


def _drops_in_range(parameter: Numeric, size: float) -> tuple[int, int]:
    return math.ceil(parameter.low / size * (1 - 1e-12)), math.floor(parameter.high / size * (1 + 1e-12))


def _counts(least: int, most: int) -> Any:
    if most - least <= _MOST_SETTINGS:
        return np.arange(least, most + 1.0)
    spread = np.concatenate([np.linspace(0, 1, _MOST_SETTINGS), np.geomspace(1 / (most - least), 1, _MOST_SETTINGS)])
    return least + np.rint(spread * (most - least))
