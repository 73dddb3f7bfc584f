"""Go on or stop? The gain to expect from another batch."""

import numpy as np
import pandas as pd

from hitlbo.acquisition.cells import pareto_volume, pareto_volumes
from hitlbo.arrays import Floats
from hitlbo.insight.prospects import Prospects
from hitlbo.insight.regret import volume_reference
from hitlbo.model import Model
from hitlbo.policy.belief import Belief

COLUMNS = ["objective", "best", "gain", "gain_high", "chance", "verdict"]
FEWEST_RESULTS = 3
# A gain counts from this share of the observed range, or of the Pareto volume.
_WORTHWHILE = 0.01
_LARGEST_BATCH = 48


def outlook(model: Model, draws: Prospects, n: int) -> pd.DataFrame:
    """With several objectives, `gain` is the average along the front in one of them, at no loss in the others."""
    evidence, goals = model.evidence, model.goals
    before, new = draws.of_contenders, draws.of_rivals[:, _batch(model, draws, min(n, _LARGEST_BATCH))]
    outputs = goals.tasks[: goals.count]
    measured = evidence.values[model.primary][:, outputs]
    scores = goals.scores(evidence.standardise(evidence.values[model.primary])[:, goals.tasks])
    span = np.maximum(np.nanmax(scores, axis=0) - np.nanmin(scores, axis=0), 1)
    if goals.count == 1:
        # In a draw where no run so far is within the limits, the gain is taken as the whole observed range.
        now = before.max(axis=1)
        then = np.maximum(now, new.max(axis=1, initial=-np.inf))
        gains = np.subtract(then, now, out=np.isfinite(then) * span, where=np.isfinite(now))
        share = gains.mean() / span[0]
    else:
        gains, share = _advance(before, np.concatenate([before, new], axis=1), volume_reference(model))
    scale = np.abs(evidence.scale[0, outputs])
    return pd.DataFrame(
        {
            "objective": [item.name for item in goals.objectives],
            "best": measured[np.nanargmax(scores, axis=0), np.arange(goals.count)],
            "gain": gains.mean(axis=0) * scale,
            "gain_high": np.maximum(np.quantile(gains, 0.95, axis=0), gains.mean(axis=0)) * scale,
            "chance": (gains > _WORTHWHILE * span).mean(axis=0),
            "verdict": _verdict(
                share, n, goals.count > 1, too_early=len(model.primary) < 2 * len(evidence.definition.settings) + 4
            ),
        }
    )


def _batch(model: Model, draws: Prospects, n: int) -> list[int]:
    """The rivals that the policy would run."""
    belief, sites = (
        Belief.of(model.posterior, model.goals, len(model.evidence.outputs)),
        model.space.features(draws.rivals),
    )
    chosen: list[int] = []
    for _ in range(min(n, len(sites))):
        value = belief.value(sites)
        value[chosen] = -np.inf
        chosen.append(int(value.argmax()))
        belief = belief.expecting(sites[chosen[-1:]], model.goals.tasks, on_primary=True)
    return chosen


def _advance(before: Floats, after: Floats, reference: Floats) -> tuple[Floats, float]:
    """How far the front moves along each objective in each draw, on average; and the share of the volume that is new.

    The distance is the new volume over the area of the front's shadow along that objective.
    """
    now, then = pareto_volumes(before, reference), pareto_volumes(after, reference)
    others = ~np.eye(len(reference), dtype=bool)
    useful = [draw[(draw > reference).all(axis=1)] for draw in after]
    shadows = np.array([[pareto_volume(draw[:, kept], reference[kept]) for kept in others] for draw in useful])
    gains = np.maximum(then - now, 0)[:, None] / np.where(shadows > 0, shadows, np.inf)
    return gains, 1 - now.sum() / then.sum() if then.any() else 1.0


def _verdict(share: float, n: int, several: bool, too_early: bool) -> str:
    runs = "another run" if n == 1 else f"another {n} runs"
    where = " in the trade-off between the objectives" if several else ""
    if too_early:
        return "Go on: there are too few results yet to judge what is left to gain."
    if share >= 3 * _WORTHWHILE:
        return f"Go on: {runs} should bring a clear gain{where}."
    if share >= _WORTHWHILE:
        return f"Your call: {runs} should bring a small gain{where}."
    return f"You could stop: {runs} would probably bring little, within the present ranges."
