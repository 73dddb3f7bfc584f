"""The marks as tables. Errors are over labs, since the marks of one lab hang together."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.markdown import table


class Target(NamedTuple):
    """`figure` is "made" or "true". Those on how often a statement is made keep silence from passing."""

    statement: str
    figure: str
    least: float = 0
    most: float = 1


TARGETS = (
    Target("The best recipe's range", "true", 0.85, 0.96),
    Target("The regret's band", "true", 0.85),
    Target("The band is narrower than the spread", "made", 0.9),
    Target("Matters", "true", 0.95),
    Target("Matters little", "true", 0.95),
    Target("You could stop", "true", 0.95),
    Target("A parameter has a verdict", "made", 2 / 3),
    Target("A solved campaign is told to stop", "made", 0.7),
    Target("Strong effects are called noise", "made", most=0.02),
    Target("An unseen row's range", "true", 0.85),
    Target("The share of the attainable that was run", "true", 0.9),
    Target("A run given about 0.8 passes", "true", 0.72, 0.88),
    Target("A window is within the specification", "true", 0.85),
    Target("A window has 60% of the largest side", "made", 0.5),
)


def figure(marks: pd.DataFrame, name: str) -> tuple[float, float]:
    """A mean and its standard error. All but "made" are of the statements that were made."""
    counted = marks if name == "made" else marks[marks["made"]]
    labs = counted.astype({name: float}).dropna(subset=name).groupby("lab")[name].agg(["sum", "count"])
    if labs.empty:
        return np.nan, np.nan
    mean = labs["sum"].sum() / labs["count"].sum()
    return mean, np.linalg.norm(labs["sum"] - mean * labs["count"]) / labs["count"].sum()


def summarise(marks: pd.DataFrame) -> str:
    sections = {
        "Every statement": _overall(marks),
        "Targets": _targets(marks),
        "By kind of lab: true % (made %) and interval score": _split(marks, "kind"),
        "By trait": _split(marks.explode("traits").dropna(subset="traits"), "traits"),
        "By the number of runs": _split(marks, "runs"),
    }
    return "\n".join(f"## {title}\n\n{text}" for title, text in sections.items())


def _overall(marks: pd.DataFrame) -> str:
    def cell(own: pd.DataFrame, name: str, factor: int, digits: int) -> str:
        mean, error = np.multiply(figure(own, name), factor)
        return "" if np.isnan(mean) else f"{mean:.{digits}f} ± {error:.{digits}f}"

    figures = [("made", 100, 1), ("true", 100, 1), ("width", 1, 3), ("score", 1, 3)]
    rows = [[name, len(own), *(cell(own, *one) for one in figures)] for name, own in marks.groupby("statement")]
    return table(["Statement", "Occasions", "Made, %", "True, %", "Width", "Interval score"], rows)


def _targets(marks: pd.DataFrame) -> str:
    rows = []
    for statement, name, least, most in TARGETS:
        if len(own := marks[marks["statement"] == statement]):
            value = figure(own, name)[0]
            verdict = "met" if least <= value <= most else "**missed**"
            rows.append([statement, name, f"{value:.1%}", f"{least:.0%} to {most:.0%}", verdict])
    return table(["Statement", "Figure", "Measured", "Target", ""], rows)


def _split(marks: pd.DataFrame, by: str) -> str:
    def cell(own: pd.DataFrame) -> str:
        if own.empty:
            return ""
        made, true, score = (figure(own, name)[0] for name in ("made", "true", "score"))
        return f"{100 * true:.0f} ".replace("nan", "–") + (f"({100 * made:.0f})" if np.isnan(score) else f"{score:.2f}")

    groups = sorted(set(marks[by]))
    rows = [[name, *(cell(own[own[by] == group]) for group in groups)] for name, own in marks.groupby("statement")]
    return table(["Statement", *map(str, groups)], rows)
