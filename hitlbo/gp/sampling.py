"""Draws the members of one output: sets of hyperparameters, each with its own scale and its own doubts.

This is sequential Monte Carlo (Del Moral et al. 2006). The members start from the prior, and the likelihood is raised
to a power that grows to 1. They follow Langevin dynamics with momentum, all in one batch. Every few steps they redraw
their scales, revise their likelihoods, and are resampled. Nothing is carried over from an earlier fit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices
from hitlbo.gp.basis import Basis
from hitlbo.gp.likelihoods import Cavity
from hitlbo.gp.loss import Evaluation, Loss, StandIns, diagonal
from hitlbo.gp.measurements import Measurements
from hitlbo.gp.posterior import Posterior
from hitlbo.gp.readings import Assay, Readings
from hitlbo.gp.scales import Scale
from hitlbo.gp.series import Series
from hitlbo.gp.structure import Hyperparameters, Structure

Tick = Callable[[], None]

# A step costs the cube of the readings used, and a few hundred settle the hyperparameters.
MOST_FITTED = 200
# In prior standard deviations. Keeps a step away from overflow.
_REACH = 5.0
_FASTEST = 3.0


class Members(NamedTuple):
    """Of one output. Its tasks are its sources, and its measurements are the readings, in their order."""

    hyper: Hyperparameters
    data: Measurements
    scale: Scale  # member x source
    doubt: Floats  # for each reading, the chance that it is an accident

    def exactly(self, scale: Scale) -> Members:
        """For an output that is its basis alone, on this scale."""
        hyper = self.hyper._replace(loadings=0 * self.hyper.loadings, noise=0 * self.hyper.noise)
        return self._replace(hyper=hyper, scale=scale.each(lambda field: np.full(hyper.noise.shape[:2], field)))


def sample_members(
    structure: Structure,
    basis: Basis,
    readings: Readings,
    assays: Sequence[Assay],
    count: int,
    rng: np.random.Generator,
    tick: Tick,
) -> Members:
    """`tick` is called at every step, so that the caller can show progress or cancel."""
    fitted = fitted_rows(readings.sites, readings.source)
    output = _Output(structure, readings, fitted, assays, count)
    # A Latin hypercube of the prior, so that even a few members cover each entry's range.
    strata = rng.permuted(np.tile(np.arange(count), (structure.size, 1)), axis=1).T
    vectors = ndtri((strata + 0.5) / count)
    # Equal readings would only say that nothing can ever differ.
    if len(np.unique(np.column_stack([readings.value, readings.side]), axis=0)) > 1 - bool(assays[0].levels):
        loss = Loss(structure, basis, readings.sites[fitted], readings.source[fitted])
        vectors = _anneal(loss, output, fitted, vectors, rng, tick)
    # Only a primary reading could show that a source reads backwards. Till then, such members only blur the mean.
    hyper = structure.unpack(structure.forwards(vectors) if readings.source.all() else vectors)
    if len(fitted) < len(readings):
        _hear_the_rest(structure, basis, hyper, output, fitted, rng)
    data = output.measurements(hyper)
    return Members(output.with_lab_noise(hyper), data, output.scale(hyper), output.doubt)


def fitted_rows(sites: Floats, source: Indices) -> Indices:
    """Whole sites, so that replicates and paired sources stay together, taken from each source in turn."""
    if len(sites) <= MOST_FITTED:
        return np.arange(len(sites))
    site = np.unique(sites, axis=0, return_inverse=True)[1].ravel()
    shuffled = np.random.default_rng(0).permutation(site.max() + 1)
    turn = np.full(len(shuffled), np.inf)
    for own in np.unique(source):
        used = shuffled[np.isin(shuffled, site[source == own])]
        turn[used] = np.minimum(turn[used], np.arange(len(used)))
    return np.sort(np.lexsort((site, turn[site]))[:MOST_FITTED])


class _Output:
    """The series of one output. Only the scaled kernel can relate sources that have scales of their own."""

    def __init__(
        self, structure: Structure, readings: Readings, fitted: Indices, assays: Sequence[Assay], members: int
    ) -> None:
        self._series_of = np.arange(structure.sources) * (structure.source_kernel == "scaled")
        self._readings, self._fitted, owner = readings, fitted, self._series_of[readings.source]
        owners = range(self._series_of.max() + 1)
        self.series = [
            Series(structure, readings, np.flatnonzero(owner == own), fitted, assays[own], members) for own in owners
        ]
        self._is_graded = [bool(assay.levels) for assay in assays]
        self._order = np.argsort(np.concatenate([series.rows for series in self.series]))

    def stand_ins(self, rows: Indices) -> StandIns:
        parts = zip(*(series.stand_ins() for series in self.series), strict=True)
        return StandIns(*(np.hstack(part)[:, self._order[rows]] for part in parts))

    def pull_on_noise(self, noise: Floats) -> Floats:
        pull = np.zeros(noise.shape)
        for source, series in enumerate(self.series):
            pull[:, source] = series.pull_on_noise(noise[:, source])
        return pull

    def log_weight(self, noise: Floats) -> Floats:
        """What must be added to the stand-ins' log likelihood to give that of the readings."""
        return np.sum([series.log_weight(noise[:, source]) for source, series in enumerate(self.series)], axis=0)

    def update(self, found: Evaluation, stand_ins: StandIns, power: float, rng: np.random.Generator) -> None:
        cavity = _cavity(stand_ins, found, found.learned)
        for source, series in enumerate(self.series):
            series.update(cavity, rng)
            series.draw_scale(found, stand_ins.value, found.noise[:, source], power, rng)

    def keep(self, members: Indices) -> None:
        for series in self.series:
            series.keep(members)

    def with_lab_noise(self, hyper: Hyperparameters) -> Hyperparameters:
        """With the second part of each noise as a variance in lab units. Error bars replace it, if most have one."""
        noise, errors = hyper.noise.copy(), self._readings.error
        for source, own in enumerate(self._series_of):
            noise[:, source, 1:] /= self.series[own].mean_stretch
            if self._is_graded[own]:
                noise[:, source] = hyper.noise[:, source].sum(axis=1, keepdims=True) * [1, 0]
            bars = errors[self._readings.source == source]
            if 2 * np.isfinite(bars).sum() > len(bars):
                noise[:, source] = 0, np.nanmedian(bars) ** 2
        return hyper._replace(noise=noise)

    def measurements(self, hyper: Hyperparameters) -> Measurements:
        readings, stand_ins = self._readings, self.stand_ins(np.arange(len(self._readings)))
        sites, site = np.unique(readings.sites, axis=0, return_inverse=True)
        noise = stand_ins.noise(stand_ins.learned(hyper.noise[:, readings.source]))
        return Measurements(sites, site.ravel(), readings.source, stand_ins.value, noise)

    def scale(self, hyper: Hyperparameters) -> Scale:
        scales = [self.series[own].final_scale(hyper.noise[:, source]) for source, own in enumerate(self._series_of)]
        return Scale.stacked(scales).each(lambda field: field[:, 0])

    @property
    def doubt(self) -> Floats:
        return np.hstack([series.doubt for series in self.series]).mean(axis=0)[self._order]


def _anneal(
    loss: Loss, output: _Output, rows: Indices, vectors: Floats, rng: np.random.Generator, tick: Tick
) -> Floats:
    """At equilibrium the mean squared gradient is the curvature, so the members set each entry's step together."""
    steps, kept, every = tuning.LANGEVIN_STEPS, tuning.MOMENTUM_KEPT, tuning.GIBBS_EVERY
    momentum, curvature = rng.standard_normal(vectors.shape), np.zeros(vectors.shape[1])
    stand_ins, power = output.stand_ins(rows), 0.0
    for step in range(steps):
        tick()
        found = loss(vectors, stand_ins, output.pull_on_noise)
        gradient = found.gradient
        if step % every == 0:
            earlier, power = power, min((step + every) / (tuning.ANNEALING * steps), 1) ** tuning.ANNEALING_POWER
            height = output.log_weight(found.noise) - found.loss
            output.update(found, stand_ins, power, rng)
            vectors = _with_sign_redrawn(loss, vectors, found, stand_ins, power, rng)
            # A member can be trapped where a spike leaves no gradient, far below the others.
            behind = np.maximum(np.sort(height)[-1 - len(height) // 4] - height - tuning.STRAGGLING, 0)
            survivors = resampled((power - earlier) * height - behind * (step > 2 * every), rng)
            vectors, gradient, momentum = vectors[survivors], gradient[survivors], momentum[survivors]
            output.keep(survivors)
            stand_ins = output.stand_ins(rows)
        gradient = power * gradient + vectors
        curvature += ((gradient**2).mean(axis=0) - curvature) / min(step + 1, tuning.CURVATURE_MEMORY)
        size = tuning.LANGEVIN_STEP / np.sqrt(curvature.clip(1, tuning.CURVATURE_CEILING if power < 1 else None))
        momentum = (momentum - size * gradient).clip(-_FASTEST, _FASTEST)
        refreshed = kept * momentum + np.sqrt(1 - kept**2) * rng.standard_normal(vectors.shape)
        vectors, momentum = (vectors + size * (momentum + refreshed) / 2).clip(-_REACH, _REACH), refreshed
    return vectors


def _with_sign_redrawn(
    loss: Loss, vectors: Floats, found: Evaluation, stand_ins: StandIns, power: float, rng: np.random.Generator
) -> Floats:
    """A Gibbs step on whether one cheap source reads backwards, which small steps would seldom find."""
    structure = loss.structure
    if structure.sources == 1 or structure.source_kernel != "scaled":
        return vectors
    source = int(rng.integers(1, structure.sources))
    # The opposite slope is as likely as the opposite readings, which turn the sign of their product with the rest.
    own = stand_ins.value * (loss.source == source)
    with_rest = (own * (found.alpha - (found.precision @ own[..., None])[..., 0])).sum(axis=1)
    other = structure.reversed(vectors, source)
    log_odds = 2 * power * with_rest + (vectors**2 - other**2).sum(axis=1) / 2
    return np.where((rng.logistic(size=len(vectors)) < log_odds)[:, None], other, vectors)


def resampled(log_weights: Floats, rng: np.random.Generator) -> Indices:
    """Systematic resampling, with the weights truncated so that no one member takes all (Ionides 2008)."""
    weights, count = np.exp(log_weights - log_weights.max()), len(log_weights)
    total = np.minimum(weights, np.sqrt(count) * weights.mean()).cumsum()
    return np.searchsorted(total, (np.arange(count) + rng.random()) / count * total[-1]).clip(0, count - 1)


def _hear_the_rest(
    structure: Structure,
    basis: Basis,
    hyper: Hyperparameters,
    output: _Output,
    fitted: Indices,
    rng: np.random.Generator,
) -> None:
    """Among so many readings a dud or a bound bends the fit little, so the fitted ones can speak for all the others."""
    data = output.measurements(hyper)
    posterior, rest = (
        Posterior.given(structure, basis, hyper, data.take(fitted)),
        np.setdiff1d(range(len(data)), fitted),
    )
    mean, covariance = posterior.predict(data.sites, np.arange(structure.sources))
    at = slice(None), data.site[rest], data.task[rest]
    cavity = Cavity(
        mean[at],
        diagonal(covariance)[at],
        output.stand_ins(rest).learned(hyper.noise[:, data.task[rest]]),
        np.ones(mean[at].shape),
    )
    for _ in range(3):
        for series in output.series:
            series.update(cavity, rng, rest)


def _cavity(stand_ins: StandIns, found: Evaluation, learned: Floats) -> Cavity:
    """The misfit leaves the reading itself out, or one wild value would excuse itself by widening every prediction."""
    alpha, precisions = found.alpha, diagonal(found.precision)
    variance = np.maximum(1 / precisions - stand_ins.noise(learned), 1e-9)
    others = found.squares[:, None] - alpha**2 / precisions
    misfit = np.maximum(others, 0) / max(alpha.shape[1] - 1, 1)
    return Cavity(stand_ins.value - alpha / precisions, variance, learned, misfit)
