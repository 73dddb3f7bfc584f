"""An ensemble of Gaussian processes over every source and output.

Glossary, for the whole package:
    site         a row of features: the conditions of a run, scaled to about [0, 1]
    output       an objective or a limit
    task         one output as read by one source: source * outputs + output. Source 0 is the primary
    reading      what was recorded for one task at one site, in lab units
    member       one draw of all that is not a function's value: hyperparameters, scales, and which readings to believe
    measurement  the normal value, in a member's model units, that stands in for a reading
    latent       one of the independent functions g_q that the tasks mix: f_t = mean_t + sum_q W[t, q] g_q
    loadings     the matrix W
"""

from hitlbo.gp.basis import Basis
from hitlbo.gp.coupling import joined
from hitlbo.gp.features import ContextKind, Features
from hitlbo.gp.measurements import NOISE_FLOOR, Measurements
from hitlbo.gp.posterior import Posterior
from hitlbo.gp.readings import Assay, Readings
from hitlbo.gp.sampling import Members, Tick, resampled, sample_members
from hitlbo.gp.scales import Scale
from hitlbo.gp.structure import Structure
from hitlbo.gp.threads import one_thread

__all__ = [
    "NOISE_FLOOR",
    "Assay",
    "Basis",
    "ContextKind",
    "Features",
    "Measurements",
    "Members",
    "Posterior",
    "Readings",
    "Scale",
    "Structure",
    "Tick",
    "joined",
    "one_thread",
    "resampled",
    "sample_members",
]
