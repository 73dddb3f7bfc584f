import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hitlbo as h
from hitlbo.report.charts.axes import Axis, cell_axis, level_axis, number_axis, parameter_axis
from hitlbo.report.charts.chart import NOTHING, STYLES, points
from hitlbo.report.charts.numbering import DIGIT, PLOT, numbered
from hitlbo.report.text import likely, listed, number, short_names


def spaced(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.1 + 0.2, "0.3"),
        (85.0, "85"),
        (-0.0, "0"),
        (12.625, "12.625"),
        (1.5e-9, "1.5e-9"),
        (2e9, "2e9"),
        (math.nan, ""),
    ],
)
def test_numbers_are_written_as_people_write_them(value, text):
    assert number(value) == text


def test_an_estimate_keeps_only_the_digits_that_its_range_supports():
    assert spaced(likely(58.253, 61.5432, 64.833)) == "61.5 (58.3 to 64.8)"
    assert spaced(likely(5.8253e-9, 6.15432e-9, 6.4833e-9)) == "6.15e-9 (5.83e-9 to 6.48e-9)"


def test_a_range_over_decades_keeps_its_low_end():
    assert spaced(likely(0.0312, 45.2, 1234)) == "45 (0.031 to 1230)"


def test_lists_read_as_sentences():
    assert [listed(["a", "b", "c"][:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=4), st.integers(-15, 12), st.sampled_from([0, 1e8]))
def test_an_axis_holds_its_values_and_labels_its_ticks_truthfully(digits, power, offset):
    values = (np.array(digits) + offset) * 10.0**power
    axis = number_axis("x", [*values, math.nan, math.inf])
    assert axis.low < values.min() <= values.max() < axis.high
    assert 2 <= len(axis.ticks) <= 8
    assert [float(text) for text in axis.ticks.values()] == list(axis.ticks)
    slack = 1e-6 * (axis.high - axis.low)
    assert all(axis.low - slack <= tick <= axis.high + slack for tick in axis.ticks)


def test_runs_are_never_numbered_in_fractions():
    assert list(number_axis("Run", [1, 2], whole=True).ticks.values()) == ["1", "2"]


@pytest.mark.parametrize(("low", "high"), [(2, 5), (0.1, 10), (1e-9, 1e-3)])
def test_a_log_axis_is_labelled_in_lab_units(low, high):
    axis, places = parameter_axis("c (M)", h.Continuous("c", low, high, log=True, unit="M"), [low, high])
    assert 10 ** axis.place(places) == pytest.approx([low, high])
    assert len(axis.ticks) >= 3
    assert [float(text) for text in axis.ticks.values()] == pytest.approx(
        [10**tick for tick in axis.ticks], rel=1e-9, abs=0
    )


def test_of_many_levels_only_some_are_named():
    axis = level_axis("ligand", [f"L{k}" for k in range(500)])
    assert len(axis.ticks) <= 16
    assert all(text == f"L{tick:.0f}" for tick, text in axis.ticks.items())


def test_the_cells_of_a_map_meet_half_way_between_settings():
    _, edges, cells = cell_axis("c", h.Discrete("c", [1, 2, 6]), [6, 1, 2, 1])
    assert edges.tolist() == [0.5, 1.5, 4, 8]
    assert cells.tolist() == [2, 0, 1, 0]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.text("ab ", max_size=3), min_size=2, max_size=6, unique=True), st.integers(0, 40), st.integers(0, 40)
)
def test_long_names_never_share_a_label(middles, before, after):
    names = [f"{'x' * before}{middle}{'y' * after}" for middle in middles]
    labels = short_names(names, 16)
    assert len(set(labels.values())) == len(names)
    assert max(map(len, labels.values())) <= 16 + len(" #6")


def test_a_label_keeps_the_word_that_tells_two_names_apart():
    names = [f"concentration of the {which} additive in the aqueous phase" for which in ("first", "second")]
    first, second = short_names(names, 26).values()
    assert ("first" in first, "second" in second) == (True, True)


def test_zero_has_a_place_at_the_foot_of_a_log_axis():
    axis = number_axis("IC50", [0, 1, 1e3, 1e6], log=True)
    places = axis.place([0, 1, 1e6])
    assert axis.low < places[0] < places[1] < places[2] < axis.high
    assert min(axis.ticks.items()) == (pytest.approx(places[0]), "0")


@pytest.mark.parametrize("seed", range(10))
def test_a_run_number_covers_no_point_and_stays_within_the_plot(seed):
    xs, ys = np.random.default_rng(seed).random((2, 40)) * PLOT[:, None]
    xs[:2], ys[:2] = (0, PLOT[0]), (0, PLOT[1])
    layers = {"measured": points("", xs, ys), "best": points("", xs[:8], ys[:8], range(100, 108))}
    labels = numbered(layers | {"recommended": NOTHING}, *(Axis("", 0, size, {}) for size in PLOT))
    places, half = np.column_stack([labels.x, labels.y]), DIGIT * (3, 1) / 2
    assert len(labels.texts) >= 6
    assert ((places >= half) & (places <= PLOT - half)).all()
    gaps = np.abs(places[:, None] - np.column_stack([xs, ys])) - half
    assert gaps.max(axis=2).min() > STYLES["measured"].radius


def test_no_two_marks_share_a_colour_and_an_outline():
    looks = [(one.colour, one.shape, one.hollow, one.area > 100) for one in STYLES.values() if one.kind == "points"]
    assert len(set(looks)) == len(looks)
