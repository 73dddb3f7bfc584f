"""The published variants of the method."""

import math
from dataclasses import dataclass

from hitlbo.errors import HitlboError
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.names import resolve

CHOICES = {
    "objective_model": ("latent-factor", "multitask", "independent"),
    "eipv": ("exact", "gaussian"),
    "source_kernel": ("scaled", "miso", "linear-truncated", "downsampling"),
    "source_value": ("improvement", "entropy"),
    "gate": ("probing", "published", "off"),
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Method(Declaration):
    """Selects among the published variants. Nobody needs it to get good results.

    `objective_model`: "latent-factor", "multitask" or "independent". `eipv`: "exact" or "gaussian". `source_kernel`:
    "scaled", "miso", "linear-truncated" or "downsampling". `source_value`: "improvement" or "entropy". `gate`:
    "probing", "published" or "off". `c1` is how sure the model must be before a cheap source stands in, as a share of
    the observed range; `epsilon` and `q` together set it instead. `c2` is the least information per cost worth buying.
    """

    objective_model: str = "latent-factor"
    eipv: str = "exact"
    source_kernel: str = "scaled"
    source_value: str = "improvement"
    gate: str = "probing"
    c1: float = 0.1
    c2: float = 0.1
    epsilon: float | None = None
    q: float | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            self._set(**{name: resolve(getattr(self, name), choices, f"a choice for the method's {name}")})
        for name in ("c1", "c2"):
            value = check.number(getattr(self, name), name)
            if value < 0:
                raise HitlboError(f"{name} must be zero or more, not {value:g}.")
            self._set(**{name: value})
        if self.epsilon is None and self.q is None:
            return
        if self.epsilon is None or self.q is None or self.c1 != Method.c1:
            raise HitlboError("epsilon and q together set c1. Give both of them, or c1 alone.")
        self._set(epsilon=check.positive(self.epsilon, "epsilon"), q=check.number(self.q, "q"))
        if not 0 < self.q < 1:
            raise HitlboError(f"q is a probability, so it must be above 0 and below 1, not {self.q:g}.")

    @property
    def gate_threshold(self) -> float:
        """c1, or ε / √(−2 log(1 − q)) when those are given."""
        if self.epsilon is None or self.q is None:
            return self.c1
        return self.epsilon / math.sqrt(-2 * math.log1p(-self.q))
