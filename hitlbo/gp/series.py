"""The readings that share a scale, as each member sees them: its choice of scale, and each reading's likelihood."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices, Mask
from hitlbo.gp.bends import Bends
from hitlbo.gp.likelihoods import Cavity, Censored, Contaminated, Gaussian
from hitlbo.gp.loss import Evaluation, StandIns
from hitlbo.gp.measurements import NOISE_FLOOR
from hitlbo.gp.readings import Assay, Readings, graded
from hitlbo.gp.scales import Scale
from hitlbo.gp.structure import Structure


class Series:
    """`rows` are its places among the readings of its output. The sampler hears those that are `fitted`."""

    def __init__(
        self, structure: Structure, readings: Readings, rows: Indices, fitted: Indices, assay: Assay, members: int
    ) -> None:
        own = _above_zero(readings.take(rows)) if assay.log else readings.take(rows)
        self._cut = None
        if assay.levels:
            own, self._cut = graded(own, assay)
        self.rows, self._members = rows, np.arange(members)
        self._parts = _likelihoods(structure, own, assay, members)
        self._bends, self._direction = Bends(own, assay), assay.direction
        self._fitted, self._places = _common(rows, fitted)
        self._fitted_parts = self._parts_among(fitted)
        # A bound has a chance, and no density.
        self._is_dense = (own.side == 0) & np.isin(rows, fitted)
        self._chosen = np.full(members, self._bends.log_prior.argmax())
        self.scale = self._scale_among(self._bends.standardised(self._believed))
        self.mean_stretch = np.ones((members, 1))

    @property
    def doubt(self) -> Floats:
        """member x reading: the chance that it is an accident."""
        return self._gathered([likelihood.doubt for _, likelihood in self._parts])

    def stand_ins(self) -> StandIns:
        parts = [likelihood.stand_ins(self.scale) for _, likelihood in self._parts]
        stand_ins, believed = StandIns(*map(self._gathered, zip(*parts, strict=True))), self._believed
        total, count = (stand_ins.stretch * believed).sum(axis=1, keepdims=True), believed.sum(axis=1, keepdims=True)
        self.mean_stretch = np.where(count, total / np.maximum(count, 1), self.scale.span**-2.0)
        return stand_ins._replace(stretch=stand_ins.stretch / self.mean_stretch)

    def update(self, cavity: Cavity, rng: np.random.Generator, heard: Indices | None = None) -> None:
        """`cavity` is of the output's readings that are `heard`: by default, the fitted ones."""
        parts = self._fitted_parts if heard is None else self._parts_among(heard)
        for (own, places), (_, likelihood) in zip(parts, self._parts, strict=True):
            if len(own):
                likelihood.update(own, cavity.take(places), self.scale, rng)

    def draw_scale(
        self, found: Evaluation, values: Floats, noise: Floats, power: float, rng: np.random.Generator
    ) -> None:
        """A Gibbs step, from the loss that was `found` for stand-ins with these `values`, to this `power`."""
        bends, believed = self._bends, self._believed
        scales = bends.standardised(believed)
        if len(bends.log_prior) > 1:
            counted = believed & self._is_dense
            log_jacobian = counted @ bends.log_slopes - counted.sum(axis=1, keepdims=True) * np.log(scales.deviation)
            log_likelihood = log_jacobian - self._losses(scales, found, values) - bends.noise_penalty(scales, noise)
            height = bends.log_prior + power * log_likelihood
            # The largest of the heights plus Gumbel noise is a draw in proportion to their exponentials.
            self._chosen = (height + rng.gumbel(size=height.shape)).argmax(axis=1)
        self.scale = self._scale_among(scales)

    def log_weight(self, noise: Floats) -> Floats:
        """Of the fitted readings: each density's Jacobian, and each likelihood's own part."""
        log_slopes = self._bends.log_slopes[:, self._chosen].T - np.log(self.scale.deviation)
        own = self._gathered([likelihood.log_weight for _, likelihood in self._parts])
        total = (self._believed * self._is_dense * log_slopes + own)[:, self._fitted].sum(axis=1)
        return total - self._bends.noise_penalty(self.scale, noise)[:, 0]

    def final_scale(self, noise: Floats) -> Scale:
        """For a grade, lab units are the probit of its chance: how far the truth is past the cut, over the noise."""
        if self._cut is None:
            return self.scale
        stretch = self._direction / np.sqrt(noise.sum(axis=1, keepdims=True) + NOISE_FLOOR)
        return Scale.straight(-self._cut * stretch, stretch)

    def pull_on_noise(self, noise: Floats) -> Floats:
        return self._bends.noise_penalty_gradient(self.scale, noise)

    def keep(self, members: Indices) -> None:
        self._chosen, scale = self._chosen[members], self.scale
        self.scale = replace(scale, **{name: getattr(scale, name)[members] for name in ("bend", "centre", "deviation")})
        for _, likelihood in self._parts:
            likelihood.keep(members)

    def _losses(self, scales: Scale, found: Evaluation, values: Floats) -> Floats:
        """member x scale. With the covariance K held, this series' values v add v K^-1 v / 2 + v.pull to the loss."""
        places, bent = self._places, self._bends.bent[self._fitted]
        precision = found.precision.take(places, axis=1).take(places, axis=2)
        # How far a bound's stand-in lies beyond the bound stays as it is.
        bounds = (bent[:, self._chosen].T - self.scale.centre) / self.scale.deviation
        present = np.where(self._is_dense[self._fitted], values[:, places], bounds)
        pull = found.alpha[:, places] - (precision @ present[..., None])[..., 0]
        # v = (bent - centre) / deviation
        centre, weighed = scales.centre, precision @ bent
        square = np.einsum("mig,ig->mg", weighed, bent) - 2 * centre * weighed.sum(axis=1)
        square += centre**2 * precision.sum(axis=(1, 2))[:, None]
        linear = pull @ bent - centre * pull.sum(axis=1, keepdims=True)
        return square / (2 * scales.deviation**2) + linear / scales.deviation

    def _scale_among(self, scales: Scale) -> Scale:
        """member x 1, from member x scale."""
        at, bend = (self._members, self._chosen, None), scales.bend[self._chosen, None]
        return replace(scales, bend=bend, centre=scales.centre[at], deviation=scales.deviation[at])

    def _parts_among(self, heard: Indices) -> list[tuple[Indices, Indices]]:
        return [_common(self.rows[rows], heard) for rows, _ in self._parts]

    @property
    def _believed(self) -> Mask:
        return self._gathered([likelihood.believed for _, likelihood in self._parts])

    def _gathered(self, parts: Sequence[Any]) -> Any:
        """member x reading, from a part for each likelihood."""
        if len(parts) == 1:
            return parts[0]
        return np.hstack(parts)[:, np.argsort(np.concatenate([rows for rows, _ in self._parts]))]


def _likelihoods(
    structure: Structure, readings: Readings, assay: Assay, members: int
) -> list[tuple[Indices, Gaussian | Censored]]:
    """Each with the rows that it is for."""
    exact, bounded = np.flatnonzero(readings.side == 0), np.flatnonzero(readings.side)
    numbers, parts = readings.take(exact), list[tuple[Indices, Gaussian | Censored]]()
    if len(numbers) >= tuning.FEWEST_TO_DOUBT and np.ptp(numbers.value):
        parts.append((exact, Contaminated(numbers, members, assay, structure.support(numbers.sites))))
    else:
        parts.append((exact, Gaussian(numbers, members)))
    if len(bounded):
        value, side = readings.value[bounded], readings.side[bounded]
        other = readings.beyond[bounded] if readings.beyond is not None else side * np.inf
        parts.append((bounded, Censored(np.minimum(value, other), np.maximum(value, other), members)))
    return parts


def _common(rows: Indices, heard: Indices) -> tuple[Indices, Indices]:
    """The places, in each, of the rows that are in both."""
    return np.intersect1d(rows, heard, assume_unique=True, return_indices=True)[1:]


def _above_zero(readings: Readings) -> Readings:
    """On a log scale, a zero is a reading under what the instrument can see: half the smallest that it did see."""
    seen = readings.value > 0
    floor = readings.value[seen].min() / 2 if seen.any() else 1.0
    side = np.where(seen | (readings.side != 0), readings.side, -1)
    return replace(readings, value=np.where(seen, readings.value, floor), side=side)
