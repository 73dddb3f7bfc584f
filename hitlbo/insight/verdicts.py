"""The outlook in words. A verdict is the share of the draws in which it is true, put plainly."""

from typing import NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.cells import is_nondominated
from hitlbo.insight import noise
from hitlbo.insight.leaders import best
from hitlbo.model import Model
from hitlbo.problem.names import listing


class Chances(NamedTuple):
    clear_gain: float  # from the next batch
    much_left: float  # anywhere within the ranges
    runs_enough: int | None  # of that batch, if that is far fewer than all


def go_on_or_stop(model: Model, n: int, chances: Chances | None, at_edge: list[str]) -> str:
    """There are no `chances` without an incumbent, or while the results are all alike."""
    evidence, goals = model.evidence, model.goals
    measured = [output for output in goals.tasks[: goals.count].tolist() if not evidence.is_known[output]]
    if unread := [
        item.name
        for output, item in enumerate(evidence.outputs)
        if output not in goals.tasks and not evidence.is_recorded[output]
    ]:
        return f"Go on: {' and '.join(unread)} has not been measured yet, so nothing can be judged."
    if verdict := _without_incumbent(model) or _confirm_in_present(model):
        return verdict
    if _is_finished(model):
        return _confirm(model) or "Finished: every allowed setting has been run."
    if chances is None or (measured and not evidence.varies[measured].any()):
        return _all_alike(model, measured)
    if measured and noise.looks_like_noise(model)[measured].all():
        return _only_noise(model)
    fewer = f" If you go on, {chances.runs_enough} recipes would bring about as much."
    names = listing(at_edge, joint=" and ")
    edges = f" The best lies at the end of the range of {names}, and is still improving there: widen that if you can."
    return _by_chance(model, n, chances) + fewer * bool(chances.runs_enough) + edges * bool(at_edge)


def _by_chance(model: Model, n: int, chances: Chances) -> str:
    runs = "another run" if n == 1 else f"another {n} runs"
    where = " in the trade-off between the objectives" if model.goals.count > 1 and not model.is_steered else ""
    stop_below, go_on_above = tuning.GAIN_CHANCES
    if chances.clear_gain > go_on_above:
        return _confirm_suspect(model, as_read_only=True) or f"Go on: {runs} may well bring a clear gain{where}."
    if chances.much_left > 1 - tuning.MUCH_LEFT:
        return f"Go on: much is probably left to gain{where}, though it may take more than {runs}."
    if verdict := _confirm(model):
        return verdict
    if chances.clear_gain >= stop_below or chances.much_left > tuning.MUCH_LEFT:
        return f"Your call: {runs} would probably bring a small gain at most{where}."
    return f"You could stop: {runs} would probably bring little, within the present ranges."


def _only_noise(model: Model) -> str:
    """Without repeats, noise cannot be told from results that change at every step."""
    evidence, recipes = model.evidence, model.recipes
    output = model.goals.tasks[0]
    if (np.maximum(recipes.counts[:, output] - 1, 0)).sum() >= 2:
        return (
            "Your call: nothing seems to matter, and repeats differ as much as recipes do, so it is only noise. "
            "Improve the assay, or widen the ranges."
        )
    averages = recipes.averages[:, output]
    low, high = sorted(
        evidence.results[recipes.first[row]].id for row in (np.nanargmin(averages), np.nanargmax(averages))
    )
    return (
        "Your call: nothing seems to matter so far, and the differences may be only noise. "
        f"Repeat run {low} and run {high}, the best and the worst, to find out."
    )


def _confirm(model: Model) -> str | None:
    """Before anyone relies on the best recipe."""
    for recipe in best(model):
        for name in recipe.unmeasured:
            return f"Confirm run {recipe.run.id}: it is among the best, but its {name} has not been measured."
        for name, ids in recipe.breaches.items() if model.goals.count == 1 else ():
            return f"Confirm run {recipe.run.id}: it is the best recipe, but broke the limit on {name} in run {ids[0]}."
        for name in model.definition.grades if model.goals.count == 1 else ():
            if (chance := recipe.likely[name].mean) < tuning.RELIABLE and recipe.counts[name] < tuning.CONFIRMING_RUNS:
                return (
                    f"Confirm run {recipe.run.id}: it is the best recipe, "
                    f"but a repeat has a chance of only about {round(chance, 1):.0%} of passing on {name}."
                )
    return _confirm_suspect(model)


def _without_incumbent(model: Model) -> str | None:
    recipes = model.recipes
    if len(recipes.incumbent):
        return None
    start = "Finished" if _is_finished(model) else "Go on"
    if recipes.allowed.any() and not (recipes.allowed & recipes.within_limits).any():
        names = " and ".join(limit.name for limit in model.evidence.limits)
        return f"{start}: no run meets the limit on {names}{'' if start == 'Finished' else ' yet'}."
    if not recipes.allowed.any():
        return f"{start}: none of the recipes tried is within the present ranges and rules."
    if model.evidence.is_graded[model.goals.tasks[0]]:
        return f"{start}: nothing has worked yet, since every run got the lowest grade. Consider other ranges too."
    return f"{start}: nothing has worked yet. No run has a result that can be measured."


def _is_finished(model: Model) -> bool:
    evidence, listing = model.evidence, model.evidence.region.listing
    if listing is None:
        return False
    failed = model.space.points([run.conditions for run in evidence.runs if run.status == "infeasible"])
    return bool(
        np.isin(
            model.space.keys(listing), model.space.keys(np.vstack([evidence.points[evidence.primary], failed]))
        ).all()
    )


def _all_alike(model: Model, measured: list[int]) -> str:
    values, evidence = model.recipes.values[model.recipes.incumbent[0]], model.evidence
    lowest, highest = np.array([item.valid or (None, None) for item in evidence.outputs], dtype=float).T
    ideal = np.array(
        [high if sign > 0 else low for low, high, sign in zip(lowest, highest, evidence.direction, strict=True)]
    )
    ideal[model.goals.tasks[: model.goals.count]] = np.where(
        np.isnan(model.lab_goals.targets), ideal[model.goals.tasks[: model.goals.count]], model.lab_goals.targets
    )
    if (values == ideal)[measured].all() or evidence.is_graded[measured].all():
        return "Your call: every run so far gave the best value possible."
    return "Go on: nothing has worked yet, since every run gave the same result. Consider other ranges or levels too."


def _confirm_in_present(model: Model) -> str | None:
    """If the incumbent was measured only in other lots, and lots differ."""
    evidence, recipes, objectives = model.evidence, model.recipes, model.goals.tasks[: model.goals.count]
    if not evidence.contexts:
        return None
    as_run = evidence.points[evidence.primary]
    shifts = np.abs(model.means(as_run) - model.means(model.in_present(as_run)))[:, : len(objectives)]
    like_today = (shifts < tuning.CLEAR * model.outcomes.spans[objectives]).all(axis=1)
    unconfirmed = np.setdiff1d(recipes.incumbent, recipes.of_primary[like_today])
    if len(unconfirmed) < len(recipes.incumbent) / 2:
        return None
    run = evidence.results[recipes.first[unconfirmed[0]]]
    today = " and ".join(f"{name} {now}" for name, now in evidence.contexts.items() if run.conditions.get(name) != now)
    return (
        f"Confirm run {run.id} with {today or 'the present conditions'}: it is the best recipe, "
        "but was measured when results ran differently."
    )


def _confirm_suspect(model: Model, as_read_only: bool = False) -> str | None:
    """If a recipe that is left out for a suspect reading would be best, as it read or as the model expects."""
    evidence, recipes, goals = model.evidence, model.recipes, model.goals
    front = goals.scores(recipes.means[recipes.incumbent])
    for place in np.flatnonzero(model.suspect[evidence.primary].any(axis=1)):
        result, recipe = evidence.primary[place], recipes.of_primary[place]
        expected = recipes.means[recipe]
        as_read = model.outcomes.to_model(evidence.values[result])[goals.tasks]
        for values in [np.where(np.isnan(as_read), expected, as_read), expected][: 1 if as_read_only else 2]:
            would_lead = is_nondominated(np.vstack([front, goals.scores(values)]))[-1]
            if would_lead and recipes.allowed[recipe] and not recipes.eligible[recipe]:
                return (
                    f"Confirm run {evidence.results[result].id}: its result does not fit the others and is set aside, "
                    "but it could be the best. Check what was typed, or run it again."
                )
    return None
