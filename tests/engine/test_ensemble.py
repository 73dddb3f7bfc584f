"""The members that the sampler draws, against importance sampling and against truths that are known."""

import numpy as np
import pytest
from scipy.stats import norm, truncnorm

from hitlbo import gp
from hitlbo.acquisition.cells import pareto_volume
from hitlbo.acquisition.rays import Rays
from hitlbo.gp.likelihoods import Cavity, Censored
from hitlbo.gp.loss import Loss, StandIns

NUMBERS = gp.Features(np.arange(2), np.zeros(2, dtype=bool), np.ones(2))
PLAIN = gp.Assay()


def members_of(sites, values, source=None, assay=PLAIN, count=24, seed=0):
    source = np.zeros(len(values), dtype=int) if source is None else source
    structure, none = gp.Structure(NUMBERS, (1.0,) * (source.max() + 1)), np.zeros(len(values))
    readings = gp.Readings(sites, source, np.arange(len(values)), values, none + np.nan, none, none > 0)
    basis, assays = gp.Basis.constant(structure.sources), [assay] * structure.sources
    return gp.sample_members(structure, basis, readings, assays, count, np.random.default_rng(seed), lambda: None)


@pytest.mark.parametrize("seed", range(3))
def test_the_members_agree_with_importance_sampling_from_the_prior(seed):
    rng, structure = np.random.default_rng(seed), gp.Structure(NUMBERS)
    sites = rng.random((6, 2))
    values = np.sin(4 * sites[:, 0]) + 0.1 * rng.normal(size=6)
    values = (values - values.mean()) / values.std(ddof=1)
    vectors, ones = rng.normal(size=(20_000, structure.size)), np.ones((20_000, 6))
    loss = Loss(structure, gp.Basis.constant(1), sites, np.zeros(6, dtype=int))
    weights = np.exp(-loss(vectors, StandIns(values * ones, ones > 0, ones, 0 * ones), np.zeros_like).loss)

    def statements(hyper):
        return np.column_stack([hyper.weights[:, 0] > 0.5, hyper.loadings[:, 0, 0] > 0.8])

    expected = np.average(statements(structure.unpack(vectors)), axis=0, weights=weights)
    assert statements(members_of(sites, values, count=400).hyper).mean(axis=0) == pytest.approx(expected, abs=0.15)


def test_the_members_find_the_idle_parameter_the_slope_and_each_sources_noise():
    found = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        sites = rng.random((50, 2))
        truth = np.sin(9 * sites[:, 0])
        values = np.concatenate([truth + 0.03 * rng.normal(size=50), -truth + 0.4 * rng.normal(size=50)])
        hyper = members_of(np.vstack([sites, sites]), values, np.repeat([0, 1], 50), count=8).hyper
        noise = np.median(hyper.noise[..., 0] * np.array([truth.var(), truth.var() + 0.16]) + hyper.noise[..., 1], 0)
        ratios = hyper.weights[:, 0, 1] / hyper.weights[:, 0, 0], hyper.loadings[:, 1, 0] / hyper.loadings[:, 0, 0]
        found.append([*np.median(ratios, axis=1), *np.sqrt(noise)])
    idle, slope, *noise = np.median(found, axis=0)
    assert idle < 0.01
    assert slope == pytest.approx(-0.87, abs=0.2)
    assert noise == pytest.approx([0.03, 0.4], rel=0.35)


@pytest.mark.parametrize(("transform", "sign"), [(np.exp, 1), (lambda z: -np.exp(z), -1), (lambda z: z, 0)])
def test_the_members_find_a_floor_a_ceiling_or_neither(transform, sign):
    bends = []
    for seed in range(5):
        sites = np.random.default_rng(seed).random((25, 2))
        values = transform(sites @ [4, 2] + np.random.default_rng(seed).normal(0, 0.05, 25))
        bends.append(np.median(members_of(sites, values, assay=gp.Assay(log=None)).scale.bend))
    assert np.median(bends) == pytest.approx(5 * sign, abs=1.5 if sign else 0.3)


@pytest.mark.parametrize(("lower", "upper"), [(-np.inf, -0.3), (1.5, np.inf), (-0.2, 0.9), (-np.inf, 6)])
def test_a_bounds_stand_in_gives_the_moments_of_the_truncated_normal(lower, upper):
    likelihood, one = Censored(np.array([lower]), np.array([upper]), members=1), np.ones((1, 1))
    scale = gp.Scale.straight(0 * one, one)
    for _ in range(40):
        likelihood.update(np.array([0]), Cavity(0.4 * one, 0.6 * one, 0.04 * one, one), scale, None)
    value, _, _, own = (part.item() for part in likelihood.stand_ins(scale))
    variance = 1 / (1 / 0.64 + 1 / own)
    expected = truncnorm((lower - 0.4) / 0.8, (upper - 0.4) / 0.8, 0.4, 0.8)
    assert (variance * (0.4 / 0.64 + value / own), variance) == pytest.approx(expected.stats(), abs=1e-3)
    as_normal = norm.logpdf(value, 0.4, np.sqrt(0.64 + own)) + np.log(2 * np.pi) / 2
    mass = norm.cdf(upper, 0.4, 0.8) - norm.cdf(lower, 0.4, 0.8)
    assert likelihood.log_weight.item() + as_normal == pytest.approx(np.log(mass), abs=1e-3)


def coupled(second, shares_kernel=False, seed=7):
    rng = np.random.default_rng(seed)
    sites = rng.random((25, 2))
    wave = np.sin(7 * sites[:, 0]) * np.cos(6 * sites[:, 1])
    outputs = [members_of(sites, own + 0.02 * rng.normal(size=25)) for own in (wave, second(wave, sites))]
    return gp.joined(gp.Structure(NUMBERS), gp.Basis.constant(2), outputs, np.arange(2), shares_kernel, rng)


@pytest.mark.parametrize(
    ("second", "expected"), [(lambda wave, _: -wave, -0.9), (lambda _, sites: np.sin(8 * sites[:, 1]), 0)]
)
def test_objectives_move_together_only_if_their_readings_do(second, expected):
    correlations = []
    for seed in range(4):
        sites = np.random.default_rng(0).random((30, 2))
        covariance = coupled(second, seed=seed).predict(sites, np.arange(2))[1].mean(axis=(0, 1))
        correlations.append(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))
    assert np.mean(correlations) == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("shares_kernel", [False, True])
def test_the_multitask_model_has_one_kernel(shares_kernel):
    weights = coupled(lambda _, sites: sites[:, 0], shares_kernel).hyper.weights
    assert np.array_equal(weights[:, 0], weights[:, 1]) == shares_kernel


@pytest.mark.parametrize("objectives", [1, 2, 3, 5])
def test_rays_measure_the_pareto_volume(objectives):
    ratios = []
    for seed in range(10):
        scores = np.random.default_rng(seed).random((20, objectives)) * 10.0 ** np.arange(objectives) + 1
        rays = Rays.towards(np.ones(objectives), scores.max(axis=0))
        ratios.append(rays.volume(rays.furthest(scores)) / pareto_volume(scores, np.ones(objectives)))
    assert ratios == pytest.approx([1] * 10, abs=0.01 if objectives < 3 else 0.2)
