"""Raising a warning that points at the person's own line."""

import inspect
import warnings

from hitlbo.errors import HitlboWarning


def warn(message: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("hitlbo", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, HitlboWarning, stacklevel=level)
