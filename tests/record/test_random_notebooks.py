"""Random notebooks that mix plates, optional parameters, formulas, earlier campaigns, renamings and undo."""

import random
from contextlib import suppress

import pandas as pd
import pytest

import hitlbo as h
from hitlbo.asking import planning
from hitlbo.policy import Plan, Suggestion

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

PARAMETERS = [
    h.Categorical("salt", ["none", "a", "b", "c"]),
    h.Continuous("amount", 1, 2, only_if={"salt": ["a", "b", "c"]}),
    h.Continuous("time", 0, 1),
    h.Context("lot"),
    h.Derived("dose", "amount * time"),
]
OBJECTIVES = [h.Objective("y", "max"), h.Objective("cost", "min", known="dose")]


@pytest.fixture(autouse=True)
def random_suggestions(monkeypatch):
    def suggest(model, request, progress):
        rng, (salt, amount, time, _) = random.Random(request.issued), model.definition.parameters
        recipes = [
            {salt.name: rng.choice(salt.levels), amount.name: 1.5, time.name: rng.random(), "lot": None}
            for _ in range(request.n)
        ]
        return Plan([Suggestion(model.definition.blanked(recipe), "primary", "Why not.") for recipe in recipes], [])

    monkeypatch.setattr(planning, "suggest", suggest)


def cell(rng, number):
    """Its arguments are drawn once, as if typed, so they may use names that have changed since."""
    id, value, salt = rng.randint(1, 4 + number), rng.random(), rng.choice(["none", "a", "b", "c"])
    wells = [{"well": well, "y": rng.random()} for well in rng.sample(["A1", "A2", "A3", "B1", "B2", "B3"], 4)]
    recipe = {"salt": salt, "amount": 1.5, "time": rng.random(), "y": value}
    layout = {"plate": 6, "replicates": rng.randint(1, 2), "blanks": rng.randint(0, 1), "controls": [id][: id % 2]}
    return rng.choice(
        [
            lambda opt: opt.ask(2, batch=f"plate {number}", **layout),
            lambda opt: opt.ask(2, batch=f"plate {number}", **layout),
            lambda opt: opt.tell(wells),
            lambda opt: opt.tell(wells, fill={"batch": f"plate {number - 1}", "lot": "B"}),
            lambda opt: opt.tell(recipe),
            lambda opt: opt.tell({"id": id, "y": value}, replicate=True),
            lambda opt: opt.tell({"id": id, "salt": salt, "amount": 2, "y": value}),
            lambda opt: opt.correct(id, {"salt": salt}, f"cell {number}"),
            lambda opt: opt.fail(id, f"cell {number}"),
            lambda opt: opt.repeat(id, batch=f"repeat {number}"),
            lambda opt: opt.learn_from([recipe], name=salt),
            lambda opt: opt.revise(rename={("salt", salt): "b" if id % 2 else f"salt {number}"}),
            lambda opt: opt.revise(rename={"y": "signal", "time": "hours"}),
            lambda opt: opt.undo(),
        ]
    )


def contents(opt):
    now = opt.snapshot()
    return now.definition, now.runs, now.earlier, now.spent


@pytest.mark.parametrize("seed", range(6))
def test_the_record_stays_whole_and_running_it_all_again_changes_nothing(seed, tmp_path):
    rng, path, notebook, wells = random.Random(seed), tmp_path / "c", [], {}
    opt = h.Optimizer(PARAMETERS, OBJECTIVES, path=path, seed=0)
    for number in range(25):
        step, before = cell(rng, number), opt.snapshot().version
        with suppress(h.HitlboError):
            step(opt)
        if opt.snapshot().version != before:
            notebook.append(step)
        for run in opt.snapshot().runs:
            assert wells.setdefault(run.id, (run.plate_name, run.well)) == (run.plate_name, run.well)
        assert not opt.preview(pd.concat([opt.results, opt.pending])).recorded
    assert len(notebook) > 5
    assert contents(h.Optimizer.open(path)) == contents(opt)
    version, again = opt.snapshot().version, h.Optimizer(PARAMETERS, OBJECTIVES, path=path, seed=0)
    for step in notebook:
        step(again)
    assert again.snapshot().version == version
