"""Joins the members of every output into one Gaussian process, in which objectives may move together.

Each objective is a mix of all the objectives' latent functions, by the square root of a correlation matrix. That is the
correlation of their left-out errors, shrunk by as much as each member draws: often all the way.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats, Indices
from hitlbo.gp.basis import Basis
from hitlbo.gp.measurements import Measurements
from hitlbo.gp.posterior import Posterior
from hitlbo.gp.sampling import Members, fitted_rows
from hitlbo.gp.structure import Hyperparameters, Structure

_FEWEST_PAIRS = 4


def joined(
    structure: Structure,
    basis: Basis,
    outputs: Sequence[Members],
    coupled: Indices,
    shares_kernel: bool,
    rng: np.random.Generator,
) -> Posterior:
    """`coupled` lists the outputs that may move together. The measurements are those of each output in turn."""
    count = len(outputs)
    parts = [replace(own.data, task=own.data.task * count + output) for output, own in enumerate(outputs)]
    data = reduce(Measurements.joined, parts)
    sites, site = np.unique(data.sites, axis=0, return_inverse=True)
    data = replace(data, sites=sites, site=site.ravel()[data.site])
    hypers, members = [own.hyper for own in outputs], len(data.value)
    if shares_kernel and len(coupled):
        hypers = _with_one_kernel(hypers, coupled)
    apart = _mixed(hypers, np.tile(np.eye(count), (members, 1, 1)))
    if len(coupled) < 2:
        return Posterior.given(structure, basis, apart, data)
    fitted = data.take(fitted_rows(data.sites[data.site], data.task // count))
    independent = Posterior.given(structure, basis, apart, fitted)
    roots = _roots(_correlation(independent, count, coupled))
    heights = [independent.log_likelihood + tuning.LOG_ODDS_INDEPENDENT]
    heights += [
        Posterior.given(structure, basis, _mixed(hypers, root[None]), fitted).log_likelihood for root in roots[1:]
    ]
    chosen = (heights + rng.gumbel(size=(len(roots), members))).argmax(axis=0)
    return Posterior.given(structure, basis, _mixed(hypers, roots[chosen]), data)


def _with_one_kernel(hypers: list[Hyperparameters], coupled: Indices) -> list[Hyperparameters]:
    """The geometric mean of the objectives' kernels."""
    weights, variances = (np.exp(np.log([hypers[own][part][:, 0] for own in coupled]).mean(axis=0)) for part in (0, 1))
    hypers = [Hyperparameters(*map(np.copy, hyper)) for hyper in hypers]
    for own in coupled:
        hypers[own].weights[:, 0], hypers[own].variances[:, 0] = weights, variances
    return hypers


def _correlation(independent: Posterior, count: int, coupled: Indices) -> Floats:
    """Between the outputs' standardised left-out errors on the primary source, at the sites that they share."""
    data = independent.data
    errors, read = np.zeros((2, len(data.sites), count))
    primary = np.isin(data.task, coupled)
    at = data.site[primary], data.task[primary]
    np.add.at(errors, at, (independent.alpha / np.sqrt(independent.precisions)).mean(axis=0)[primary])
    read[at] = 1
    squares = (errors**2).T @ read
    correlation = errors.T @ errors / np.sqrt(np.maximum(squares * squares.T, 1e-24))
    return np.where(np.eye(count), 1, correlation * (read.T @ read >= _FEWEST_PAIRS))


def _roots(correlation: Floats) -> Floats:
    """For each shrinkage, a mixing whose rows have unit length."""
    shares = np.array(tuning.CORRELATION_SHARES)[:, None, None]
    variances, directions = np.linalg.eigh(shares * correlation + (1 - shares) * np.eye(len(correlation)))
    roots = directions * np.sqrt(variances.clip(1e-3))[:, None] @ directions.transpose(0, 2, 1)
    roots *= (correlation != 0) & (np.abs(roots) > 1e-12)
    return roots / np.linalg.norm(roots, axis=2, keepdims=True)


def _mixed(hypers: Sequence[Hyperparameters], mixing: Floats) -> Hyperparameters:
    """A task is source * outputs + output, and the latents are those of each output in turn."""
    (members, sources, latents), count = hypers[0].loadings.shape, len(hypers)
    # A latent's variance grows with its trend. Each is borrowed at the variance of the borrower's own.
    deviations = np.sqrt([1 + hyper.variances[:, 0].sum(axis=1) / 2 for hyper in hypers]).T
    mixing = mixing * deviations[:, :, None] / deviations[:, None, :]
    loadings = np.zeros((members, sources, count, count, latents))
    for output, hyper in enumerate(hypers):
        loadings[:, :, output, output] = hyper.loadings
        loadings[:, :, output, :, 0] = hyper.loadings[:, :, :1] * mixing[:, None, output]
    return Hyperparameters(
        weights=np.concatenate([hyper.weights for hyper in hypers], axis=1),
        variances=np.concatenate([hyper.variances for hyper in hypers], axis=1),
        loadings=loadings.reshape(members, sources * count, -1),
        noise=np.stack([hyper.noise for hyper in hypers], axis=2).reshape(members, -1, 2),
    )
