"""Decisions: which runs to do next, and on which source."""

from hitlbo.policy.batch import next_points, suggest
from hitlbo.policy.plan import Plan, Request, Suggestion

__all__ = ["Plan", "Request", "Suggestion", "next_points", "suggest"]
