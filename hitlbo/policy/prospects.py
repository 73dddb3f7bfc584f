"""The best that each draw of the truth allows. Large batches are chosen from it, and the regret is read off it."""

from functools import cached_property

import numpy as np

from hitlbo import tuning
from hitlbo.acquisition.rays import Rays
from hitlbo.arrays import Floats, Indices
from hitlbo.model import Model
from hitlbo.policy.score import Believer
from hitlbo.policy.search import leading_points
from hitlbo.space import Region

_RANDOM_POINTS, _NEAR_LEADERS, _MOST_LISTED = 500, 500, 3000
_RADII = (0.2, 0.12, 0.06)
# Along a front the draws climb to many summits, so few share their steps. A pool that runs are taken from needs more.
_ROUNDS_FOR_A_FRONT = 3
# A recipe that is judged at many points costs as many, so fewer are tried.
_FULL_EFFORT_UP_TO, _LEAST_EFFORT = 4, 0.08


class Prospects:
    """Scores here are in lab units: draw x point x objective, and minus infinity where a draw rules the point out."""

    def __init__(
        self, model: Model, region: Region, rng: np.random.Generator, is_steered: bool, least: int = 0
    ) -> None:
        """The pool has at least about `least` points. If it `is_steered`, their one score is their desirability."""
        self._model, self.region, self.is_steered = model, region, is_steered
        if region.listing is not None:
            self.points = self._listed(self._distinct(region.listing), max(least, _MOST_LISTED))
            self.scores = self.scores_at(self.points)
            return
        effort = float(np.clip(_FULL_EFFORT_UP_TO / model.judging.variants, _LEAST_EFFORT, 1))
        leaders, near = leading_points(model), max(least, int(effort * _NEAR_LEADERS))
        centres = leaders[rng.integers(len(leaders), size=near)] if len(leaders) else leaders
        nearby = region.around(centres, rng.choice(_RADII, len(centres)), rng)
        # Across levels, a recipe that has been tried is worth running again.
        tried = region.admitted(leaders) if len(model.judging.across) else nearby[:0]
        self.points = np.vstack([tried, region.sample(int(effort * _RANDOM_POINTS), rng), nearby])
        self.scores = self.scores_at(self.points)
        # Each draw climbs from its own best point, and may take any step that another draw made.
        rounds = _ROUNDS_FOR_A_FRONT if least and self.scores.shape[-1] > 1 else 1
        for radius in np.repeat(_RADII, rounds) if len(self.points) else ():
            summits = self._summits()[: int(effort * len(self.scores))]
            found = region.around(self.points[summits], np.full(len(summits), radius), rng)
            self.points = np.vstack([self.points, found])
            self.scores = np.concatenate([self.scores, self.scores_at(found)], axis=1)

    def scores_at(self, points: Floats, is_proven: bool = False) -> Floats:
        """A point that `is_proven` has been run, and was within the limits."""
        model, goals = self._model, self._model.lab_goals
        values = (model.judged(points) * model.evidence.direction)[..., goals.tasks]
        scores = goals.scores(values)
        scores = model.recipes.priorities.steering(scores)[..., None] if self.is_steered else scores
        if is_proven:
            return scores
        boldness = np.linspace(*tuning.FEASIBLE_FROM, len(values))[:, None]
        usable = goals.within_limits(values) & (model.feasibility.log_chance(points) > np.log(boldness))
        return np.where(usable[..., None], scores, -np.inf)

    @cached_property
    def rays(self) -> Rays:
        reference, scores = np.zeros(1) if self.is_steered else self._model.recipes.reference, self.scores
        top = np.median(scores.max(axis=1, initial=-np.inf), axis=0)
        return Rays.towards(
            reference, np.where(top > reference, top, reference + np.maximum(np.abs(reference), 1e-300))
        )

    @cached_property
    def of_incumbent(self) -> Floats:
        recipes = self._model.recipes
        return self.scores_at(recipes.points[recipes.incumbent], is_proven=True)

    def _distinct(self, points: Floats) -> Floats:
        keys = self._model.space.keys(self._model.judging.recipes(points))
        return points[np.sort(np.unique(keys, return_index=True)[1])]

    def _summits(self) -> Indices:
        """Each draw's best point, on a ray of its own."""
        summits = np.zeros(len(self.scores), dtype=np.intp)
        for ray in range(len(self.rays)):
            summits[ray :: len(self.rays)] = self.rays.reach(self.scores[ray :: len(self.rays)], ray).argmax(axis=1)
        return summits

    def _listed(self, listing: Floats, most: int) -> Floats:
        """Of a long list, the rows that are best in any objective at two deviations better than predicted."""
        model, goals = self._model, self._model.goals
        if len(listing) <= most:
            return listing
        mean, covariance = Believer.of(model).predict(listing)
        hopeful = goals.optimistic(mean, 2 * np.sqrt(covariance.diagonal(axis1=1, axis2=2)))
        scores = goals.scores(hopeful) - 1e3 * ~goals.within_limits(hopeful)[:, None]
        ranks = (-np.column_stack([scores, scores.sum(axis=1)])).argsort(axis=0).argsort(axis=0)
        return listing[np.argsort(ranks.min(axis=1), kind="stable")[:most]]


def prospects_of(model: Model, is_steered: bool = False) -> Prospects:
    """Over all that can be run."""
    if (key := ("prospects", is_steered)) not in model.remembered:
        model.remembered[key] = Prospects(model, model.evidence.region, model.rng(), is_steered)
    return model.remembered[key]


def gains_as_shares(model: Model, points: Floats) -> Floats:
    """draw x point: what the points up to each would add to the incumbent.

    That is in desirability, given priorities; or else as a share of the Pareto volume, or of one objective's spread.
    """
    pool = prospects_of(model, model.is_steered)
    rays, scores = pool.rays, pool.scores_at(points)
    before = rays.furthest(pool.of_incumbent)[:, None]
    reach = np.stack([rays.reach(scores, ray) for ray in range(len(rays))], axis=-1)
    after = np.maximum(np.maximum.accumulate(reach, axis=1), before)
    if pool.is_steered:
        return rays.unit * (after - before)[..., 0]
    if model.goals.count == 1:
        return share_of_spread(model, pool.of_incumbent[..., 0], rays.unit * (after - before)[..., 0])
    return 1 - rays.volume(before) / np.maximum(rays.volume(after), 1e-300) - (rays.volume(after) == 0)


def share_of_spread(model: Model, score: Floats, gain: Floats) -> Floats:
    """On a declared log scale, from 100 down to 1 is a clear gain, though the results may reach a million."""
    output = model.goals.tasks[0]
    share = gain / (model.outcomes.spreads[output] or np.inf)
    if model.evidence.outputs[output].log and np.isnan(model.goals.targets[0]):
        values = np.array(np.broadcast_arrays(score, score + gain)) * model.evidence.direction[output]
        before, after = model.outcomes.to_model(values[..., None])[..., output]
        share = np.maximum(share, (after - before) / model.outcomes.spans[output])
    return share


def runs_enough(model: Model, points: Floats) -> int | None:
    """How many of a batch's first runs would do, if that is far fewer and even all would probably bring little."""
    gains = gains_as_shares(model, points)
    if np.mean(gains[:, -1] > tuning.CLEAR) >= tuning.GAIN_CHANCES[0]:
        return None
    enough = max(int(np.argmax(gains[:, -1].mean() - gains.mean(axis=0) < tuning.NEGLIGIBLE)) + 1, tuning.SCORED_RUNS)
    return enough if 2 * enough <= len(points) else None
