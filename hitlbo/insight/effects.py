"""What matters: how far each parameter alone moves each result, at the best recipe and on average."""

from typing import Any, NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.insight import noise
from hitlbo.insight.curves import FEWEST_RESULTS, anchor_for, ticks, with_settings
from hitlbo.insight.draws import likely, likely_size
from hitlbo.model import Model

# Lines through the best recipe, and through random ones.
_TICKS_AT_BEST, _TICKS_ELSEWHERE, _MOST_LEVELS, _RANDOM_LINES = 17, 7, 12, 24


class Effect(NamedTuple):
    """A row of `Optimizer.importance`."""

    objective: str
    parameter: str
    importance: float
    importance_low: float
    importance_high: float
    verdict: str
    effect: float
    effect_low: float
    effect_high: float
    trend: Any
    average_effect: float  # over random recipes


class Line(NamedTuple):
    """Draws of the truth as one parameter alone crosses its range at the best recipe."""

    codes: Floats
    values: Floats  # draw x code x output


def effects(model: Model) -> list[Effect]:
    """In the order in which the outputs and the parameters were declared."""
    evidence = model.evidence
    if len(evidence.primary) < FEWEST_RESULTS:
        return []
    columns = [model.space.column[name] for name in model.definition.parameter]
    lines, bases = [line_at_best(model, column) for column in columns], _bases(model)
    # A bootstrap of the random recipes for each draw, so that the ranges allow for how few those are.
    weights = model.rng().exponential(size=(len(model.noise), len(bases)))
    averages, variances = np.stack([_on_average(model, column, bases, weights) for column in columns], axis=1)
    shares = (variances + 1e-300) / (variances + 1e-300).sum(axis=0)
    rows = []
    for output in np.flatnonzero(evidence.is_informed).tolist():
        # A column of the candidates has no value off their rows.
        if not np.isnan(shares[..., output]).any():
            parts = zip(columns, lines, averages[..., output], shares[..., output], strict=True)
            rows += [_effect(model, output, *part) for part in parts]
    return rows


def line_at_best(model: Model, column: int) -> Line:
    """Without the values that a rule forbids there, unless it forbids nearly all."""
    if (key := f"line {column}") not in model.remembered:
        codes = ticks(model, column, _TICKS_AT_BEST)
        points = with_settings(model, np.tile(anchor_for(model, [column]), (len(codes), 1)), {column: codes})
        allowed = model.evidence.region.allows(points)
        kept = allowed | (allowed.sum() < 2)
        is_general = column not in model.judging.across
        values = (
            model.judging.judged(model.sample, points[kept], over_band=False)
            if is_general
            else model.sample(points[kept])
        )
        model.remembered[key] = Line(codes[kept], values)
    return model.remembered[key]


def _bases(model: Model) -> Floats:
    """Random recipes, in contexts that have occurred."""
    evidence, rng = model.evidence, model.rng()
    sample = evidence.region.sample(_RANDOM_LINES, rng)
    return sample if len(sample) else model.recipes.points[:_RANDOM_LINES]


def _on_average(model: Model, column: int, bases: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """draw x output: the effect where the parameter applies, and the variance that it causes (Jansen 1999)."""
    codes, is_level = ticks(model, column, _TICKS_ELSEWHERE), model.space.is_level[column]
    each = model.rng().permuted(np.tile(codes, (len(bases), 1)), axis=1)[:, :_MOST_LEVELS] if is_level else codes
    each = np.broadcast_to(each, (len(bases), each.shape[-1]))
    values = model.sample(with_settings(model, np.repeat(bases, each.shape[1], axis=0), {column: each.ravel()}))
    values = values.reshape(len(values), *each.shape, -1)
    # The trapezium rule, where the ticks stand for a whole range.
    mass = np.ones(each.shape[1])
    mass[[0, -1]] = 0.5 if model.space.axes[column].size > len(codes) and not is_level else 1
    mean = np.einsum("dbto,t->dbo", values, mass / mass.sum())
    variances = np.einsum("dbto,t->dbo", (values - mean[:, :, None]) ** 2, mass / mass.sum())
    applying = weights * ~model.space.inactive(bases)[:, column]
    moves = (
        np.einsum("db,dbo->do", applying, np.ptp(values, axis=2)) / np.maximum(applying.sum(axis=1), 1e-300)[:, None]
    )
    return moves, np.einsum("db,dbo->do", weights, variances)


def _effect(model: Model, output: int, column: int, line: Line, average: Floats, shares: Floats) -> Effect:
    evidence, values = model.evidence, line.values[..., output]
    at_best, is_known = np.ptp(values, axis=1), evidence.is_known[output]
    share, (_, low, high) = shares.mean(), likely(shares)
    verdict = _verdict(np.maximum(at_best, average), model.outcomes.spreads[output])
    if not is_known and np.ptp(evidence.points[:, column]) == 0 and model.space.is_setting[column]:
        low, high, verdict = 0, 1, "Too early to tell."
    if not is_known and (noise.looks_like_noise(model)[output] or not evidence.varies[output]):
        share = low = 0
    has_best = not (model.space.is_level[column] and evidence.is_recorded[output])
    trend = _trend(model, output, column, line) if verdict == "Matters." and has_best else ""
    name, parameter = evidence.outputs[output].name, model.space.axes[column].name
    effect, effect_low, effect_high = likely_size(at_best).tolist()
    low, high, on_average = min(low, share), max(high, share), float(np.median(average))
    return Effect(name, parameter, share, low, high, verdict, effect, effect_low, effect_high, trend, on_average)


def _verdict(effects: Floats, spread: float) -> str:
    if np.mean(effects < tuning.LITTLE * spread) >= tuning.SURE_LITTLE:
        return "Matters little, within its range."
    return "Matters." if spread and np.mean(effects > tuning.CLEAR * spread) >= tuning.SURE else "Too early to tell."


def _trend(model: Model, output: int, column: int, line: Line) -> Any:
    """What nearly all draws agree on, to within a difference that would not matter."""
    values, slack = line.values[..., output], tuning.CLEAR * model.outcomes.spreads[output]
    merit, axis = model.evidence.merits(line.values)[..., output], model.space.axes[column]
    if model.space.is_level[column]:
        best = np.median(merit, axis=0).argmax()
        is_best = (merit[:, best] > merit.max(axis=1) - slack) & (merit[:, best] > merit.min(axis=1) + slack)
        return axis.value(line.codes[best]) if np.mean(is_best) >= tuning.SURE else ""
    # The largest fall after a rise, and the largest rise after a fall.
    fall, rise = ((np.maximum.accumulate(own, axis=1) - own).max(axis=1) for own in (values, -values))
    shapes: dict[str, Mask] = {
        "peaks": values.max(axis=1) > values[:, [0, -1]].max(axis=1) + slack / 2,
        "rises": fall < rise / 2,
        "falls": rise < fall / 2,
    }
    return next((name for name, is_so in shapes.items() if is_so.mean() >= tuning.SURE), "")
