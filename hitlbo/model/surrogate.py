"""What the ensemble expects at any points. Nothing outside this package knows a hyperparameter or a scale.

Members have scales of their own. Scores need one in common, called the model's units: that of the median member.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Indices
from hitlbo.model.sites import AVERAGE_BLOCK, NEW_BLOCK, Sites

# The middles of forty equally likely slices of a normal distribution.
_NODES = ndtri((np.arange(40) + 0.5) / 40)
# The same in an order that is unrelated to the first: a rank-1 lattice.
_OTHER_NODES = _NODES[(np.arange(40) * 9 + 16) % 40]
_CHUNK = 256
# A reading with more noise than this has been set aside.
_HEARD = 1e5


class Estimate(NamedTuple):
    """In lab units. `low` and `high` are the 90% range. On a bent scale, `mean` is near the median."""

    mean: Floats
    sd: Floats
    low: Floats
    high: Floats


class Forecast(NamedTuple):
    """Each member's normal prediction, in the model's units."""

    mean: Floats  # member x point x task
    covariance: Floats  # member x point x task x task

    def pooled(self) -> Forecast:
        """As one member, with the mean and covariance of them all."""
        mean = self.mean.mean(axis=0, keepdims=True)
        apart = self.mean - mean
        return Forecast(mean, (self.covariance + apart[..., None] * apart[..., None, :]).mean(axis=0, keepdims=True))


@dataclass(frozen=True)
class Surrogate:
    posterior: gp.Posterior
    sites: Sites
    scales: gp.Scale  # member x task
    units: gp.Scale  # task

    @classmethod
    def of(cls, posterior: gp.Posterior, sites: Sites, scales: gp.Scale) -> Surrogate:
        # The deviation sets apart a member that believes a wild reading.
        order = np.lexsort((scales.deviation, scales.bend), axis=0)
        median = scales.each(lambda field: np.take_along_axis(field, order, axis=0)[(len(field) - 1) // 2])
        # Other members may predict a value past this one's floor, so the curve stops at the readings.
        return cls(posterior, sites, scales, replace(median, reach_down=median.reach_up))

    def for_search(self) -> Surrogate:
        """As few members as scoring thousands of points can afford."""
        most = max(tuning.SEARCH_MEASUREMENTS // max(len(self.posterior.data), 1), tuning.FEWEST_SEARCH_MEMBERS)
        # Resampling leaves relatives side by side.
        members = np.unique(np.linspace(0, self.posterior.members - 1, most).round().astype(int))
        scales = self.scales.each(lambda field: field[members])
        return replace(self, posterior=self.posterior.of_members(members), scales=scales)

    def means(self, points: Floats, tasks: Indices, block: float | Floats = AVERAGE_BLOCK) -> Floats:
        """point x task, in the model's units."""
        own, common = self._scales_of(tasks)
        return _middle(common.to_model(own.to_lab(self.posterior.mean(self.sites(points, block), tasks))))

    def forecast(self, points: Floats, tasks: Indices) -> Forecast:
        mean, covariance = self.posterior.predict(self.sites(points), tasks)
        return self._in_common(mean, covariance, tasks)

    def predict(self, points: Floats, tasks: Indices, noise: bool = False) -> Estimate:
        """point x task: the truth, or one new reading."""
        mean, covariance = self.posterior.predict(self.sites(points, NEW_BLOCK if noise else AVERAGE_BLOCK), tasks)
        bent, additive = np.moveaxis(noise * self.posterior.hyper.noise[:, None, tasks], 3, 0)
        sd = np.sqrt(covariance.diagonal(axis1=2, axis2=3) + bent)
        return _estimate(mean, sd, np.sqrt(additive), *self._scales_of(tasks))

    def sampler(self, tasks: Indices, count: int, rng: np.random.Generator) -> Callable[..., Floats]:
        """At least `count` truths. Given points and a block, they give draw x point x task, in lab units."""
        paths = self.posterior.paths(-(-count // self.posterior.members), rng)
        scales = self.scales.each(lambda field: field[:, None, tasks])

        def sample(points: Floats, block: float | Floats = AVERAGE_BLOCK) -> Floats:
            # Each member has its turn, so any run of draws is a fair sample.
            values = scales.to_lab(paths(self.sites(points, block), tasks).swapaxes(0, 1))
            return values.reshape(len(values) * self.posterior.members, len(points), len(tasks))

        return sample

    def condition(self, points: Floats, tasks: Indices, values: Floats, variance: float | None = None) -> Surrogate:
        """As if these readings (point x task, in the model's units) were in, with this noise or the usual one."""
        own, common = self._scales_of(tasks)
        values = own.to_model(common.to_lab(values))
        noise = self._noise_at(values, tasks) if variance is None else variance
        readings = gp.Measurements.on_grid(self.sites(points), tasks, values, noise)
        return replace(self, posterior=self.posterior.condition(readings))

    def noise(self, tasks: Indices) -> Floats:
        """member x task: the standard deviation of a middling reading, in lab units."""
        own, middling = self._scales_of(tasks)[0], np.zeros(1)
        return (np.sqrt(self._noise_at(middling, tasks)) / own.with_slope(own.to_lab(middling))[1])[:, 0]

    def _noise_at(self, values: Floats, tasks: Indices) -> Floats:
        """The variance of readings with these values (member x point x task), all on each member's scale."""
        own, noise = self._scales_of(tasks)[0], self.posterior.hyper.noise[:, None, tasks]
        return noise[..., 0] + noise[..., 1] * own.with_slope(own.to_lab(values))[1] ** 2 + gp.NOISE_FLOOR

    def leave_out(self, groups: Indices, rng: np.random.Generator) -> Estimate:
        """Each measurement, as predicted without its group.

        The members were drawn with the group, so each counts less the better it predicts it (Gelfand et al. 1992).
        """
        posterior, data = self.posterior, self.posterior.data
        heard = data.noise < _HEARD
        bent, additive = np.moveaxis(posterior.hyper.noise[:, data.task], 2, 0)
        own = self.scales.each(lambda field: field[:, data.task])
        log_slopes = np.log(own.with_slope(own.to_lab(data.value))[1])
        mean, variance, members = np.zeros((3, *heard.shape))
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            mean[:, rows], covariance = posterior.held_out(rows)
            variance[:, rows] = np.maximum(covariance.diagonal(axis1=1, axis2=2) - data.noise[:, rows], 0)
        total = variance + data.noise
        surprise = (((data.value - mean) ** 2 / total + np.log(total)) / 2 - log_slopes) * heard.all(axis=0)
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            members[:, rows] = gp.resampled(surprise[:, rows].mean(axis=1), rng)[:, None]

        def chosen(table: Floats) -> Floats:
            return np.take_along_axis(table, members.astype(int), axis=0)[..., None]

        common = self.units.each(lambda field: field[data.task, None])
        return Estimate(
            *(
                part[:, 0]
                for part in _estimate(
                    chosen(mean), chosen(np.sqrt(variance + bent)), chosen(np.sqrt(additive)), own.each(chosen), common
                )
            )
        )

    @cached_property
    def _scales(self) -> dict[bytes, tuple[gp.Scale, gp.Scale]]:
        return {}

    def _scales_of(self, tasks: Indices) -> tuple[gp.Scale, gp.Scale]:
        """The members' (member x 1 x task), and the common one."""
        if (key := tasks.tobytes()) not in self._scales:
            self._scales[key] = self.scales.each(lambda f: f[:, None, tasks]), self.units.each(lambda f: f[tasks])
        return self._scales[key]

    def _in_common(self, mean: Floats, covariance: Floats, tasks: Indices) -> Forecast:
        """By the change of scale across one deviation on either side."""
        own, common = self._scales_of(tasks)
        sd = np.sqrt(covariance.diagonal(axis1=2, axis2=3))
        low, middle, high = common.to_model(own.to_lab(np.array([mean - sd, mean, mean + sd])))
        stretch = np.maximum(high - low, 1e-9) / (2 * sd)
        return Forecast(middle, covariance * stretch[..., None] * stretch[..., None, :])


def _middle(values: Floats) -> Floats:
    """The mean of the middle half of the members, which the few that believe a wild reading cannot move."""
    quarter = len(values) // 4
    return np.sort(values, axis=0)[quarter : len(values) - quarter].mean(axis=0)


def _estimate(mean: Floats, sd: Floats, additive: Floats, own: gp.Scale, common: gp.Scale) -> Estimate:
    """Of the mixture of the members' normal distributions (member x point x task), each on its own scale.

    `additive` is the deviation of a noise in lab units.
    """
    additive = np.broadcast_to(additive, mean.shape)
    own, spreads = own.each(lambda field: np.broadcast_to(field, mean.shape)), []
    for start in range(0, max(mean.shape[1], 1), _CHUNK):
        at = slice(None), slice(start, start + _CHUNK)
        scales = own.each(lambda field, at=at: field[at])  # type: ignore[misc]
        nodes = scales.to_lab(mean[at] + sd[at] * _NODES[:, None, None, None])
        nodes += additive[at] * _OTHER_NODES[:, None, None, None]
        nodes = nodes.reshape(len(_NODES) * len(mean), *nodes.shape[2:])
        spreads.append(np.quantile(nodes, [0.05, 0.95], axis=0, method="midpoint"))
    low, high = np.concatenate(spreads, axis=1)
    middle = common.to_lab(_middle(common.to_model(own.to_lab(mean))))
    return Estimate(middle.clip(low, high), (high - low) / (_NODES[-2] + _NODES[-3]), low, high)
