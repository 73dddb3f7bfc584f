"""Simulated labs, for practice and for benchmarks: they answer runs at once and know the true optimum."""

from hitlbo.labs.coupling import reaction
from hitlbo.labs.functions import branin_currin, dtlz1a, oka2, vlmop3
from hitlbo.labs.hartmann6 import hartmann
from hitlbo.labs.lab import Lab
from hitlbo.labs.simulation import simulate
from hitlbo.labs.tables import replay

__all__ = ["Lab", "branin_currin", "dtlz1a", "hartmann", "oka2", "reaction", "replay", "simulate", "vlmop3"]
