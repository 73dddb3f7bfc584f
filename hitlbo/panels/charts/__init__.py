"""The live charts: what has been achieved, and how much is left to gain."""

from hitlbo.panels.charts.parts import pareto_part, regret_part, window_part

__all__ = ["pareto_part", "regret_part", "window_part"]
