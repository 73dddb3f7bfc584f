"""Slips are flagged, and ordinary results are not."""

import numpy as np
import pytest
from bench_campaign import campaign, row

import hitlbo as h
from hitlbo.problem import Continuous, Objective, define
from hitlbo.problem.runs import Reading, Run
from hitlbo.telling.checks.surprises import find_surprises

DEFINITION = define([Continuous("x", 0, 1)], [Objective("y", "max")])


def judge(value, others, predicted=None):
    def run(id, number):
        return Run(
            id, "primary", {}, {}, {"y": Reading(number)}, "done", predicted={"y": predicted} if predicted else {}
        )

    runs = {id: run(id, number) for id, number in enumerate([value, *others])}
    return [
        surprise.likely
        for surprise in find_surprises([(0, "y")], runs, DEFINITION, lambda *_: sorted([value, *others]))
    ]


@pytest.mark.parametrize(
    ("value", "others", "predicted", "likely"),
    [
        (850, [81, 85, 83], None, 85),
        (850, [10, 35, 50, 62, 71, 90], None, 85),
        (850, [], (70, 15), 85),
        (8.5, [81, 85, 83, 84, 82], None, 85),
        (8.5, [60, 70, 85, 80], (84, 2), 85),
        (8.5e-8, [8.1e-9, 7e-9, 6e-9], None, 8.5e-9),
        (-400, [60, 70, 85, 80, 75], None, None),
    ],
)
def test_a_slip_is_flagged(value, others, predicted, likely):
    assert judge(value, others, predicted) == [likely]


@pytest.mark.parametrize(
    ("value", "others", "predicted"),
    [
        (70, [50, 51, 52], None),
        (60, [0, 0, 0], None),
        (28.3, [0, 1.5, 2.6], None),
        (28.3, [-0.1, 1.5, 2.6], None),
        (0, [81, 85, 83], None),
        (95, [20, 80, 50], (50, 1)),
        (9, [1], None),
    ],
)
def test_a_plausible_value_is_not(value, others, predicted):
    assert judge(value, others, predicted) == []


def test_false_alarms_are_rare():
    series = np.random.default_rng(0).uniform(0, 100, (100, 20)).tolist()
    alarms = sum(len(judge(values[n], values[:n])) for values in series for n in range(20))
    assert alarms <= 4


@pytest.mark.filterwarnings("ignore")
def test_a_slip_inside_an_imported_table_is_found():
    receipt = campaign().tell([row(20 + 10 * i, value) for i, value in enumerate([61, 72, 850, 55, 80, 67])])
    assert receipt.surprises == [(3, "yield", 850, 85)]
    assert "850: did you mean 85.0?" in receipt.warnings[0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("goal", "value", "likely"), [("min", 28, [2.8]), ("max", 28, []), ("min", 0.3, [])])
def test_within_a_declared_scale_a_leap_forward_is_believed_and_a_leap_back_is_questioned(goal, value, likely):
    opt = campaign(parameters=DEFINITION.parameters, objectives=[Objective("y", goal, valid=(0, 100))])
    opt.tell({"x": np.linspace(0, 1, 8), "y": np.linspace(1.6, 3.7, 8)})
    assert [surprise.likely for surprise in opt.tell({"x": 0.5, "y": value}).surprises] == likely


def test_one_more_decade_is_no_surprise_among_results_over_decades():
    opt = h.Optimizer([h.Continuous("x", 0, 9)], [h.Objective("IC50", "min")], seed=0)
    assert not opt.tell([{"x": power, "IC50": 10**power} for power in range(7)]).surprises
    with pytest.warns(h.HitlboWarning, match="Run 8"):
        opt.tell({"x": 7, "IC50": 1e9})


def test_a_slip_of_one_place_is_questioned_among_many_and_a_large_value_among_few_is_not():
    assert judge(4.6, np.linspace(31, 55, 23).tolist()) == [46]
    assert judge(42, np.linspace(2.5, 5.5, 12).tolist()) == [4.2]
    assert judge(9.794, [1.287, 0.841, 0.293]) == []


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("turn", "words"), [((-1, -1), "turned by 180°"), ((1, -1), "left to right"), ((1, 1), None)])
def test_a_plate_that_was_read_the_wrong_way_round_is_questioned_before_it_is_saved(turn, words):
    found = []
    for seed in range(8):
        opt = h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("signal", "max")], seed=seed)
        runs = opt.ask(30, plate=96, replicates=3, blanks=6).set_index("well")
        wells = np.array([[f"{row}{column}" for column in range(1, 13)] for row in "ABCDEFGH"])
        signal = (40_000 * runs["x"] + 5000).fillna(300) + np.random.default_rng(seed).normal(0, 1500, 96)
        read = {"well": wells[:: turn[0], :: turn[1]].ravel(), "signal": signal[wells.ravel()].to_numpy()}
        found += [text for text in opt.preview(read).warnings if "in the reader" in text]
    assert [words in text for text in found] == [True] * (8 if words else 0)
