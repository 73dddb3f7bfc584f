"""A campaign's runs as a fitted model. The policy decides with it, and the insights report from it."""

from hitlbo.model.evidence import Evidence
from hitlbo.model.goals import Goals
from hitlbo.model.model import Model
from hitlbo.model.outcomes import Estimate

__all__ = ["Estimate", "Evidence", "Goals", "Model"]
