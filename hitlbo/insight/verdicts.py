"""The outlook in words. What would make the model's gain misleading is looked for first."""

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.cells import is_nondominated
from hitlbo.insight.validation import check
from hitlbo.model import Model

# Lots differ when they move the incumbent by this share of the range.
_DIFFERENT = 0.05
_LATEST = 4


def go_on_or_stop(model: Model, n: int, chance: float) -> str:
    """`chance` is that of a clear gain from another `n` runs."""
    evidence, goals = model.evidence, model.goals
    measured = [output for output in goals.tasks[: goals.count].tolist() if not evidence.is_known[output]]
    if unread := [item.name for output, item in enumerate(evidence.outputs) if output not in goals.tasks]:
        return f"Go on: {' and '.join(unread)} has not been measured yet, so nothing can be judged."
    if verdict := _without_incumbent(model) or _confirm_in_present(model):
        return verdict
    if _is_finished(model):
        return _confirm_suspect(model) or "Finished: every allowed setting has been run."
    if not evidence.varies[measured].any() and measured:
        return _all_alike(model, measured)
    if all(check(model, output).looks_like_noise for output in measured) and measured:
        return (
            "Your call: nothing seems to matter so far, and the differences may be only noise. "
            "Run the best and the worst recipe again to find out."
        )
    settings = len(evidence.definition.settings)
    if evidence.counts[0, ~evidence.is_known].min(initial=len(evidence.primary)) < 2 * settings + 4 or (
        len(model.recipes.points) < settings + 3
    ):
        return "Go on: there are too few results yet to judge what is left to gain."
    return _by_chance(model, n, chance)


def _by_chance(model: Model, n: int, chance: float) -> str:
    runs = "another run" if n == 1 else f"another {n} runs"
    where = " in the trade-off between the objectives" if model.goals.count > 1 else ""
    stop_below, go_on_above = tuning.GAIN_CHANCES
    if chance > go_on_above:
        measured = [own for own in model.goals.tasks[: model.goals.count].tolist() if not model.evidence.is_known[own]]
        is_guess = measured and not any(check(model, output).is_believable for output in measured)
        why = "the model cannot predict well yet, so much may be left to find" if is_guess else ""
        return (
            _confirm_suspect(model, as_read_only=True)
            or f"Go on: {why or f'{runs} may well bring a clear gain{where}'}."
        )
    if verdict := _confirm_suspect(model):
        return verdict
    if chance >= stop_below or _is_still_climbing(model, n):
        return f"Your call: {runs} would probably bring a small gain at most{where}."
    return f"You could stop: {runs} would probably bring little, within the present ranges."


def _is_still_climbing(model: Model, n: int) -> bool:
    """Whether the latest recipes brought a clear gain. On a long slope the model underrates each next step."""
    scores = model.goals.scores(model.recipes.means)
    scores = np.where(model.recipes.eligible[:, None], scores, -np.inf)
    before, latest = scores[: -max(n, _LATEST)], scores[-max(n, _LATEST) :]
    if model.goals.count > 1 or not np.isfinite(before).any():
        return False
    return bool(latest.max() - before.max() > tuning.CLEAR_GAIN * model.spans[model.goals.tasks[0]])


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
    return f"{start}: nothing has worked yet. No run has a result that can be measured."


def _is_finished(model: Model) -> bool:
    evidence, listing = model.evidence, model.evidence.region.listing
    if listing is None:
        return False
    failed = model.space.points([run.conditions for run in evidence.runs if run.status == "infeasible"])
    return bool(np.isin(model.space.keys(listing), model.space.keys(np.vstack([model.recipes.points, failed]))).all())


def _all_alike(model: Model, measured: list[int]) -> str:
    values, outcomes, evidence = model.recipes.values[model.recipes.incumbent[0]], model.outcomes, model.evidence
    ideal = np.where(evidence.direction > 0, outcomes.highest[0], outcomes.lowest[0])
    ideal[model.goals.tasks[: model.goals.count]] = np.where(
        np.isnan(model.lab_goals.targets), ideal[model.goals.tasks[: model.goals.count]], model.lab_goals.targets
    )
    if (values == ideal)[measured].all():
        return "Your call: every run so far gave the best value possible."
    return "Go on: nothing has worked yet, since every run gave the same result. Consider other ranges or levels too."


def _confirm_in_present(model: Model) -> str | None:
    """If the incumbent was measured only in other lots, and lots differ."""
    evidence, recipes, objectives = model.evidence, model.recipes, model.goals.tasks[: model.goals.count]
    if not evidence.contexts:
        return None
    as_run = evidence.points[evidence.primary]
    shifts = np.abs(model.means(as_run) - recipes.means[recipes.of_primary])[:, : len(objectives)]
    like_today = (shifts < _DIFFERENT * model.spans[objectives]).all(axis=1)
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
    for place in np.flatnonzero(model.fit.suspect[evidence.primary].any(axis=1)):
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
