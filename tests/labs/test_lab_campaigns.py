"""Labs together with a real Optimizer."""

import pandas as pd
import pytest

from hitlbo import labs
from hitlbo.errors import HitlboError
from hitlbo.problem import Objective


def test_a_simulation_spends_the_budget_and_shows_its_progress(capsys):
    lab = labs.branin_currin()
    optimizer = labs.simulate(lab, batch=4, budget=10)
    assert optimizer.spent == 10
    assert optimizer.pending.empty
    assert "10.0 of 10 spent" in capsys.readouterr().err
    curve = lab.regret(optimizer)
    assert curve["cost"].tolist() == list(range(1, 11))
    assert curve["share"].is_monotonic_decreasing


def test_the_reaction_runs_on_its_cheap_sources_too():
    lab = labs.reaction()
    optimizer = labs.simulate(lab, batch=3, budget=8, progress=False)
    assert 7 < optimizer.spent <= 8 + 1e-9
    assert {"flask", "screen"} <= set(optimizer.results["source"])
    assert lab.regret(optimizer)["cost"].tolist() == pytest.approx(optimizer.progress()["cost"].tolist())


def test_an_interrupted_simulation_goes_on(tmp_path):
    lab, path = labs.hartmann(), tmp_path / "simulated.hitlbo"
    lab.optimizer(path=path, budget=4).ask(3)
    assert labs.simulate(lab, path=path, budget=4, progress=False).results["id"].tolist() == [1, 2, 3, 4]


def test_a_small_table_is_run_to_its_end():
    table = pd.DataFrame({"ligand": list("ABCD"), "name": list("abcd"), "yield": [1, 4, 2, 3]})
    lab = labs.replay(table, [Objective("yield", "max")], labels=["name"])
    optimizer = labs.simulate(lab, batch=3, progress=False)
    assert sorted(optimizer.results["yield"]) == [1, 2, 3, 4]
    assert lab.regret(optimizer)["regret"].iloc[-1] == 0


def test_running_a_cell_again_changes_nothing():
    lab = labs.reaction()
    optimizer = lab.optimizer()
    assert lab.regret(optimizer).empty
    first, again = (optimizer.tell(lab.measure(optimizer.ask(3, batch="one"))) for _ in range(2))
    assert first.recorded == again.skipped == [1, 2, 3]


def test_old_results_are_free():
    lab = labs.branin_currin()
    optimizer = lab.optimizer()
    optimizer.tell(lab.measure(pd.DataFrame({"x1": [0.1, 0.2], "x2": [0.9, 0.8]})))
    optimizer.tell(lab.measure(optimizer.ask(2)))
    assert lab.regret(optimizer)["cost"].tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("arguments", [{"budget": None}, {"batch": 0}])
def test_a_simulation_that_could_not_end_is_refused(arguments):
    with pytest.raises(HitlboError, match=next(iter(arguments))):
        labs.simulate(labs.oka2(), **arguments)
