"""The benchmarks' own arithmetic and book-keeping. No peer is needed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import moocore
import numpy as np
import pandas as pd
import pytest

from benchmarks import harness
from benchmarks.harness import Game, Outcome
from benchmarks.players import method_of
from benchmarks.players.peer import Peer
from benchmarks.plots import plot_regret
from benchmarks.problems import select
from benchmarks.summary import Ratio, summarise
from benchmarks.workloads import workload
from hitlbo import labs
from hitlbo.problem import Method


@pytest.fixture
def data(tmp_path):
    made_up = pd.DataFrame({"n": np.arange(40) % 4, "r": np.arange(40) // 4, "toughness": np.arange(40.0)})
    made_up.to_csv(tmp_path / "crossed_barrel.csv", index=False)
    return tmp_path


def run(games, data):
    with ThreadPoolExecutor(1) as executor:
        return harness.run(games, data, data / "out", executor)


def outcome(problem, player, share, seed=0, cheap_spend=0):
    return Outcome(problem, player, seed, 30, [1], [share], {}, cheap_spend, best=100, cpu_seconds=1)


def test_games_are_played_once_kept_and_plotted(data):
    games = harness.schedule(["barrel", "oka2", "hartmann+good"], ["random"], range(2), data)
    assert {game.problem for game in games} == {"barrel", "oka2"}
    assert run(games[:1], data) == {}
    (data / "crossed_barrel.csv").unlink()
    failures = run(games, data)
    assert list(failures) == [Game("barrel", "random", 1)]  # seed 0 was kept, so it did not need the table
    barrel, *others = harness.load([data / "out"])
    assert barrel.spend == {"primary": 40}
    assert barrel.share[-1] == 0  # forty runs on forty rows, so none was repeated
    assert others[0].share != others[1].share
    plot_regret([barrel, *others], data / "regret.png")
    assert (data / "regret.png").read_bytes().startswith(b"\x89PNG")


def test_a_game_depends_on_its_seed_alone(data):
    first, second = (harness.play(Game("reaction", "random", 3), data) for _ in range(2))
    assert first.share == second.share


def test_area_counts_regret_as_one_until_a_primary_run_is_paid_for():
    played = replace(outcome("cof+cheap", "hitlbo", 0), budget=5, cost=[2.5, 4.0], share=[0.5, 0.1])
    assert played.area == pytest.approx((1 + 1 + 0.5 + 0.1 + 0.1) / 5)


def test_the_summary_compares_with_the_best_peer_and_with_the_plain_problem():
    ours = dict(zip(select(["tables"]), [0.1, 0.1, 0.1, 0.1, 0.4], strict=True))
    outcomes = [outcome(name, "hitlbo", share) for name, share in ours.items()]
    outcomes += [outcome(name, peer, share) for name in ours for peer, share in (("optuna", 0.2), ("random", 0.5))]
    outcomes += [outcome("hartmann", "hitlbo", 0.2), outcome("hartmann+decoy", "hitlbo", 0.21, cheap_spend=6)]
    outcomes += [outcome("arylation_batch5", "hitlbo", share, seed) for seed, share in enumerate((0.04, 0.08))]
    summary = summarise(outcomes)
    assert "| tables: geometric mean of 5 | hitlbo | 0.66 |" in summary
    assert "| hartmann+decoy | hitlbo | 1.05 | 1.05 | 20.0% |" in summary
    assert "| hitlbo | 2 | 94.0 ± 2.0 | 94.0 ± 2.0 |" in summary


def test_the_error_of_a_ratio_matches_the_bootstrap():
    rng = np.random.default_rng(0)
    bottom = rng.uniform(0.2, 0.6, 200)
    top = 0.7 * bottom + rng.normal(0, 0.03, 200)
    games, others = ([outcome("cof", "hitlbo", share, seed) for seed, share in enumerate(own)] for own in (top, bottom))
    picks = rng.integers(200, size=(2, 2_000, 200))
    paired, apart = (np.std(top[picks[0]].mean(axis=1) / bottom[rows].mean(axis=1)) for rows in picks)
    assert Ratio.of(games, others).error == pytest.approx(paired, rel=0.1)
    assert Ratio.of(games, [replace(game, seed=-game.seed) for game in others]).error == pytest.approx(apart, rel=0.1)


def test_a_player_name_selects_the_method():
    assert method_of("hitlbo+miso+off+c1=0.2") == Method(source_kernel="miso", gate="off", c1=0.2)
    with pytest.raises(ValueError, match="unknown variant 'mizo'"):
        method_of("hitlbo+mizo")


def test_peers_see_settings_in_the_unit_cube_and_give_them_back():
    peer = Peer(labs.reaction())
    runs = peer.propose(50)
    points = peer.encode(runs)
    assert points.min() == 0
    assert points.max() == pytest.approx(1)
    pd.testing.assert_frame_equal(peer.decode(points), runs)


@pytest.mark.parametrize("objectives", [2, 3])
def test_the_workload_reaches_its_stated_volume(objectives):
    lab = workload(objectives)
    points = np.full((4_000, 6), 0.5)
    points[:, : objectives - 1] = np.random.default_rng(0).random((4_000, objectives - 1))
    values = [lab.truth(run) for run in Peer(lab).decode(points).to_dict("records")]
    assert 0.97 * lab.best < moocore.hypervolume(values, ref=lab.references) < lab.best
