"""The live charts: what has been achieved, and how much is left to gain."""

from importlib.resources import files

from hitlbo.panels.charts.parts import pareto_part, regret_part
from hitlbo.report.page import SHARED_STYLE

STYLE = SHARED_STYLE + (files(__name__) / "charts.css").read_text(encoding="utf-8")

__all__ = ["STYLE", "pareto_part", "regret_part"]
