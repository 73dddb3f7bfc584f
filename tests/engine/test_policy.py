"""What `ask` decides, seen through the public interface."""

import numpy as np
import pandas as pd
import pytest

import hitlbo as h
from hitlbo import gp
from hitlbo.model import evidence
from hitlbo.problem import CHOICES

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

SQUARE = [h.Continuous("x", 0, 1), h.Continuous("y", 0, 1)]
SCORE = [h.Objective("score", "max", log=False)]


def hill(runs):
    return np.exp(-8 * ((runs["x"] - 0.75) ** 2 + (runs["y"] - 0.25) ** 2))


def unrelated(runs):
    return np.sin(40 * runs["x"] + 70 * runs["y"])


def two_sources(cost=0.1, objectives=SCORE, **options):
    sources = [h.Source("flask", primary=True), h.Source("plate", cost=cost, fidelity=0.6)]
    return h.Optimizer(SQUARE, objectives, sources, **{"seed": 0} | options)


def play(opt, rounds, measure, **asked):
    for _ in range(rounds):
        if opt.remaining < 1:
            break
        runs = opt.ask(**asked)
        opt.tell(runs.assign(**measure(runs)))
    return opt.results


def reading(cheap):
    return lambda runs: {"score": np.where(runs["source"] == "flask", hill(runs), cheap(runs))}


def seeded(opt, primary=6, cheap=0, read=hill):
    """Old results, the first of them on both sources."""
    runs = pd.DataFrame(np.random.default_rng(1).random((max(primary, cheap), 2)), columns=["x", "y"])
    opt.tell(runs[:primary].assign(score=hill))
    if cheap:
        opt.tell(runs[:cheap].assign(score=read, source="plate"))
    return opt


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e9)])
def test_finds_the_top_whatever_the_units(scale, offset):
    results = play(h.Optimizer(SQUARE, SCORE, seed=0), 16, lambda runs: {"score": offset + scale * hill(runs)})
    assert hill(results).max() > 0.97


def test_minimising_is_maximising_the_negative():
    up = play(h.Optimizer(SQUARE, SCORE, seed=1), 8, lambda runs: {"score": hill(runs)})
    down = play(
        h.Optimizer(SQUARE, [h.Objective("score", "min", log=False)], seed=1), 8, lambda runs: {"score": -hill(runs)}
    )
    pd.testing.assert_frame_equal(up[["x", "y"]], down[["x", "y"]])


def test_hits_a_target():
    opt = h.Optimizer(SQUARE, [h.Objective("pH", 7.4)], seed=0)
    play(opt, 12, lambda runs: {"pH": 3 + 6 * runs["x"] ** 2 + 2 * runs["y"]})
    assert opt.best()["pH"].iloc[0] == pytest.approx(7.4, abs=0.05)


@pytest.mark.parametrize("upper", [0.8, 0.1])
def test_optimises_within_a_limit_even_when_no_early_run_meets_it(upper):
    opt = h.Optimizer(SQUARE, [*SCORE, h.Limit("viscosity", upper=upper)], seed=0)
    play(opt, 16, lambda runs: {"score": 2 * runs["x"] + runs["y"], "viscosity": runs["x"] + runs["y"]})
    assert opt.best()["viscosity"].iloc[0] <= upper
    assert opt.best()["score"].iloc[0] > 0.8 * 2 * upper


def test_constant_results_keep_spreading_out():
    results = play(h.Optimizer(SQUARE, SCORE, seed=0), 12, lambda runs: {"score": 0.0})
    assert len(set(zip(results["x"] > 0.5, results["y"] > 0.5, strict=True))) == 4
    assert not results.duplicated(["x", "y"]).any()


def test_the_opening_uses_levels_evenly():
    parameters = [h.Categorical("ligand", list("abcdef")), h.Categorical("base", list("xyz")), h.Integer("t", 1, 50)]
    runs = h.Optimizer(parameters, SCORE, seed=0).ask(6)
    assert runs["ligand"].nunique() == 6
    assert runs["base"].value_counts().tolist() == [2, 2, 2]


def test_pending_runs_keep_later_ones_away():
    opt = seeded(h.Optimizer(SQUARE, SCORE, seed=0))
    points = pd.concat([opt.ask(2), opt.ask(), opt.ask()])[["x", "y"]].to_numpy()
    assert np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(4, 1)].min() > 0.03


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_several_objectives_reach_the_front(objectives):
    names = [f"f{i}" for i in range(objectives)]
    opt = h.Optimizer(SQUARE, [h.Objective(name, "min") for name in names], seed=0)
    centres = np.linspace(0.1, 0.9, objectives)

    def distances(runs):
        return {name: (runs["x"] - c) ** 2 + (runs["y"] - 0.2) ** 2 for name, c in zip(names, centres, strict=True)}

    late = play(opt, 6, distances, n=3).tail(6)
    assert (late["y"] - 0.2).abs().median() < 0.05
    assert np.ptp(late["x"]) > 0.2


@pytest.mark.parametrize(("field", "value"), [(field, value) for field in CHOICES for value in CHOICES[field]])
def test_every_variant_finds_the_top(field, value):
    objectives = [*SCORE, h.Objective("other", "max")] if field in ("objective_model", "eipv") else SCORE
    opt = two_sources(0.25, objectives, budget=14, method=h.Method(**{field: value}))
    extra = (lambda runs: {"other": hill(runs) + 0.1 * runs["x"]}) if len(objectives) > 1 else (lambda runs: {})
    results = play(opt, 40, lambda runs: reading(lambda r: hill(r) + 0.05 * r["y"])(runs) | extra(runs))
    assert hill(results[results["source"] == "flask"]).max() > 0.85


def test_a_cheap_source_opens_on_the_primarys_points():
    runs = two_sources().ask(6, source="any")
    points = {source: set(zip(own["x"], own["y"], strict=True)) for source, own in runs.groupby("source")}
    assert points["plate"] <= points["flask"]


def test_a_very_cheap_source_is_read_after_the_first_primary_run():
    results = play(two_sources(0.2), 4, reading(hill))
    assert results["source"].tolist() == ["flask", *["plate"] * 3]


@pytest.mark.parametrize("seed", range(3))
def test_ratings_guide_the_first_primary_runs_and_the_worst_are_not_repeated(seed):
    opt, rated = two_sources(0.02, seed=seed), {(0.7, 0.3): 9, (0.1, 0.8): 1, (0.2, 0.2): 2, (0.9, 0.9): 1}
    opt.tell([{"x": x, "y": y, "score": stars, "source": "plate"} for (x, y), stars in rated.items()])
    runs = opt.ask(4, source="flask")
    assert hill(runs).iloc[0] > 0.3
    assert not any(rated.get(point, 10) <= 2 for point in zip(runs["x"], runs["y"], strict=True))


def test_a_batch_stays_on_one_source():
    opt = two_sources()
    assert [opt.ask(8)["source"].unique().tolist() for _ in range(2)] == [["flask"], ["plate"]]


def test_a_backwards_source_in_other_units_is_found_out_and_a_useless_one_is_dropped():
    verdicts, tops = [], []
    for seed in range(3):
        backwards, useless = two_sources(budget=8, seed=seed), two_sources(budget=12, seed=seed)
        play(backwards, 80, reading(lambda runs: 5e6 - 3e5 * hill(runs)))
        verdicts.append(backwards.trust()["verdict"].item())
        results = play(useless, 80, reading(unrelated))
        tops.append(hill(results[results["source"] == "flask"]).max())
        assert (results["source"] == "plate").sum() <= 20
    assert sum("mirrors the primary" in verdict for verdict in verdicts) >= 2
    assert np.median(tops) > 0.9


def test_an_unrelated_source_is_left_alone_even_with_the_gate_wide_open():
    def next_source(read):
        opt = seeded(two_sources(0.1, method=h.Method(c1=100)), primary=16, cheap=16, read=read)
        return opt.ask()["source"].iloc[0]

    assert (next_source(hill), next_source(unrelated)) == ("plate", "flask")


def test_the_best_run_never_comes_from_a_cheap_source():
    opt = seeded(two_sources(), cheap=20, read=lambda runs: 100 + hill(runs))
    assert opt.best()["source"].tolist() == ["flask"]
    assert opt.progress()["achieved"].max() < 1


def test_a_nearly_free_source_is_left():
    results = play(two_sources(1e-9), 45, reading(hill))
    assert (results["source"].tail(30) == "flask").sum() >= 2


def test_a_source_with_no_result_yet_does_not_stop_the_campaign():
    opt = seeded(two_sources())
    assert opt.ask(6)["source"].unique().tolist() == ["plate"]
    assert opt.ask()["source"].tolist() == ["flask"]
    assert len(opt.ask(3, source="plate")) == 3


def test_a_source_read_only_near_the_optimum_is_still_understood():
    opt = seeded(two_sources(), primary=12)
    near = pd.DataFrame(0.06 * np.random.default_rng(2).normal(size=(10, 2)) + [0.75, 0.25], columns=["x", "y"])
    opt.tell(near.assign(score=lambda runs: 50 * hill(runs), source="plate"))
    far = pd.DataFrame({"x": [0.1, 0.2], "y": [0.9, 0.7]})
    assert opt.predict(far)["score_mean"].abs().max() < 0.15


def test_the_last_of_the_budget_goes_to_the_primary():
    assert seeded(two_sources(budget=1.9), cheap=20).ask()["source"].tolist() == ["flask"]


@pytest.mark.parametrize(
    ("method", "source"),
    [
        ({"gate": "published", "c1": 0}, "flask"),
        ({"gate": "published", "epsilon": 1e-9, "q": 0.9}, "flask"),
        ({"gate": "published", "c1": 100}, "plate"),
        ({"gate": "off", "c1": 0}, "plate"),
        ({"source_value": "entropy", "c1": 100, "c2": 0}, "plate"),
        ({"source_value": "entropy", "c1": 100, "c2": 1e6}, "flask"),
    ],
)
def test_c1_and_c2_open_and_shut_the_gate(method, source):
    opt = seeded(two_sources(0.02, method=h.Method(**method)), primary=8, cheap=8)
    assert opt.ask()["source"].tolist() == [source]


def test_the_probing_gate_reads_cheaply_where_the_published_gate_would_run_in_full():
    def next_source(gate):
        return seeded(two_sources(0.02, method=h.Method(gate=gate, c1=0)), primary=8, cheap=8).ask()["source"].iloc[0]

    assert (next_source("published"), next_source("probing")) == ("flask", "plate")


def test_a_reopened_campaign_goes_on_as_one_that_never_closed(tmp_path):
    path, steady, measure = tmp_path / "campaign.hitlbo", two_sources(), reading(hill)
    two_sources(path=path)
    for _ in range(20):
        play(h.Optimizer.open(path), 1, measure)
    pd.testing.assert_frame_equal(h.Optimizer.open(path).results, play(steady, 20, measure))


def test_descriptors_predict_a_level_that_was_never_run():
    polarity = pd.DataFrame({"polarity": np.linspace(0, 1, 8)}, index=list("abcdefgh"))
    opt = h.Optimizer([h.Categorical("solvent", list("abcdefgh"), descriptors=polarity)], SCORE, seed=0)
    opt.tell([{"solvent": name, "score": 10 * polarity.loc[name, "polarity"]} for name in "abcdef"])
    assert opt.ask()["solvent"].tolist() == ["h"]


def test_more_results_than_the_model_holds_keep_the_best(monkeypatch):
    monkeypatch.setattr(evidence, "_MOST_MEASUREMENTS", 40)
    opt = seeded(h.Optimizer(SQUARE, SCORE, seed=0), primary=300)
    modelled = opt.cross_validate()
    assert len(modelled) == 40
    assert modelled["measured"].max() == opt.results["score"].max()
    assert modelled["measured"].min() < 0.1
    assert hill(opt.predicted_best()).iloc[0] > 0.99


def test_a_failed_fit_falls_back_and_says_so(monkeypatch):
    def fail(*_, **__):
        raise np.linalg.LinAlgError("singular")

    opt = seeded(h.Optimizer(SQUARE, SCORE, seed=0))
    monkeypatch.setattr(gp, "sample_members", fail)
    with pytest.warns(h.HitlboWarning, match="could not be fitted"):
        runs = opt.ask(3)
    assert runs["why"].str.contains("could not be fitted").tolist() == [True] * 3
    with pytest.raises(h.HitlboError, match="could not be fitted"):
        opt.best()
