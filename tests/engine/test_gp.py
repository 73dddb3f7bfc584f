"""The Gaussian process against finite differences, scikit-learn, and covariances written out from their formulas."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import legendre
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from threadpoolctl import threadpool_info, threadpool_limits

from hitlbo import gp, tuning
from hitlbo.gp.loss import Loss, StandIns
from hitlbo.gp.structure import Hyperparameters
from hitlbo.problem import CHOICES

# Two numbers, a category of three levels, and a lot with two.
FEATURES = gp.Features(np.array([0, 1, 2, 2, 2, 3, 3]), np.arange(7) > 1, np.ones(7), ("label",))
NUMBERS = gp.Features(np.arange(2), np.zeros(2, dtype=bool), np.ones(2))
FIDELITIES = (1.0, 0.7, 0.2)
FIRST = np.array([0])
# A level for each source, and a weight of 0.6 ± 0.7 on the last column of a site.
BASIS = gp.Basis(np.tile([0.0, 0.6], (3, 1)), np.tile([[1.0, 0], [0, 0.5]], (3, 1, 1)))


def random_sites(rng, count):
    levels, lots = np.eye(3)[rng.integers(3, size=count)], np.eye(2)[rng.integers(2, size=count)]
    return np.hstack([rng.random((count, 2)), levels, lots, rng.normal(size=(count, 1))])


def latent_kernel(hyper, member, latent, a, b):
    def effects(sites):
        first, second = (legendre(degree)(2 * sites[:, :2] - 1) for degree in (1, 2))
        return np.hstack([first, sites[:, 2:7], second]) * np.sqrt(variances[[0, 1, 2, 3, 4, 5, 6, 0, 1]])

    weights, variances = hyper.weights[member, latent], hyper.variances[member, latent]
    return RBF(length_scale=(2 * weights) ** -0.5)(a[:, :7], b[:, :7]) + effects(a) @ effects(b).T


def dense_covariance(hyper, member, a, tasks_a, b, tasks_b):
    total = (1 + 0.5 * np.outer(a[:, 7], b[:, 7])) * (tasks_a[:, None] == tasks_b)
    for latent, loading in enumerate(hyper.loadings[member].T):
        total = total + np.outer(loading[tasks_a], loading[tasks_b]) * latent_kernel(hyper, member, latent, a, b)
    return total


def make(source_kernel="scaled", seed=0, count=30):
    """Two members, and ragged measurements that share sites."""
    rng, structure = np.random.default_rng(seed), gp.Structure(FEATURES, FIDELITIES, source_kernel)
    site, task = rng.integers(12, size=count), rng.integers(3, size=count)
    data = gp.Measurements(
        random_sites(rng, 12), site, task, rng.normal(size=(2, count)), 0.02 + rng.random((2, count))
    )
    return rng, structure, 0.6 * rng.normal(size=(2, structure.size)), data


@pytest.mark.parametrize("source_kernel", CHOICES["source_kernel"])
def test_loss_is_the_log_density_and_its_gradient_matches_finite_differences(source_kernel):
    rng, structure, vectors, data = make(source_kernel)
    sites, hyper = data.sites[data.site], structure.unpack(vectors)
    stand_ins = StandIns(data.value, rng.random((2, 30)) < 0.8, 2 * rng.random((2, 30)), data.noise / 10)
    loss = Loss(structure, BASIS, sites, data.task)
    found = loss(vectors, stand_ins, np.zeros_like)
    for member in range(2):
        constant, stretched = hyper.noise[member, data.task].T
        noise = (constant + stretched * stand_ins.stretch[member]) * stand_ins.is_noisy[member]
        noise += stand_ins.variance[member] + gp.NOISE_FLOOR
        covariance = dense_covariance(hyper, member, sites, data.task, sites, data.task) + np.diag(noise)
        density = multivariate_normal(0.6 * sites[:, 7], covariance).logpdf(data.value[member])
        assert found.loss[member] == pytest.approx(-density - 15 * np.log(2 * np.pi))
    slopes = approx_fprime(vectors[0], lambda own: loss(np.array([own, own]), stand_ins, np.zeros_like).loss[0], 1e-6)
    np.testing.assert_allclose(found.gradient[0], slopes, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("source_kernel", CHOICES["source_kernel"])
def test_source_kernels_follow_their_formulas(source_kernel):
    rng, structure, vectors, _ = make(source_kernel)
    hyper, sites = structure.unpack(vectors), random_sites(rng, 4) * (np.arange(8) < 7)
    loadings = hyper.loadings[0]
    shared = loadings[0, 0] ** 2 * latent_kernel(hyper, 0, 0, sites, sites)
    for s, t in itertools.product(range(3), repeat=2):
        if source_kernel in ("scaled", "miso"):
            slopes = loadings[:, 0] / loadings[0, 0] if source_kernel == "scaled" else np.ones(3)
            own = loadings[s, s] ** 2 * latent_kernel(hyper, 0, s, sites, sites) if s == t != 0 else 0
            expected = slopes[s] * slopes[t] * shared + own
        else:
            variance = (loadings[1, 1] / (1 - FIDELITIES[1])) ** 2
            other = latent_kernel(hyper, 0, 0 if source_kernel == "downsampling" else 1, sites, sites)
            expected = shared + (1 - FIDELITIES[s]) * (1 - FIDELITIES[t]) * variance * other
        actual = dense_covariance(hyper, 0, sites, np.full(4, s), sites, np.full(4, t))
        np.testing.assert_allclose(actual - (s == t), expected, atol=1e-12)


def test_one_task_agrees_with_scikit_learn():
    rng = np.random.default_rng(4)
    sites, values, new = rng.random((20, 2)), rng.normal(size=20), rng.random((7, 2))
    hyper = Hyperparameters(np.array([[[9.0, 2.0]]]), np.zeros((1, 1, 2)), np.array([[[1.3]]]), np.zeros((1, 1, 2)))
    data = gp.Measurements.on_grid(sites, FIRST, values[None, :, None], 0.04)
    mean, covariance = gp.Posterior.given(gp.Structure(NUMBERS), gp.Basis.constant(1), hyper, data).predict(new, FIRST)
    kernel = 1.3**2 * RBF([18**-0.5, 0.5]) + ConstantKernel(tuning.MEAN_VARIANCE)
    other = GaussianProcessRegressor(kernel, alpha=0.04, optimizer=None).fit(sites, values)
    np.testing.assert_allclose(
        [mean.ravel(), covariance.ravel() ** 0.5], other.predict(new, return_std=True), atol=1e-8
    )


@pytest.mark.parametrize("seed", range(3))
def test_posterior_and_its_paths_match_dense_algebra_whether_built_at_once_or_conditioned(seed):
    rng, structure, vectors, data = make(seed=seed)
    hyper, new, tasks, sites = structure.unpack(vectors), random_sites(rng, 2), np.array([0, 2]), data.sites[data.site]
    wanted = np.repeat(new, 2, axis=0), np.tile(tasks, 2)
    cross = dense_covariance(hyper, 1, *wanted, sites, data.task)
    gain = cross @ np.linalg.inv(
        dense_covariance(hyper, 1, sites, data.task, sites, data.task) + np.diag(data.noise[1])
    )
    mean = 0.6 * wanted[0][:, 7] + gain @ (data.value[1] - 0.6 * sites[:, 7])
    covariance = dense_covariance(hyper, 1, *wanted, *wanted) - gain @ cross.T
    early = np.arange(len(data)) < 20
    stepwise = gp.Posterior.given(structure, BASIS, hyper, data.take(early)).condition(data.take(~early))
    for posterior in (gp.Posterior.given(structure, BASIS, hyper, data), stepwise):
        np.testing.assert_allclose(posterior.mean(new, tasks)[1].ravel(), mean, atol=1e-7)
        np.testing.assert_allclose(posterior.predict(new, tasks)[1][1, 0], covariance[:2, :2], atol=1e-7)
        np.testing.assert_allclose(posterior.joint(new, tasks)[1][1], covariance, atol=1e-7)
    for widening in (1, 2):
        draws = np.vstack([stepwise.paths(400, rng, widening)(new, tasks)[1].reshape(400, 4) for _ in range(50)])
        np.testing.assert_allclose(draws.mean(axis=0), mean, atol=0.04 * widening * covariance.max() ** 0.5)
        np.testing.assert_allclose(np.cov(draws.T) / widening**2, covariance, atol=0.06 * covariance.max())


def test_a_path_is_one_function_in_every_call():
    rng, structure, vectors, data = make()
    paths, sites = gp.Posterior.given(structure, BASIS, structure.unpack(vectors), data).paths(3, rng), data.sites
    np.testing.assert_allclose(paths(sites, FIRST)[:, :, 5:], paths(sites[5:], FIRST), atol=1e-4)


def test_held_out_equals_refitting_without_the_measurements():
    _, structure, vectors, data = make()
    hyper, rows = structure.unpack(vectors), np.array([5])
    rest = gp.Posterior.given(structure, BASIS, hyper, data.take(np.arange(len(data)) != 5))
    mean, covariance = rest.predict(data.sites[data.site[rows]], data.task[rows])
    held_mean, held_covariance = gp.Posterior.given(structure, BASIS, hyper, data).held_out(rows)
    assert held_mean.ravel() == pytest.approx(mean.ravel())
    assert held_covariance.ravel() == pytest.approx(covariance.ravel() + data.noise[:, 5])


@pytest.mark.parametrize("bend", [-9.0, -0.3, 0.0, 2.0, 14.0])
@pytest.mark.parametrize("span", [40.0, -0.001])
def test_a_scale_can_be_undone_and_its_slope_is_its_derivative(bend, span):
    scale = gp.Scale(*np.array([3.0, span, bend, 0.4, 0.2, 7, 0]))
    values = 3 + span * np.array([-0.5, 0.01, 0.3, 0.99, 2.5])
    standard, slope = scale.with_slope(values)
    assert (np.diff(standard) > 0).all()
    np.testing.assert_allclose(scale.to_lab(standard), values, rtol=1e-9)
    np.testing.assert_allclose((scale.to_model(values + 1e-6 * span) - standard) / (1e-6 * abs(span)), slope, rtol=1e-2)


def test_a_bend_of_the_readings_own_ratio_is_their_logarithm():
    values = np.array([0.2, 3, 50, 2000])
    scale = gp.Scale(*np.array([0.2, 1999.8, np.log(1e4), 0, 1, 7, 0]))
    np.testing.assert_allclose(scale.to_model(values), np.log(values / 0.2) / np.log(1e4), atol=1e-12)
    assert replace(scale, reach_up=np.array(25.0)).to_lab(np.array(2.0)) == pytest.approx(2e7)


def test_the_thread_count_returns_when_two_callers_overlap():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = gp.one_thread(), gp.one_thread()
    with threadpool_limits(2, user_api="blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
