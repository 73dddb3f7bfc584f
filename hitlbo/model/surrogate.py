"""What the ensemble expects at any points. Nothing outside this package knows a hyperparameter or a scale.

Members have scales of their own. Scores need one in common, called the model's units: that of the median member.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Indices, Mask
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
        # The deviation sets apart a member that believes a wild reading, and the span one with a noisier grade.
        order = np.lexsort((np.abs(scales.span), scales.deviation, scales.bend), axis=0)
        median = scales.each(lambda field: np.take_along_axis(field, order, axis=0)[(len(field) - 1) // 2])
        # Other members may predict a value past this one's floor, so the curve stops at the readings.
        return cls(posterior, sites, scales, replace(median, reach_down=median.reach_up))

    def for_search(self) -> Surrogate:
        """As few members as scoring thousands of points can afford."""
        most = max(tuning.SEARCH_MEASUREMENTS // max(len(self.posterior.data), 1), tuning.FEWEST_SEARCH_MEMBERS)
        # It takes more to hold the doubt about a cheap source.
        most *= 3 if self.posterior.structure.sources > 1 else 1
        # Resampling leaves relatives side by side.
        members = np.unique(np.linspace(0, self.posterior.members - 1, most).round().astype(int))
        scales = self.scales.each(lambda field: field[members])
        return replace(self, posterior=self.posterior.of_members(members), scales=scales)

    def means(self, points: Floats, tasks: Indices, block: float | Floats = AVERAGE_BLOCK) -> Floats:
        """point x task, in the model's units."""
        own, common = self._conversion(tasks)
        return _middle(common.to_model(own.to_lab(self.posterior.mean(self.sites(points, block), tasks))))

    def forecast(self, points: Floats, tasks: Indices) -> Forecast:
        mean, covariance = self.posterior.predict(self.sites(points), tasks)
        middle, stretch = self._stretched(mean, np.sqrt(covariance.diagonal(axis1=2, axis2=3)), tasks)
        return Forecast(middle, covariance * stretch[..., None] * stretch[..., None, :])

    def joint(self, points: Floats, tasks: Indices) -> tuple[Floats, Floats, Floats]:
        """In the model's units, for each member: the mean and the noise (point x task), and the covariance of all."""
        mean, covariance = self.posterior.joint(self.sites(points), tasks)
        variance = np.maximum(covariance.diagonal(axis1=1, axis2=2), 1e-12).reshape(mean.shape)
        middle, stretch = self._stretched(mean, np.sqrt(variance), tasks)
        flat = stretch.reshape(len(mean), -1)
        return middle, self._noise_at(mean, tasks) * stretch**2, covariance * flat[:, :, None] * flat[:, None, :]

    def predict(self, points: Floats, tasks: Indices, noise: bool = False) -> Estimate:
        """point x task: the truth, or one new reading."""
        mean, covariance = self.posterior.predict(self.sites(points, NEW_BLOCK if noise else AVERAGE_BLOCK), tasks)
        is_graded = self._is_graded[tasks]
        bent, additive = np.moveaxis((noise & ~is_graded[:, None]) * self.posterior.hyper.noise[:, None, tasks], 3, 0)
        sd = np.sqrt(tuning.WIDENING**2 * covariance.diagonal(axis1=2, axis2=3) + bent)
        return _estimate(mean, sd, np.sqrt(additive), *self._scales_of(tasks), is_graded)

    def sampler(self, tasks: Indices, count: int, rng: np.random.Generator) -> Callable[..., Floats]:
        """At least `count` truths. Given points and a block, they give draw x point x task, in lab units."""
        paths = self.posterior.paths(-(-count // self.posterior.members), rng, tuning.WIDENING)
        scales, is_graded = self._scales_of(tasks)[0], self._is_graded[tasks]

        def sample(points: Floats, block: float | Floats = AVERAGE_BLOCK) -> Floats:
            # Each member has its turn, so any run of draws is a fair sample.
            values = scales.to_lab(paths(self.sites(points, block), tasks).swapaxes(0, 1))
            values = np.where(is_graded, ndtr(values), values) if is_graded.any() else values
            return values.reshape(len(values) * self.posterior.members, len(points), len(tasks))

        return sample

    def draws(self, points: Floats, tasks: Indices, count: int, rng: np.random.Generator) -> Floats:
        """draw x point x task, each on its member's own scale: the first task's truth, and readings of the rest."""
        truth = self.posterior.paths(-(-count // self.posterior.members), rng)(self.sites(points), tasks)
        noise = np.sqrt(self._noise_at(np.zeros(1), tasks))[:, None] * (np.arange(len(tasks)) > 0)
        return np.concatenate(truth + noise * rng.standard_normal(truth.shape))

    def condition(self, points: Floats, tasks: Indices, values: Floats, variance: float | None = None) -> Surrogate:
        """As if these readings (point x task, in the model's units) were in, with this noise or the usual one."""
        own, common = self._conversion(tasks)
        values = own.to_model(common.to_lab(values))
        noise = self._noise_at(values, tasks) if variance is None else variance
        readings = gp.Measurements.on_grid(self.sites(points), tasks, values, noise)
        return replace(self, posterior=self.posterior.condition(readings))

    def noise(self, tasks: Indices) -> Floats:
        """member x task: the standard deviation of a middling reading, in lab units."""
        own, middling = self._scales_of(tasks)[0], np.zeros(1)
        return (np.sqrt(self._noise_at(middling, tasks)) / own.with_slope(own.to_lab(middling))[1])[:, 0]

    def typical_noise(self, tasks: Indices) -> Floats:
        """The variance of a middling reading of each task, in about the model's units."""
        return self._noise_at(np.zeros(1), tasks).mean(axis=(0, 1))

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

        common, is_graded = self.units.each(lambda field: field[data.task, None]), self._is_graded[data.task, None]
        sd = np.sqrt(tuning.WIDENING**2 * variance + bent * ~is_graded[:, 0])
        estimate = _estimate(chosen(mean), chosen(sd), chosen(np.sqrt(additive)), own.each(chosen), common, is_graded)
        return Estimate(*(part[:, 0] for part in estimate))

    @cached_property
    def _is_graded(self) -> Mask:
        """For each task."""
        return self.sites.is_graded

    @cached_property
    def _scales(self) -> dict[bytes, tuple[gp.Scale, gp.Scale]]:
        return {}

    def _scales_of(self, tasks: Indices) -> tuple[gp.Scale, gp.Scale]:
        """The members' (member x 1 x task), and the common one."""
        if (key := tasks.tobytes()) not in self._scales:
            self._scales[key] = self.scales.each(lambda f: f[:, None, tasks]), self.units.each(lambda f: f[tasks])
        return self._scales[key]

    def _conversion(self, tasks: Indices) -> tuple[gp.Scale, gp.Scale]:
        """As `_scales_of`, for the way into the model's units. A grade's hidden value is alike in all the members.

        By way of its chance, one member with little noise would spread the pool so widely that anything might pass.
        """
        own, common = self._scales_of(tasks)
        return common.where(self._is_graded[tasks], own) if self._is_graded[tasks].any() else own, common

    def _stretched(self, mean: Floats, sd: Floats, tasks: Indices) -> tuple[Floats, Floats]:
        """The means in the model's units, and the change of scale across one deviation on either side."""
        own, common = self._conversion(tasks)
        low, middle, high = common.to_model(own.to_lab(np.array([mean - sd, mean, mean + sd])))
        return middle, np.maximum(high - low, 1e-9) / (2 * sd)


def _middle(values: Floats) -> Floats:
    """The mean of the middle half of the members, which the few that believe a wild reading cannot move."""
    quarter = len(values) // 4
    return np.sort(values, axis=0)[quarter : len(values) - quarter].mean(axis=0)


def _estimate(mean: Floats, sd: Floats, additive: Floats, own: gp.Scale, common: gp.Scale, is_graded: Mask) -> Estimate:
    """Of the mixture of the members' normal distributions (member x point x task), each on its own scale.

    `additive` is the deviation of a noise in lab units.
    """
    own, additive = own.each(lambda field: np.broadcast_to(field, mean.shape)), np.broadcast_to(additive, mean.shape)
    ranges = []
    for start in range(0, max(mean.shape[1], 1), _CHUNK):
        chunk = itemgetter((slice(None), slice(start, start + _CHUNK)))
        nodes = own.each(chunk).to_lab(chunk(mean) + chunk(sd) * _NODES[:, None, None, None])
        nodes += chunk(additive) * _OTHER_NODES[:, None, None, None]
        nodes = nodes.reshape(len(_NODES) * len(mean), *nodes.shape[2:])
        ranges.append(np.quantile(nodes, [0.05, 0.95], axis=0, method="midpoint"))
    low, high = np.concatenate(ranges, axis=1)
    middle = common.to_lab(_middle(common.to_model(own.to_lab(mean)))).clip(low, high)
    if is_graded.any():
        chance = ndtr(own.to_lab(mean) / np.hypot(1, sd * own.span)).mean(axis=0)
        ends = np.minimum(ndtr(low), chance), np.maximum(ndtr(high), chance)
        middle, low, high = np.where(is_graded, [chance, *ends], [middle, low, high])
    return Estimate(middle, (high - low) / (_NODES[-2] + _NODES[-3]), low, high)
