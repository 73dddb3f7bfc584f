"""The test functions' stated optima, found again by search."""

import moocore
import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import minimize

from hitlbo import labs
from hitlbo.errors import HitlboError
from hitlbo.labs import coupling
from hitlbo.labs.hartmann6 import NAMES, OPTIMUM


def front_volume(lab, *columns):
    values = np.transpose(lab.truth({f"x{i}": np.ravel(column) for i, column in enumerate(columns, start=1)}))
    return moocore.hypervolume(values, ref=lab.references, maximise=True)


@pytest.mark.parametrize("lab", [labs.vlmop3(), labs.branin_currin()], ids=lambda lab: lab.name)
def test_a_search_that_closes_in_on_the_front_reaches_the_stated_volume(lab):
    rng = np.random.default_rng(0)
    low, high = lab.parameters[0].low, lab.parameters[0].high
    points = rng.uniform(low, high, (2, 100_000))
    for spread in (1e-2, 1e-3):
        values = np.transpose(lab.truth({"x1": points[0], "x2": points[1]}))
        front = points[:, moocore.is_nondominated(values, maximise=True)]
        points = np.clip(rng.normal(rng.choice(front, 100_000, axis=1), spread * (high - low)), low, high)
    assert front_volume(lab, *points) == pytest.approx(lab.best, abs=0.01)


def test_oka2_reaches_its_volume_on_the_helix():
    turn = np.linspace(-np.pi, np.pi, 50_000)
    lab = labs.oka2()
    assert front_volume(lab, turn, 5 * np.cos(turn), 5 * np.sin(turn)) == pytest.approx(lab.best, abs=1e-3)
    assert lab.truth({"x1": 0, "x2": -3, "x3": 1}) == pytest.approx([0, -1 + 0.25 - 2 - 1])


def test_dtlz1a_reaches_its_volume_along_the_middle_of_the_cube():
    lab = labs.dtlz1a()
    line = np.linspace(0, 1, 5_000)
    assert front_volume(lab, line, *[np.full(5_000, 0.5)] * 5) == pytest.approx(lab.best, abs=1e-3)
    assert lab.truth(dict.fromkeys(NAMES, 0)) == pytest.approx([0, -0.5 * (1 + 100 * (5 + 5 * 1.25))])


def test_hartmann_peaks_at_one():
    lab = labs.hartmann()
    starts = np.random.default_rng(0).random((12, 6))
    peaks = [minimize(lambda x: -lab.truth(dict(zip(NAMES, x, strict=True)))[0], start) for start in starts]
    highest = min(peaks, key=lambda peak: peak.fun)
    assert -highest.fun == pytest.approx(1, abs=1e-5)
    assert highest.x == pytest.approx(OPTIMUM, abs=1e-3)


def readings(source, points):
    runs = pd.DataFrame(points, columns=NAMES).assign(source=source)
    return labs.hartmann("good", "useless", "decoy", "blind_spot", "expert").measure(runs)["value"]


@pytest.mark.parametrize(
    ("source", "low", "high"),
    [("good", 0.98, 1), ("useless", -0.4, 0.4), ("decoy", -0.3, 0.3), ("blind_spot", 0.9, 1), ("expert", 0.6, 0.9)],
)
def test_hartmann_sources_follow_the_primary_as_far_as_they_claim(source, low, high):
    points = np.random.default_rng(1).random((400, 6))
    assert low < readings(source, points).corr(readings("primary", points)) < high


def test_only_the_good_sources_see_the_optimum():
    at_the_peak = {source: readings(source, [OPTIMUM])[0] for source in ("good", "decoy", "blind_spot", "expert")}
    assert at_the_peak["good"] > 0.95
    assert at_the_peak["expert"] >= 8
    assert max(at_the_peak["decoy"], at_the_peak["blind_spot"]) < 0.2


def test_the_expert_scores_in_whole_numbers_from_one_to_ten():
    assert set(readings("expert", np.random.default_rng(2).random((300, 6)))) <= set(range(1, 11))


@pytest.mark.parametrize("names", [("god",), ("good", "good"), (["good"],)])
def test_a_wrong_source_is_refused_with_the_choices(names):
    with pytest.raises(HitlboError, match="good, useless, decoy"):
        labs.hartmann(*names)


def test_the_reaction_solves_its_rate_equations():
    # In dioxane at 80 °C the Arrhenius factors are 1.
    catalyst, acid, factors = 2, 1.6, coupling.SOLVENTS["dioxane"]
    k1 = 0.022 * factors.coupling * catalyst * acid / (1 + acid)
    k2, k3 = 0.0003 * factors.side_reactions * np.array([catalyst * acid**2, catalyst**2 / acid])

    def rates(_, amounts):
        live, halide, product, _ = amounts
        changes = [-0.008 * factors.catalyst_death, -(k1 + k3) * halide, k1 * halide - k2 * product]
        return live * np.array([*changes, k2 * product + k3 * halide])

    *_, product, impurity = solve_ivp(rates, (0, 120), [1, 100, 0, 0], rtol=1e-9).y[:, -1]
    run = {"temperature": 80, "time": 120, "catalyst": catalyst, "boronic_acid": acid, "solvent": "dioxane"}
    assert labs.reaction().truth(run) == pytest.approx([product * np.exp(-0.0005 * 120), impurity], rel=1e-5)


def test_the_reaction_has_a_good_screen_a_poor_expert_and_a_volume_that_search_approaches():
    lab, rng = labs.reaction(), np.random.default_rng(0)
    *settings, solvent = lab.parameters
    runs = pd.DataFrame({p.name: rng.choice(np.arange(p.low, p.high + 1e-9, p.step), 4_000) for p in settings})
    runs["solvent"] = rng.choice(solvent.levels, len(runs))
    values = np.array([lab.truth(run) for run in runs.to_dict("records")])
    assert 0.9 * lab.best < moocore.hypervolume(values, ref=lab.references, maximise=[True, False]) <= lab.best
    flask, screen, expert = (lab.measure(runs[:300].assign(source=source.name)) for source in lab.sources)
    assert flask["yield"].corr(screen["yield"]) > 0.9
    assert abs(flask["yield"].corr(expert["yield"])) < 0.3
    assert expert["impurity"].isna().all()
    assert pd.concat([flask, screen])[["yield", "impurity"]].stack().between(0, 100).all()
