"""Curves to one number each."""

import numpy as np
import pytest
from exports import WELLS, gen5, reading, text

import hitlbo as h
from hitlbo.cli import main

pytestmark = pytest.mark.filterwarnings("error")


def reduce(how, curve, minutes=None, heading="Time [min]", **options):
    """A1 follows the curve, and A2 stays at 1."""
    rows = ([minute, value, 1] for minute, value in zip(minutes or range(len(curve)), curve, strict=True))
    frame = h.read_plate(text([[heading, "A1", "A2"], *rows], ","), "y", reduce=how, **options)
    return frame.set_index("well")["y"].get("A1")


@pytest.mark.parametrize(("how", "value"), [("slope", -3.5), ("last", 1), ("max", 8), ("area", 1 + 2 * 5 + 2 * 4.5)])
def test_each_way_on_uneven_times(how, value):
    assert reduce(how, [0, 2, 8, 1], [0, 1, 3, 5]) == value


def test_only_the_times_between_count_and_either_end_may_be_open():
    curve = [0, 9, 10, 12, 13]
    assert [reduce("slope", curve, between=ends) for ends in [(1, 4), (None, 1), (3, None)]] == [2, 9, 1]


@pytest.mark.parametrize("noise", [0, 0.003, 0.02])
@pytest.mark.parametrize("count", [40, 300])
def test_the_steepest_slope_of_a_growth_curve_is_not_that_of_its_noise(noise, count):
    rng, minutes = np.random.default_rng(count), np.linspace(0, 600, count)
    growth = 1 / (1 + np.exp(-(minutes - 300) / 50))
    slopes = [
        reduce("slope", (growth + rng.normal(0, noise, count)).round(4).tolist(), minutes.tolist()) for _ in range(5)
    ]
    assert np.mean(slopes) == pytest.approx(1 / 200, rel=0.05 + 6 * noise)


def test_neither_noise_nor_a_bubble_gives_a_flat_well_a_slope():
    curve = np.random.default_rng(0).normal(0.1, 0.002, 60).round(3)
    curve[30] = 0.9
    assert abs(reduce("slope", curve.tolist())) < 5e-4


@pytest.mark.parametrize(("how", "value"), [("slope", 2), ("last", ">3"), ("max", ">3"), ("area", ">5.5")])
def test_an_overflow_makes_a_bound_but_no_slope(how, value):
    with pytest.warns(h.HitlboWarning, match="off its scale at some times in A1"):
        assert reduce(how, [0, 1, 3, "OVRFLW"]) == value


def test_gaps_are_named_and_a_well_with_no_reading_is_left_out():
    with pytest.warns(h.HitlboWarning, match="Some times have no reading in A1"):
        assert reduce("last", [1, 2, None]) == 2
    with pytest.warns(h.HitlboWarning, match="no number for A1"):
        assert reduce("max", ["MISSED"] * 3) is None


def test_the_blanks_are_taken_off_as_given_or_as_the_layout_has_them():
    content, expected = text(gen5()), [reading(well, 30) - reading("A1", 30) for well in WELLS]
    for options in ({"grid": "450", "blanks": ["a01"]}, {"grid": "450 (curves, less the blanks)"}):
        assert h.read_plate(content, "y", reduce="last", **options)["y"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("how", "options", "words"),
    [
        (None, {}, '"slope", "last", "max" or "area"'),
        (None, {"between": (0, 1)}, "only for curves"),
        ("slop", {}, "Did you mean 'slope'"),
        ("slope", {"between": (1.5, 9)}, "run from 0 to 2 minutes"),
        ("slope", {"between": (2, 1)}, "Swap them"),
        ("area", {"heading": "Time"}, "in what unit its times are"),
        ("last", {"blanks": ["H12"]}, "no reading for the blank in H12"),
    ],
)
def test_refusals_name_the_cause(how, options, words):
    with pytest.raises(h.HitlboError, match=words):
        reduce(how, [1, 2, 3], **options)


def test_an_endpoint_has_nothing_to_reduce():
    with pytest.raises(h.HitlboError, match="no curves"):
        h.read_plate(text([["Well", "OD"], ["A1", 1], ["A2", 2]]), "y", reduce="last")


def test_the_command_line_reduces_curves_less_the_blanks_of_the_plate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    opt = h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("rate", "max")], path="c.hitlbo")
    opt.ask(5, plate=6, blanks=1, in_order=True)
    (tmp_path / "curves.txt").write_bytes(text(gen5()).getvalue())
    command = ["tell", "c", "curves.txt", "--reading", "rate"]
    assert main(command) == 1
    assert "--grid 3. Curves need --reduce" in capsys.readouterr().err
    assert main([*command, "--grid", "600", "--reduce", "slope", "--between", "5", "25", "--less-blanks"]) == 0
    assert opt.results["rate"].tolist() == pytest.approx([0.05, 0.04, 0.03, 0.02, 0.01, 0])


@pytest.mark.parametrize("times", [["0", "6E+02", "1.2E+03"], ["0", "600", "1,200"], ["0", "600.0", "1 200.0"]])
def test_times_are_read_as_the_table_writes_its_numbers(times):
    rows = [["Time [s]", *times], ["A1", 0.5, 1.5, 3.5], ["A2", 0.5, 0.5, 0.5]]
    assert h.read_plate(text(rows), "y", reduce="slope")["y"].tolist() == [0.2, 0]


def test_no_time_of_a_curve_is_left_out_in_silence():
    rows = [["Time [s]", 0, 60, "soon", 180], ["A1", 1, 2, 3, 4], ["A2", 1, 2, 3, 4]]
    with pytest.warns(h.HitlboWarning, match="no time that can be read"):
        h.read_plate(text(rows), "y", reduce="area")
    with pytest.raises(h.HitlboError, match=r"'\(3\)' is not a number"):
        h.read_plate(text([["Time [s]", 0, 60, 120], ["A1", 1, 2, "(3)"], ["A2", 1, 2, "(3)"]]), "y", reduce="last")
