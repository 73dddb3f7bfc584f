"""Who plays the benchmarks. The peers are imported only when asked for."""

from importlib import import_module
from typing import Any, Protocol

import pandas as pd

from hitlbo.labs import Lab
from hitlbo.problem import CHOICES, Categorical, Method

PEERS = {
    "random": ("peer", "Peer"),
    "optuna": ("optuna_gp", "OptunaPlayer"),
    "botorch": ("botorch_ei", "BotorchPlayer"),
    "botorch_mixed": ("botorch_mixed", "MixedPlayer"),
    "thompson": ("botorch_thompson", "ThompsonPlayer"),
    "gibbon": ("botorch_gibbon", "GibbonPlayer"),
}


class Player(Protocol):
    """The part of `Optimizer` that a benchmark uses."""

    @property
    def remaining(self) -> float: ...

    def ask(self, n: int) -> pd.DataFrame: ...

    def tell(self, results: pd.DataFrame) -> object: ...


def make_player(name: str, lab: Lab, **overrides: Any) -> Player:
    """A player of that name, with the lab's seed and budget. Keywords replace arguments of hitlbo's `Optimizer`."""
    if name not in PEERS:
        return lab.optimizer(method=method_of(name), **overrides)
    module, player = PEERS[name]
    return getattr(import_module(f"{__name__}.{module}"), player)(lab)


def method_of(name: str) -> Method:
    """The `Method` that a name such as `hitlbo`, `hitlbo+miso+off` or `hitlbo+c1=0.2` stands for."""
    base, *variants = name.split("+")
    if base != "hitlbo":
        raise ValueError(f"unknown player {name!r}: choose from hitlbo, {', '.join(PEERS)}")
    field_of = {value: field for field, values in CHOICES.items() for value in values}
    fields: dict[str, Any] = {}
    for variant in variants:
        field, _, number = variant.partition("=")
        if variant in field_of:
            fields[field_of[variant]] = variant
        elif field in ("c1", "c2"):
            fields[field] = float(number)
        else:
            raise ValueError(f"unknown variant {variant!r}: choose from {', '.join(field_of)}, c1=X, c2=X")
    return Method(**fields)


def can_play(name: str, lab: Lab) -> bool:
    """Single-source peers sit out problems with cheap sources, and max-value entropy needs one objective."""
    has_cheap, one_objective = len(lab.sources) > 1, len(lab.objectives) == 1
    if name == "gibbon":
        return has_cheap and one_objective
    if name == "botorch_mixed":
        has_levels = any(isinstance(item, Categorical) for item in lab.parameters)
        return one_objective and not has_cheap and (lab.candidates is not None or not has_levels)
    if name == "thompson":
        return one_objective and not has_cheap
    if name in PEERS:
        return not has_cheap
    return one_objective or method_of(name).source_value != "entropy"
