"""How each run came to be. The record keeps that in its plan and its `why`."""

from __future__ import annotations

from enum import Enum

from hitlbo.policy import reasons
from hitlbo.problem.runs import Run


class Origin(Enum):
    """Each value follows a number of runs in a sentence."""

    OUTSIDE = "were chosen by other means"
    OFF_PLAN = "were suggested, but run at other conditions"
    SPREAD = "came from a space-filling design"
    SCREEN = "came from a D-optimal screening design (Meyer and Nachtsheim, 1995)"
    MAP = "were chosen to reduce the model's uncertainty over the whole space"
    WINDOW = "were chosen to test the edge of the operating window"
    REPEAT = "were repeats, controls or blanks"
    CHEAP = "were chosen for what a cheap source could tell"
    SOUGHT = "were chosen in search of the best recipe"


_BY_REASON = {
    reasons.FIXED: Origin.OUTSIDE,
    reasons.OPENING: Origin.SPREAD,
    reasons.FALLBACK: Origin.SPREAD,
    reasons.SCREEN: Origin.SCREEN,
    reasons.MAP: Origin.MAP,
    reasons.WINDOW: Origin.WINDOW,
    reasons.COMPARISON: Origin.REPEAT,
    "A replicate: ": Origin.REPEAT,
    reasons.PROBE: Origin.CHEAP,
    reasons.CHEAP: Origin.CHEAP,
}


def purpose_of(run: Run) -> Origin:
    """Why it was planned, however it was then run."""
    if run.planned is None or not run.why:
        return Origin.OUTSIDE
    if run.blank or run.control:
        return Origin.REPEAT
    return next((origin for reason, origin in _BY_REASON.items() if reason in run.why), Origin.SOUGHT)


def origin_of(run: Run, settings: tuple[str, ...]) -> Origin:
    planned = run.planned or {}
    is_moved = any(run.conditions.get(name) != planned[name] for name in settings if name in planned)
    return Origin.OFF_PLAN if is_moved and purpose_of(run) is not Origin.OUTSIDE else purpose_of(run)
