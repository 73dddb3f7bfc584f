"""Partly measured runs leave the Bench."""

import pytest
from driving import campaign, click, fill, messages, named

import hitlbo as h


@pytest.fixture
def opt():
    opt = campaign()
    opt.tell([{"temperature": 40 + 10 * n, "solvent": "DMF", "yield": 50 + n, "impurity": 1} for n in range(3)])
    opt.revise(objectives=[*opt.objectives, h.Objective("purity", "max")])
    return opt


def test_one_run_is_finished_with_its_note_and_the_others_at_once(opt):
    panel = opt.panel("bench")
    click(panel, "More")
    fill(panel, {"Run 1: Note": "sample used up"})
    click(panel, "No more values", times=2)
    assert (opt.results["status"].tolist(), opt.history["reason"].iloc[-1]) == (
        ["done", "partial", "partial"],
        "sample used up",
    )
    click(panel, "Stop waiting for the rest of runs 2 and 3", times=2)
    assert (set(opt.results["status"]), named(panel, "More"), messages(panel, "error", "warning")) == ({"done"}, [], [])


def test_a_typed_value_is_not_lost(opt):
    panel = opt.panel("bench")
    fill(panel, {"Run 2: purity": "91"})
    click(panel, "Stop waiting for the rest of runs 1, 2 and 3")
    assert "run 2 is not saved" in messages(panel, "error")[0]
    assert set(opt.results["status"]) == {"partial"}
