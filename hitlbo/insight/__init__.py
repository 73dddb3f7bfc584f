"""What the results say, as tables in lab units: regret, trust, effects and cross-validation."""

from hitlbo.insight.questions import (
    best,
    compare_sources,
    cross_validate,
    effects,
    importance,
    outlook,
    predict,
    predicted_best,
    progress,
    reliability,
    trust,
)

__all__ = [
    "best",
    "compare_sources",
    "cross_validate",
    "effects",
    "importance",
    "outlook",
    "predict",
    "predicted_best",
    "progress",
    "reliability",
    "trust",
]
