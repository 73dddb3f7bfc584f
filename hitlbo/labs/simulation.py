"""A whole campaign against a simulated lab."""

import math
import warnings
from typing import Any

import pandas as pd

from hitlbo.errors import HitlboError, HitlboWarning
from hitlbo.labs.lab import Lab
from hitlbo.optimizer import Optimizer
from hitlbo.problem.values import whole


def simulate(lab: Lab, *, batch: int = 1, progress: bool = True, **overrides: Any) -> Optimizer:
    """Ask, measure and tell, `batch` runs at a time, until the budget cannot pay for another primary run.

    Other keywords replace arguments of the `Optimizer`, which is returned. With a `path`, an interrupted simulation
    goes on where it stopped.
    """
    from tqdm.auto import tqdm

    batch = whole(batch, "batch", least=1)
    optimizer = lab.optimizer(**overrides)
    if optimizer.budget is None:
        raise HitlboError("A simulation without a budget would never end. Give one, such as budget=30.")
    if len(optimizer.pending):
        _answer(optimizer, lab, optimizer.pending)
    price = next(source.cost for source in optimizer.sources if source.primary)
    layout = "{l_bar}{bar}| {n:.1f} of {total:g} spent [{elapsed}<{remaining}]"
    with tqdm(
        desc=lab.name, total=optimizer.budget, initial=optimizer.spent, bar_format=layout, disable=not progress
    ) as bar:
        while affordable := runs_affordable(optimizer.remaining, price):
            # The silent callback keeps a slow ask from drawing a second bar.
            _answer(optimizer, lab, optimizer.ask(min(batch, affordable), progress=lambda _: None))
            bar.update(min(optimizer.spent, optimizer.budget) - bar.n)
    return optimizer


def runs_affordable(remaining: float, price: float) -> int:
    """How many runs are left, allowing for the rounding in a sum of costs such as 0.1."""
    return max(math.floor(remaining / price + 1e-9), 0)


def _answer(optimizer: Optimizer, lab: Lab, runs: pd.DataFrame) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", HitlboWarning)  # a simulated result may surprise, but it is never a typo
        optimizer.tell(lab.measure(runs))
