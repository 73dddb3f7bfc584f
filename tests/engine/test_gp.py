"""The Gaussian process against finite differences, scikit-learn, and covariances written out from their formulas."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import legendre
from scipy.stats import multivariate_normal, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from threadpoolctl import threadpool_info, threadpool_limits

from hitlbo import gp, tuning
from hitlbo.gp import bounds
from hitlbo.gp.likelihood import Loss
from hitlbo.gp.structure import Hyperparameters
from hitlbo.problem import CHOICES

# Two numbers and a category of three levels.
FEATURES = gp.Features(np.array([0, 1, 2, 2, 2]), np.array([0, 0, 1, 1, 1], dtype=bool), np.ones(5))
NUMBERS = gp.Features(np.arange(2), np.zeros(2, dtype=bool), np.ones(2))
FIDELITIES = (1.0, 0.7, 0.2)
VARIANTS = list(itertools.product(CHOICES["objective_model"], CHOICES["source_kernel"]))
FIRST = np.array([0])


def random_sites(rng, count):
    return np.hstack([rng.random((count, 2)), np.eye(3)[rng.integers(3, size=count)]])


def ragged_data(rng, tasks, count=30):
    known = np.where(rng.random(count) < 0.2, 0.05, np.nan)
    site, task = rng.integers(12, size=count), rng.integers(tasks, size=count)
    return gp.Measurements(random_sites(rng, 12), site, task, rng.normal(size=count), known, np.zeros(count))


def main_effects(sites):
    polynomials = [legendre(degree)(2 * sites[:, :2] - 1) for degree in (1, 2)]
    return np.hstack([*polynomials, sites[:, 2:5]]) / np.sqrt(3)


def plain_hyper(weights, amplitude, noise):
    kernel = {"weights": np.array([weights]), "trend": np.zeros((1, 1))}
    return Hyperparameters(kernel, np.array([[amplitude]]), np.array([noise]))


def latent_kernel(hyper, latent, a, b):
    local = RBF(length_scale=(2 * hyper.kernel["weights"][latent]) ** -0.5)(a, b)
    return local + hyper.kernel["trend"][latent] * main_effects(a) @ main_effects(b).T


def dense_covariance(hyper, a, tasks_a, b, tasks_b):
    total = tuning.MEAN_VARIANCE * (tasks_a[:, None] == tasks_b)
    for latent, loading in enumerate(hyper.loadings.T):
        total = total + np.outer(loading[tasks_a], loading[tasks_b]) * latent_kernel(hyper, latent, a, b)
    return total


def noisy_covariance(hyper, data):
    sites = data.sites[data.site]
    noise = np.where(np.isnan(data.known_variance), hyper.noise[data.task], data.known_variance) + gp.NOISE_FLOOR
    return dense_covariance(hyper, sites, data.task, sites, data.task) + np.diag(noise)


def make(objective_model="latent-factor", source_kernel="scaled", seed=0):
    rng = np.random.default_rng(seed)
    structure = gp.Structure(FEATURES, 2, 1, FIDELITIES, objective_model, source_kernel)
    return rng, structure, 0.6 * rng.normal(size=structure.size), ragged_data(rng, 9)


@pytest.mark.parametrize(("objective_model", "source_kernel"), VARIANTS)
def test_loss_is_the_log_density_and_its_gradient_matches_finite_differences(objective_model, source_kernel):
    _, structure, vector, data = make(objective_model, source_kernel)
    loss = Loss(structure, data)
    value, gradient = loss(vector)
    density = multivariate_normal(cov=noisy_covariance(structure.unpack(vector), data)).logpdf(data.value)
    assert value == pytest.approx(-density - len(data) / 2 * np.log(2 * np.pi) + vector @ vector / 2)
    np.testing.assert_allclose(gradient, approx_fprime(vector, lambda v: loss(v)[0], 1e-6), rtol=2e-3, atol=2e-3)


def test_gradient_holds_when_no_site_is_shared():
    rng = np.random.default_rng(1)
    structure = gp.Structure(FEATURES)
    loss = Loss(structure, gp.Measurements.on_grid(random_sites(rng, 15), FIRST, rng.normal(size=15)))
    vector = 0.5 * rng.normal(size=structure.size)
    np.testing.assert_allclose(loss(vector)[1], approx_fprime(vector, lambda v: loss(v)[0], 1e-6), atol=2e-3)


@pytest.mark.parametrize("source_kernel", CHOICES["source_kernel"])
def test_source_kernels_follow_their_formulas(source_kernel):
    rng = np.random.default_rng(2)
    structure = gp.Structure(FEATURES, fidelities=FIDELITIES, source_kernel=source_kernel)
    hyper, sites = structure.unpack(rng.normal(size=structure.size)), random_sites(rng, 4)
    shared = hyper.loadings[0, 0] ** 2 * latent_kernel(hyper, 0, sites, sites)
    for s, t in itertools.product(range(3), repeat=2):
        if source_kernel in ("scaled", "miso"):
            slopes = hyper.loadings[:, 0] / hyper.loadings[0, 0] if source_kernel == "scaled" else np.ones(3)
            own = hyper.loadings[s, s] ** 2 * latent_kernel(hyper, s, sites, sites) if s == t != 0 else 0
            expected = slopes[s] * slopes[t] * shared + own
        else:
            variance = (hyper.loadings[1, 1] / (1 - FIDELITIES[1])) ** 2
            other = latent_kernel(hyper, 0 if source_kernel == "downsampling" else 1, sites, sites)
            expected = shared + (1 - FIDELITIES[s]) * (1 - FIDELITIES[t]) * variance * other
        actual = dense_covariance(hyper, sites, np.full(4, s), sites, np.full(4, t))
        np.testing.assert_allclose(actual - tuning.MEAN_VARIANCE * (s == t), expected, atol=1e-12)


def test_objective_models_differ_as_described():
    sites = random_sites(np.random.default_rng(3), 5)

    def cross_over_own(model):
        _, structure, vector, _ = make(model)
        hyper, first, second = structure.unpack(vector), np.zeros(5, dtype=int), np.ones(5, dtype=int)
        own = dense_covariance(hyper, sites, first, sites, first) - tuning.MEAN_VARIANCE
        return dense_covariance(hyper, sites, first, sites, second) / own

    assert not cross_over_own("independent").any()
    assert np.ptp(cross_over_own("multitask")) < 1e-9 < np.abs(cross_over_own("multitask")).min()
    assert np.ptp(cross_over_own("latent-factor")) > 1e-3


def test_one_task_agrees_with_scikit_learn():
    rng = np.random.default_rng(4)
    sites, values, new = rng.random((20, 2)), rng.normal(size=20), rng.random((7, 2))
    hyper = plain_hyper([9.0, 2.0], 1.3, 0.04)
    mean, covariance = gp.Posterior.given(
        gp.Structure(NUMBERS), hyper, gp.Measurements.on_grid(sites, FIRST, values)
    ).predict(new, FIRST)
    kernel = 1.3**2 * RBF([18**-0.5, 0.5]) + ConstantKernel(tuning.MEAN_VARIANCE)
    other = GaussianProcessRegressor(kernel, alpha=0.04 + gp.NOISE_FLOOR, optimizer=None).fit(sites, values)
    np.testing.assert_allclose(
        [mean[:, 0], np.sqrt(covariance[:, 0, 0])], other.predict(new, return_std=True), atol=1e-8
    )


@pytest.mark.parametrize("seed", range(3))
def test_posterior_matches_dense_algebra_whether_built_at_once_or_conditioned(seed):
    rng, structure, vector, data = make(seed=seed)
    hyper, site, tasks = structure.unpack(vector), random_sites(rng, 1), np.array([0, 1, 4])
    repeated = np.repeat(site, 3, axis=0)
    cross = dense_covariance(hyper, repeated, tasks, data.sites[data.site], data.task)
    gain = cross @ np.linalg.inv(noisy_covariance(hyper, data))
    expected = dense_covariance(hyper, repeated, tasks, repeated, tasks) - gain @ cross.T
    early = np.arange(len(data)) < 20
    stepwise = gp.Posterior.given(structure, hyper, data.take(early)).condition(data.take(~early))
    for posterior in (gp.Posterior.given(structure, hyper, data), stepwise):
        mean, covariance = posterior.predict(site, tasks)
        np.testing.assert_allclose(mean[0], gain @ data.value, atol=1e-7)
        np.testing.assert_allclose(posterior.mean(site, tasks), mean, atol=1e-9)
        np.testing.assert_allclose(covariance[0], expected, atol=1e-7)
    draws = stepwise.sample(site, tasks, 40_000, rng)[:, 0]
    np.testing.assert_allclose(np.cov(draws.T), expected, atol=0.03 * expected.max())


def test_held_out_equals_refitting_without_the_measurement():
    _, structure, vector, data = make()
    hyper, row = structure.unpack(vector), np.array([5])
    whole = gp.Posterior.given(structure, hyper, data)
    rest = gp.Posterior.given(structure, hyper, data.take(np.arange(len(data)) != 5))
    mean, covariance = rest.predict(data.sites[data.site[row]], data.task[row])
    assert whole.held_out(row)[0] == pytest.approx(mean[0])
    assert whole.held_out(row)[1][0] == pytest.approx(covariance[0, 0] + whole.noise[row])


def test_bounds_agree_with_importance_sampling():
    rng = np.random.default_rng(5)
    sites = np.array([[0.1, 0.1], [0.9, 0.2], [0.5, 0.5], [0.55, 0.6]])
    data = gp.Measurements.on_grid(sites, FIRST, np.array([0.5, 1.0, -0.3, 0.0]))
    data = replace(data, side=np.array([0.0, 0, -1, -1]))
    hyper = plain_hyper([6.0, 6.0], 1.0, 0.05)
    settled = bounds.settle(gp.Posterior.given(gp.Structure(NUMBERS), hyper, bounds.first_guess(data)), data)
    mean, covariance = gp.Posterior.given(gp.Structure(NUMBERS), hyper, settled).predict(sites[2:], FIRST)

    draws = gp.Posterior.given(gp.Structure(NUMBERS), hyper, data.take(data.side == 0)).sample(
        sites[2:], FIRST, 200_000, rng
    )[..., 0]
    weights = norm.cdf((data.value[2:] - draws) / np.sqrt(0.05)).prod(axis=1)
    expected = np.average(draws, axis=0, weights=weights)
    np.testing.assert_allclose(mean[:, 0], expected, atol=0.02)
    # Expectation propagation is a little too sure when two bounds are close together.
    np.testing.assert_allclose(covariance[:, 0, 0], np.average((draws - expected) ** 2, 0, weights), rtol=0.15)


def test_fit_finds_the_idle_parameter_the_slope_and_each_sources_noise():
    rng = np.random.default_rng(6)
    sites = rng.random((60, 2))
    truth = np.sin(9 * sites[:, 0])
    values = np.column_stack([truth + 0.03 * rng.normal(size=60), -truth + 0.4 * rng.normal(size=60)])
    hyper = gp.fit(
        gp.Structure(NUMBERS, fidelities=(1.0, 0.5)), gp.Measurements.on_grid(sites, np.arange(2), values)
    ).hyper
    assert hyper.kernel["weights"][0, 0] > 30 * hyper.kernel["weights"][0, 1]
    assert hyper.loadings[1, 0] / hyper.loadings[0, 0] == pytest.approx(-1, abs=0.2)
    assert np.sqrt(hyper.noise) == pytest.approx([0.03, 0.4], rel=0.4)


def test_fit_learns_that_objectives_move_together():
    rng = np.random.default_rng(7)
    sites = rng.random((25, 2))
    wave = np.sin(7 * sites[:, 0]) * np.cos(6 * sites[:, 1])
    values = np.column_stack([wave, -wave]) * 2 + 0.02 * rng.normal(size=(25, 2))
    posterior = gp.fit(gp.Structure(NUMBERS, objectives=2), gp.Measurements.on_grid(sites, np.arange(2), values))
    covariance = posterior.predict(rng.random((30, 2)), np.arange(2))[1].mean(axis=0)
    assert covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]) < -0.7


def with_contexts_and_basis(seed=8):
    """Columns: two settings, a lot, the humidity, a block, and one basis function."""
    rng = np.random.default_rng(seed)
    features = replace(NUMBERS, contexts=("label", "quantity", "block"))
    basis = gp.Basis(np.array([[0.0, 0.6]]), np.array([[[1.0, 0], [0, 0.5]]]))
    sites = np.column_stack([rng.random((18, 2)), rng.integers(3, size=18), rng.random(18), np.arange(18) // 6])
    data = gp.Measurements.on_grid(np.column_stack([sites, rng.normal(size=18)]), FIRST, rng.normal(size=18))
    structure = gp.Structure(features, given_basis=basis)
    return structure, 0.5 * rng.normal(size=structure.size), data


def test_contexts_and_basis_functions_follow_their_formulas():
    structure, vector, data = with_contexts_and_basis()
    hyper, (x, y, lot, humidity, block, lesson) = structure.unpack(vector), data.sites.T
    own = {name: values[0] for name, values in hyper.kernel.items()}

    def apart(column):
        return column[:, None] - column

    u, distances = 2 * humidity - 1, np.array([apart(x) ** 2, apart(y) ** 2, apart(humidity) ** 2, apart(lot) != 0])
    effects = np.hstack([legendre(degree)(2 * data.sites[:, :2] - 1) for degree in (1, 2)]) / np.sqrt(2)
    kernel = np.exp(-np.tensordot(own["weights"], distances, 1)) + own["trend"] * effects @ effects.T
    kernel += sum(own[f"shift {at}"] * (apart(column) == 0) for at, column in ((2, lot), (3, humidity), (4, block)))
    kernel += own["drift 3"] * (np.outer(u, u) + np.exp(-(apart(u) ** 2) / 2))
    covariance = hyper.loadings[0, 0] ** 2 * kernel + 1 + 0.5 * np.outer(lesson, lesson)
    covariance += (hyper.noise[0] + gp.NOISE_FLOOR) * np.eye(18)
    loss, density = Loss(structure, data), multivariate_normal(0.6 * lesson, covariance).logpdf(data.value)
    assert loss.log_likelihood(vector) == pytest.approx(density + 9 * np.log(2 * np.pi))
    np.testing.assert_allclose(loss(vector)[1], approx_fprime(vector, lambda v: loss(v)[0], 1e-6), rtol=2e-3, atol=2e-3)


def test_errors_left_out_and_forward_equal_predictions_from_the_rest():
    structure, vector, data = with_contexts_and_basis()
    hyper = structure.unpack(vector)

    def from_rows(rows):
        mean, covariance = gp.Posterior.given(structure, hyper, data.take(rows)).predict(data.sites, FIRST)
        return mean[:, 0], covariance[:, 0, 0]

    whole = gp.Posterior.given(structure, hyper, data)
    assert np.array(whole.each_held_out())[:, 4] == pytest.approx(np.array(from_rows(np.arange(18) != 4))[:, 4])
    np.testing.assert_allclose(whole.forward_errors(3)[12:], (data.value - from_rows(np.arange(12))[0])[12:], atol=1e-8)
    ignoring = gp.Posterior.given(structure, hyper, data.ignoring(np.arange(18) >= 12))
    np.testing.assert_allclose(ignoring.mean(data.sites, FIRST)[:, 0], from_rows(np.arange(12))[0], atol=1e-4)


def test_slice_sampling_draws_from_a_known_posterior():
    def log_likelihood(vector):
        return norm.logpdf(2, vector[0], 0.5)

    draws = np.array(gp.plausible_vectors(log_likelihood, np.zeros(2), 500, np.random.default_rng(0)))
    assert draws.mean(axis=0) == pytest.approx([1.6, 0], abs=0.12)
    assert draws.var(axis=0) == pytest.approx([0.2, 1], rel=0.25)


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
