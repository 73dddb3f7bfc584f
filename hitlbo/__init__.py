"""hitlbo: the optimiser a wet-lab scientist keeps open beside the bench."""

import importlib
import os
from typing import Any

from hitlbo.errors import HitlboError, HitlboWarning
from hitlbo.optimizer import Optimizer
from hitlbo.plates import read_plate
from hitlbo.problem import (
    Across,
    Categorical,
    Context,
    Continuous,
    Derived,
    Discrete,
    Forbidden,
    Grade,
    Integer,
    Limit,
    Linear,
    Measured,
    Method,
    Mixture,
    Objective,
    Source,
    Stocks,
)
from hitlbo.sheets import propose
from hitlbo.telling.receipt import Receipt

__version__ = "0.1.0"

__all__ = [
    "Across",
    "Categorical",
    "Context",
    "Continuous",
    "Derived",
    "Discrete",
    "Forbidden",
    "Grade",
    "HitlboError",
    "HitlboWarning",
    "Integer",
    "Limit",
    "Linear",
    "Measured",
    "Method",
    "Mixture",
    "Objective",
    "Optimizer",
    "Receipt",
    "Source",
    "Stocks",
    "labs",
    "propose",
    "read_plate",
    "setup",
]


def setup(path: str | os.PathLike[str] | None = None) -> Any:
    """A form that sets up a campaign without code, and saves it at `path`."""
    from hitlbo.panels import setup_form

    return setup_form(path)


def __getattr__(name: str) -> Any:
    """`hitlbo.labs` is loaded on first use."""
    if name == "labs":
        return importlib.import_module("hitlbo.labs")
    raise AttributeError(f"module 'hitlbo' has no attribute {name!r}")
