"""Runs that teach the most about a set of points: all the region for a map, and the edge of the box for a window."""

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.model import Model
from hitlbo.policy.taken import Taken
from hitlbo.policy.window import Specification
from hitlbo.space import Region

# The covariance of the points costs the square of (points x tasks).
_VALUES, _FEWEST_POINTS, _MOST_PENDING = 700, 120, 200


class Mapping:
    """Each run is the one that removes the most variance from the weighted points (Cohn 1996)."""

    def __init__(self, model: Model, taken: Taken, for_window: bool, rng: np.random.Generator) -> None:
        self._model, self._taken, self._for_window, self._rng = model, taken, for_window, rng
        evidence = model.evidence
        tasks = model.needed if for_window else np.flatnonzero(evidence.counts[0] * ~evidence.is_formula)
        self._tasks = tasks[~evidence.is_known[tasks]]
        self._region: Region | None = None

    def choose(self, region: Region, source: int) -> Floats | None:
        if not len(self._tasks):
            return None
        if region is not self._region or not self._free.any():
            self._start(region, source)
        if not self._free.any():
            return None
        variances = self._covariances.diagonal(axis1=1, axis2=2) + self._noise
        gains = ((self._weights[:, None] @ self._covariances**2)[:, 0] / variances).sum(axis=0)
        row = int(np.where(self._free, gains * self._chances, -1).argmax())
        self._read(row)
        self._free &= self._taken.are_apart(self._points, self._points[row], region)
        return self._points[row]

    def _start(self, region: Region, source: int) -> None:
        model, tasks, count = self._model, self._tasks, max(_VALUES // len(self._tasks), _FEWEST_POINTS)
        if self._for_window:
            points, weights = Specification(model, region).in_doubt(count, self._rng)
        else:
            points = region.sample(count, self._rng)
            weights = self._stretch(points)
        pending = model.in_present(self._taken.pending(source))[-_MOST_PENDING:]
        self._region, self._points = region, np.vstack([points, pending])
        self._weights = np.pad(np.atleast_2d(weights), ((0, 0), (0, len(pending))))
        self._free = self._taken.is_open(self._points, source, region)
        self._chances = np.exp(model.feasibility.log_chance(self._points)) ** 2
        means, noise, covariances = model.surrogate.for_search().joint(self._points, tasks)
        apart, size = (means - means.mean(axis=0)).transpose(2, 1, 0), len(self._points)
        within = covariances.mean(axis=0).reshape(size, len(tasks), size, len(tasks))
        # task x point x point
        self._covariances = np.einsum("ptqt->tpq", within) + apart @ apart.swapaxes(1, 2) / len(means)
        self._noise = noise.mean(axis=0).T
        for row in range(len(points), size):
            self._read(row)

    def _stretch(self, points: Floats) -> Floats:
        """task x point: a variance in lab units over that in the model's, since a map is read in the first."""
        draws = self._model.sample(points)
        in_lab_units, in_model_units = (
            np.ptp(np.quantile(own[..., self._tasks], [0.16, 0.84], axis=0), axis=0)
            for own in (draws, self._model.outcomes.to_model(draws))
        )
        stretch = (in_lab_units / (in_model_units + 1e-9)).T ** 2 + 1e-300
        return stretch / stretch.sum(axis=1, keepdims=True)

    def _read(self, row: int) -> None:
        shared = self._covariances[:, row].copy()
        total = np.maximum(shared[:, row], 0) + self._noise[:, row]
        self._covariances -= shared[:, :, None] * (shared / total[:, None])[:, None]
