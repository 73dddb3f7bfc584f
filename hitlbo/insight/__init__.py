"""What the results say, as tables in lab units: regret, trust, effects and cross-validation."""

from hitlbo.insight.analysis import Analysis

__all__ = ["Analysis"]
