"""A campaign's runs as a fitted model. The policy decides with it, and the insights report from it."""

import numpy as np

from hitlbo.gp import one_thread
from hitlbo.model.evidence import Evidence
from hitlbo.model.goals import Goals
from hitlbo.model.model import Model
from hitlbo.model.surrogate import Estimate, Forecast, Surrogate

FIT_FAILURES = (np.linalg.LinAlgError, ArithmeticError)

__all__ = ["FIT_FAILURES", "Estimate", "Evidence", "Forecast", "Goals", "Model", "Surrogate", "one_thread"]
