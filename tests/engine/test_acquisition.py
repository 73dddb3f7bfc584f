"""Scores against published values, brute-force sampling and numerical integration."""

import itertools

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import multivariate_normal, norm, truncnorm

from hitlbo.acquisition import cheap, eipv, normal
from hitlbo.acquisition.cells import Cells, pareto_volume, pareto_volumes

STAIRS = np.array([[1.0, 3], [2, 2], [3, 1]])
CORNERS = np.array([[3.0, 1, 1], [1, 3, 1], [1, 1, 3], [2, 2, 2]])


def exact(front, mean, covariance, targets=None, reference=0.0, **options):
    size = len(mean)
    targets = np.full(size, np.nan) if targets is None else np.array(targets)
    cells = Cells.beyond(front, np.full(size, reference))
    return np.exp(eipv.log_exact(np.array([mean]), np.array([covariance]), cells, targets, **options))[0]


def brute_force(front, draws, reference=0.0):
    """Mean added volume by inclusion and exclusion, which knows nothing of cells."""
    gain = np.maximum(draws - reference, 0).prod(axis=1)
    for size in range(1, len(front) + 1):
        for subset in itertools.combinations(front, size):
            gain += (-1) ** size * np.maximum(np.minimum(draws, np.min(subset, axis=0)) - reference, 0).prod(axis=1)
    return gain.mean()


@pytest.mark.parametrize(
    ("mean", "sd", "r", "expected"),
    [
        (2.5, 0.5, 0, 1.415087),
        (2.5, 0.5, 0.8, 1.603694),
        (2.5, 0.5, -0.8, 1.217013),
        (1.5, 0.5, 0, 0.043759),
        (1.5, 0.5, 0.8, 0.092566),
        (1.5, 0.5, -0.8, 0.004138),
        (2.9, 0.01, 0, 2.61),
        (3.1, 0.01, 0, 3.61),
        (3.5, 0.01, 0, 6.25),
    ],
)
def test_two_objectives_match_known_values(mean, sd, r, expected):
    assert exact(STAIRS, [mean, mean], sd**2 * np.array([[1, r], [r, 1]])) == pytest.approx(expected, abs=1e-6)


def test_three_objectives_match_known_values():
    correlation = np.array([[1, 0.7, -0.5], [0.7, 1, -0.3], [-0.5, -0.3, 1]])
    assert exact(CORNERS, [2, 2, 1.5], 0.25 * np.eye(3)) == pytest.approx(0.8586, abs=2e-4)
    assert exact(CORNERS, [2, 2, 1.5], 0.25 * correlation, samples=2**15) == pytest.approx(0.7950, abs=2e-3)
    assert exact(CORNERS, [2, 2, 1.5], 0.25 * correlation) == pytest.approx(0.7950, rel=0.04)


@pytest.mark.parametrize(("objectives", "seed"), list(itertools.product(range(1, 6), range(2))))
def test_eipv_matches_brute_force_with_and_without_a_target(objectives, seed):
    rng = np.random.default_rng([objectives, seed])
    front, mean = -2 * rng.random((4, objectives)), rng.uniform(-0.8, 0, objectives)
    root = 0.4 * rng.normal(size=(objectives, objectives)) + 0.3 * np.eye(objectives)
    targets = np.where((np.arange(objectives) == 0) & bool(seed), 0.2, np.nan)
    draws = rng.multivariate_normal(mean, root @ root.T, 200_000)
    if seed:
        draws[:, 0] = -np.abs(draws[:, 0] - 0.2)
    actual = exact(front, mean, root @ root.T, targets, reference=-2.5, samples=2**14)
    assert actual == pytest.approx(brute_force(front, draws, -2.5), rel=0.03)


@pytest.mark.parametrize(("objectives", "seed"), list(itertools.product(range(1, 6), range(4))))
def test_cells_tile_the_region_beyond_the_front_even_with_ties(objectives, seed):
    rng = np.random.default_rng([objectives, seed])
    values, reference = rng.integers(0, 6, (12, objectives)).astype(float), np.zeros(objectives)
    new = rng.uniform(0, 7, (20, objectives))
    added = [pareto_volume(np.vstack([values, row]), reference) - pareto_volume(values, reference) for row in new]
    np.testing.assert_allclose(eipv.improvement(new, Cells.beyond(values, reference)), added, atol=1e-9)


@pytest.mark.parametrize("points", [0, 1, 15])
def test_the_volumes_of_many_draws_match_moocore_with_ties_and_broken_limits(points):
    rng, reference = np.random.default_rng(points), np.array([0.0, 1.0])
    draws = rng.integers(-1, 6, (50, points, 2)).astype(float)
    draws[rng.random((50, points)) < 0.2] = -np.inf
    np.testing.assert_allclose(pareto_volumes(draws, reference), [pareto_volume(draw, reference) for draw in draws])


def test_an_empty_front_scores_the_volume_above_the_reference():
    assert exact(np.empty((0, 2)), [2.0, 3.0], 1e-6 * np.eye(2)) == pytest.approx(6)


@pytest.mark.parametrize("correlation", [0.0, 0.9, -1.0])
def test_scores_keep_falling_far_below_the_front(correlation):
    means = np.linspace(1, -6, 30)[:, None] * np.ones(2)
    covariance = np.tile(0.1 * np.array([[1, correlation], [correlation, 1]]), (30, 1, 1))
    scores = eipv.log_exact(means, covariance, Cells.beyond(STAIRS, np.zeros(2)), np.full(2, np.nan))
    assert np.isfinite(scores).all()
    assert (np.diff(scores) <= 0).all()
    assert scores[-1] < scores[0] - 50


@pytest.mark.parametrize("z", [3, 0, -0.999, -1.001, -8, -40, -2000])
def test_log_expected_improvement_is_accurate_in_the_tail(z):
    # E[(y - level)+] = pdf(z) * integral of t exp(t z - t^2 / 2), which stays in range however far out z is.
    integral = quad(lambda t: t * np.exp(t * z - t * t / 2), 0, 40 / max(-z, 1))[0]
    assert normal.log_excess(np.array(float(z)), 1.0, 0.0) == pytest.approx(norm.logpdf(z) + np.log(integral), abs=1e-5)


def test_bivariate_distribution_matches_scipy():
    for h, k, r in itertools.product([-1.5, 0, 0.7], [-0.4, 0, 2], [-0.9, 0, 0.6]):
        expected = multivariate_normal(cov=[[1, r], [r, 1]]).cdf([h, k])
        assert normal.joint_distribution(np.array(h), np.array(k), np.array(r)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("lower", "upper"), [(-np.inf, 1), (0.5, np.inf), (-1, 2), (9, 10)])
def test_chance_between_limits(lower, upper):
    actual = normal.log_chance_between(np.zeros(1), np.ones(1), np.array([lower]), np.array([upper]))
    assert actual[0] == pytest.approx(np.log(norm.sf(lower) - norm.sf(upper)))


def test_gaussian_approximation_is_the_integral_of_the_papers_stand_in():
    rng, top = np.random.default_rng(0), np.array([4.5, 4.0])
    mean, covariance = np.array([2.4, 2.2]), np.array([[0.3, 0.1], [0.1, 0.2]])
    draws, expected = rng.multivariate_normal(mean, covariance, 400_000), 0
    for v, w in [([0, 3], [1, 4]), ([1, 2], [2, 4]), ([2, 1], [3, 4]), ([3, 0], [4.5, 4])]:
        v, w = np.array(v), np.array(w)
        expected += ((w - v) ** 2 / 2 * norm.pdf(draws, (v + 2 * w) / 3, (w - v) / np.sqrt(18))).prod(axis=1).mean()
    actual = eipv.log_gaussian(mean[None], covariance[None], Cells.beyond(STAIRS, np.zeros(2)), top)
    assert np.exp(actual[0]) == pytest.approx(expected, rel=0.01)


def test_shift_covariance_is_that_of_the_regression_on_simulated_readings():
    rng = np.random.default_rng(1)
    root, noise = rng.normal(size=(4, 4)), np.array([0.3, 0.1])
    draws = rng.multivariate_normal(np.zeros(4), root @ root.T, 200_000)
    readings = draws[:, 2:] + np.sqrt(noise) * rng.normal(size=(len(draws), 2))
    shifts = readings @ np.linalg.lstsq(readings, draws[:, :2], rcond=None)[0]
    np.testing.assert_allclose(cheap.shift_covariance((root @ root.T)[None], noise)[0], np.cov(shifts.T), atol=0.04)


def test_a_gain_is_never_negative():
    gain = np.exp(cheap.log_gain(np.log([3.0, 1.0, 0.5]), np.array([1.0, 2.0, 0.0])))
    np.testing.assert_allclose(gain, [2, 0, 0.5], atol=1e-12)


def test_entropy_is_the_variance_lost_by_knowing_the_maximum():
    maxima, squared_correlation = np.array([1.0, 2.5]), 0.6
    kept = [1 - squared_correlation * (1 - truncnorm(-np.inf, (top - 0.3) / 0.8).var()) for top in maxima]
    actual = cheap.log_entropy(np.array([0.3]), np.array([0.8]), np.array([squared_correlation]), maxima)
    assert np.exp(actual[0]) == pytest.approx(np.mean(-0.5 * np.log(kept)))
