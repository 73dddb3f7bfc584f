"""One Gaussian process over every source and output.

Glossary, for the whole package:
    site         a row of features: the conditions of a run, scaled to about [0, 1]
    output       an objective or a limit
    task         one output as read by one source: source * outputs + output. Source 0 is the primary
    measurement  a standardised value of one task at one site
    latent       one of the independent functions g_q that the tasks mix: f_t = mean_t + sum_q W[t, q] g_q
    loadings     the matrix W
"""

from hitlbo.gp.basis import Basis
from hitlbo.gp.features import ContextKind, Features
from hitlbo.gp.fitting import FIT_FAILURES, Tick, classify, fit, fit_alone, fitted_rows
from hitlbo.gp.likelihood import Loss
from hitlbo.gp.measurements import IGNORED_VARIANCE, NOISE_FLOOR, Measurements
from hitlbo.gp.posterior import Posterior
from hitlbo.gp.sampling import plausible_vectors
from hitlbo.gp.structure import Structure
from hitlbo.gp.threads import one_thread

__all__ = [
    "FIT_FAILURES",
    "IGNORED_VARIANCE",
    "NOISE_FLOOR",
    "Basis",
    "ContextKind",
    "Features",
    "Loss",
    "Measurements",
    "Posterior",
    "Structure",
    "Tick",
    "classify",
    "fit",
    "fit_alone",
    "fitted_rows",
    "one_thread",
    "plausible_vectors",
]
