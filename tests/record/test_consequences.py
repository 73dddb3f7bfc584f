"""What a revision says of the runs that it leaves behind."""

import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")

SOLVENT = h.Categorical("solvent", ["DMF", "THF", "water"])
SOURCES = [h.Source("flask", primary=True), h.Source("screen", cost=0.1)]


def heat(low=40, high=120, step=10):
    return h.Continuous("heat", low, high, step=step)


@pytest.fixture
def opt():
    opt = h.Optimizer([heat(), SOLVENT], [h.Objective("y", "max")], SOURCES)
    opt.tell([{"heat": 50, "solvent": "DMF", "y": 1}, {"heat": 100, "solvent": "THF", "source": "screen"}])
    return opt


@pytest.mark.parametrize(
    "revision",
    [
        {"parameters": [heat(), h.Categorical("solvent", ["DMF", "water"])]},
        {"parameters": [heat(high=90), SOLVENT]},
        {"constraints": [h.Forbidden({"solvent": "THF", "heat": (70, 120)})]},
        {"sources": SOURCES[:1]},
    ],
)
def test_a_waiting_run_that_is_ruled_out_is_named_once(opt, revision):
    with pytest.warns(h.HitlboWarning, match="rules out run 2, still waiting"):
        opt.revise(**revision)
    opt.revise(budget=50, rename={"heat": "bath"})


def test_so_is_one_whose_candidate_is_withdrawn():
    table = pd.DataFrame({"heat": [1, 2, 3, 4]})
    opt = h.Optimizer(candidates=table, objectives=[h.Objective("y", "max")])
    opt.tell({"heat": 2})
    with pytest.warns(h.HitlboWarning, match="rules out run 1"):
        opt.revise(candidates=table.drop(1))


@pytest.mark.parametrize(
    ("revised", "said"),
    [
        (heat(low=25), "25, 35 … 115, and never 120. The runs at 50, 100 still count"),
        (heat(high=125), "40, 50 … 120, and never 125. If"),
        (heat(step=20), "40, 60 … 120. The runs at 50 still count"),
    ],
)
def test_steps_that_move_are_spelt_out(opt, revised, said):
    with pytest.warns(h.HitlboWarning, match=said):
        opt.revise([revised, SOLVENT])


@pytest.mark.parametrize("revised", [heat(low=20), heat(low=25, step=5), heat(step=0.1), heat(low=25, step=None)])
def test_steps_that_keep_every_value_pass_without_a_word(opt, revised):
    opt.revise([revised, SOLVENT])
    assert opt.parameters[0] == revised
