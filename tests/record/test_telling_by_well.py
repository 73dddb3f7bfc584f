"""Readings that name a well, replicates side by side, and controls that move."""

import numpy as np
import pandas as pd
import pytest

import hitlbo as h

pytestmark = pytest.mark.filterwarnings("error")

X, Y = h.Continuous("x", 0, 1), h.Objective("y", "max")


@pytest.fixture
def opt():
    opt = h.Optimizer([X], [Y], seed=0)
    opt.ask(4, batch="first", plate=6)
    return opt


def export(values, wells=("A01", "a2", "A3", "B1")):
    return pd.DataFrame({"well": wells, "y": values})


def values(opt, batch):
    return opt.results.query("batch == @batch").set_index("well")["y"].to_dict()


def test_a_well_answers_the_run_that_waits_in_it(opt):
    wells = opt.pending.set_index("well")["id"]
    assert opt.tell({"well": "B01", "y": 4}).recorded == [wells["B1"]]
    assert values(opt, "first") == {"B1": 4}


def test_wells_with_no_run_or_a_failed_one_are_named_and_left_out(opt):
    opt.fail(1)
    with pytest.warns(h.HitlboWarning) as caught:
        opt.tell(export([1, 2, 3, 4, 5], ["A1", "A2", "A3", "B1", "B3"]))
    assert [str(warning.message).split(" in well ")[1][:2] for warning in caught] == ["B3", "A1"]
    assert opt.results["y"].dropna().tolist() == [2, 3, 4]
    with pytest.raises(h.HitlboError, match="no run in well B3"):
        opt.tell({"well": "B3", "y": 1})


def test_of_several_waiting_plates_one_must_be_named(opt):
    opt.ask(4, batch="second", plate=6)
    with pytest.raises(h.HitlboError, match=r"Several plates wait.*'first'.*'second'"):
        opt.tell(export([1, 2, 3, 4]))
    with pytest.raises(h.HitlboError, match="Did you mean 'second'"):
        opt.tell(export([1, 2, 3, 4]), fill={"batch": "secnd"})
    opt.tell(export([1, 2, 3, 4]).assign(batch="Second"))
    opt.tell(export([4, 3, 2, 1]))
    assert (values(opt, "first")["A1"], values(opt, "second")["A1"]) == (4, 1)


def test_the_plates_of_one_batch_are_told_apart_by_number():
    opt = h.Optimizer([X], [Y], seed=0)
    opt.ask(10, batch="big one", plate=6)
    with pytest.raises(h.HitlboError, match="Plate 1 of 'big one', Plate 2 of 'big one'"):
        opt.tell(export([1, 2, 3, 4]).assign(batch="big\N{NO-BREAK SPACE}one"))
    assert opt.tell(export([1, 2, 3, 4]), fill={"plate": 2}).recorded == [7, 8, 9, 10]


def test_a_well_left_over_on_an_old_plate_does_not_hold_up_the_next(opt):
    assert opt.tell(export([1, None, 3, 4])).still_to_do == [2]
    opt.ask(4, batch="second", plate=6)
    opt.tell(export([5, 4, 3, 2]))
    assert opt.pending["id"].tolist() == [2]


def test_an_old_export_saved_anew_never_lands_on_the_next_plate(opt):
    opt.tell(export([1, 2, 3, 4]))
    opt.ask(4, batch="second", plate=6)
    assert opt.tell(export([1, 2, 3, 4])[::-1]).skipped == [4, 3, 2, 1]
    with pytest.raises(h.HitlboError, match="already has y 4"):
        opt.tell(export([1, 2, 3, 5]))
    assert len(opt.pending) == 4


def test_a_plate_of_zeros_with_another_hit_is_a_new_plate(opt):
    opt.tell(export([0, 0, 0, 4]))
    opt.ask(4, batch="second", plate=6)
    assert opt.tell(export([0, 0, 3, 0])).recorded == [5, 6, 7, 8]


def test_a_second_plate_of_nothing_but_zeros_is_not_skipped_in_silence(opt):
    opt.tell(export(0))
    opt.ask(4, batch="second", plate=6)
    with pytest.warns(h.HitlboWarning, match="runs 5 to 8, still waiting"):
        opt.tell(export(0))
    assert opt.tell(export(0), again=True).recorded == [5, 6, 7, 8]


def test_an_id_and_a_well_that_disagree_are_refused(opt):
    with pytest.raises(h.HitlboError, match="id 1 is in well A1, not A2") as refusal:
        opt.tell([{"id": 2, "well": "A2", "y": 1}, {"id": 1, "well": "A2", "y": 1}])
    assert [(fault.row, fault.column) for fault in refusal.value.faults] == [(2, "well")]


def test_a_well_is_read_in_the_units_of_its_source():
    sources = [h.Source("flask", primary=True), h.Source("reader", cost=0.1, valid={"y": (0, 1e5)})]
    opt = h.Optimizer([X], [h.Objective("y", "max", valid=(0, 100))], sources, seed=0)
    opt.ask(1, source="reader", plate=6)
    assert opt.tell({"well": "A1", "y": 5000}).recorded == [1]


def test_a_lab_s_own_wells_are_ignored_until_hitlbo_assigns_some():
    opt = h.Optimizer([X], [Y], seed=0)
    assert opt.tell(pd.DataFrame({"well": ["A1"], "x": 0.5, "y": 1})).ignored == ["well"]


def test_the_results_of_a_plate_can_be_told_back_or_to_another_campaign():
    opt, other = h.Optimizer([X], [Y], seed=0), h.Optimizer([X], [Y], seed=0)
    runs = opt.ask(4, plate=6, blanks=1)
    opt.tell(runs.assign(y=[1, 2, 3, 4, 5]))
    assert not opt.tell(opt.results).recorded
    assert not opt.tell(opt.results.drop(columns="id")).recorded
    other.tell(opt.results.drop(columns="id"))
    assert other.results["status"].equals(opt.results["status"])


def test_a_blank_well_that_failed_is_a_blank_again_when_taken_back():
    opt = h.Optimizer([X], [Y], seed=0)
    (blank,) = opt.ask(1, plate=6, blanks=1).query("x != x")["id"]
    opt.fail(blank)
    opt.correct(blank, {"status": "pending"})
    opt.tell({"id": blank, "y": 0.1})
    assert opt.results["status"].tolist() == ["blank"]


SIDE_BY_SIDE = {"well 1": "y", "well 2": "y"}


def test_replicates_side_by_side_become_a_run_each():
    opt = h.Optimizer([X], [Y], seed=0)
    sheet = pd.DataFrame({"x": [0.1, 0.2, 0.3], "well 1": [1, 2, None], "well 2": [1, 2.1, 3]})
    opt.tell(sheet, columns=SIDE_BY_SIDE)
    assert opt.results[["x", "y"]].to_numpy().tolist() == [[0.1, 1], [0.1, 1], [0.2, 2], [0.2, 2.1], [0.3, 3]]
    assert not opt.tell(sheet[::-1], columns=SIDE_BY_SIDE).recorded


@pytest.mark.parametrize(("order", "waiting"), [({}, 0), ({"replicates": 2}, 0), ({"replicates": 2, "plate": 6}, 1)])
def test_replicates_beside_an_id_answer_those_that_wait_unless_they_have_wells(order, waiting):
    opt = h.Optimizer([X], [Y], seed=0)
    opt.ask(1, batch="one", **order)
    sheet = pd.DataFrame({"id": [1], "well 1": 1, "well 2": 1})
    opt.tell(sheet, columns=SIDE_BY_SIDE)
    assert (opt.results[["x", "batch"]].value_counts().tolist(), len(opt.pending)) == ([2], waiting)
    assert not opt.tell(sheet.assign(other=1), columns=SIDE_BY_SIDE).recorded


def two_plates(seed, shift):
    """The warnings on a second plate of triplicates with a control, simulated with 3% noise."""
    rng, opt = np.random.default_rng(seed), h.Optimizer([X], [Y], seed=0)
    first = pd.DataFrame({"x": np.repeat([0.9, 0.1, 0.5], 3)})
    opt.tell(first.assign(y=100 * first["x"] * rng.normal(1, 0.03, 9)))
    opt.repeat(1, 3, batch="second")
    return opt.preview(opt.pending.assign(y=90 * shift * rng.normal(1, 0.03, 3))).warnings


def test_a_repeat_that_has_moved_is_pointed_out_and_noise_is_not():
    assert sum(bool(two_plates(seed, 0.75)) for seed in range(20)) >= 18
    assert sum(bool(two_plates(seed, 1)) for seed in range(40)) <= 2


def test_a_control_that_has_moved_is_named_once_its_wells_are_in():
    opt = h.Optimizer([X], [Y], seed=0)
    opt.tell([{"x": 0.9, "y": y} for y in (90, 91, 89)] + [{"x": 0.1, "y": 10}])
    wells = opt.ask(1, batch="next", plate=6, replicates=2, controls=[1]).query("x == 0.9")["well"].tolist()
    opt.tell({"well": wells[0], "y": 60})
    with pytest.warns(h.HitlboWarning, match=r"control of run 1 has moved in next: y is 60\.5 .* was 90"):
        opt.tell({"well": wells[1], "y": 61})


def test_a_plate_that_is_read_again_gets_one_refusal_with_the_remedies(opt):
    opt.tell(export([1, 2, 3, 4]))
    with pytest.raises(h.HitlboError, match=r"'first' has been read before.*another plate.*undo\(3\)") as refusal:
        opt.tell(export([1.5, 2.5, 3.5, 4.5]))
    assert len(refusal.value.faults) == 1
    opt.undo(3)
    assert opt.tell(export([1.5, 2.5, 3.5, 4.5])).recorded == [1, 2, 3, 4]


def test_a_further_plate_is_found_by_the_name_that_its_pick_list_gives_it():
    opt = h.Optimizer([X], [Y], seed=0)
    opt.ask(10, batch="big", plate=6)
    assert opt.tell(export([1, 2, 3, 4]), fill={"batch": "big part 2"}).recorded == [7, 8, 9, 10]


@pytest.mark.filterwarnings("ignore")
def test_a_plate_that_was_turned_is_not_also_said_to_have_a_control_that_moved():
    opt = h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("signal", "max")], seed=0)
    opt.tell({"x": 1, "signal": 45_000, "signal_error": 100})
    runs = opt.ask(29, plate=96, replicates=3, controls=[1], blanks=6)
    wells = [f"{row}{column}" for row in "ABCDEFGH" for column in range(1, 13)]
    signal = (40_000 * runs.set_index("well")["x"] + 5000).fillna(300)[wells].to_numpy()
    warnings = opt.preview({"well": wells, "signal": signal[::-1]}).warnings
    assert [warning.cause for warning in warnings if warning.cause != "surprise"] == ["plate-turned"]
