import numpy as np
import pytest

import hitlbo as h
from hitlbo.panels import session as sessions
from hitlbo.panels.charts import pareto_part, regret_part
from hitlbo.panels.session import Session
from tests.report.campaigns import IMPURITY, PH, SOURCES, YIELD, awkward_campaign, campaign, tell_values


@pytest.fixture
def opened():
    """Builds a part on a campaign, and fails the test if the part ever showed an error."""
    made = []

    def build(part, optimizer, lab=None):
        made.append(Session(optimizer, lab))
        return part(made[-1])

    yield build
    assert [message for session in made for message in session.banner.messages] == []


def points(view, role):
    return list(zip(view.marks[role].x.tolist(), view.marks[role].y.tolist(), strict=True))


def click(view, role, index):
    view.marks[role]._handle_custom_msgs(None, {"event": "element_click", "data": {"index": index}})


def test_the_figures_exist_and_explain_themselves_before_any_result(opened):
    optimizer = campaign([YIELD, IMPURITY])
    pareto, regret = opened(pareto_part, optimizer).chart, opened(regret_part, optimizer)
    assert "No results yet" in pareto.empty.value
    assert "After a few results" in regret.empty.value
    assert [axis.label for axis in pareto.figure.axes] == [
        "yield (%), higher is better",
        "impurity (ppm), lower is better",
    ]


def test_a_tell_from_code_reaches_the_same_marks_without_waiting_for_the_model(opened, monkeypatch):
    optimizer = campaign([YIELD, IMPURITY])
    view = opened(pareto_part, optimizer).chart
    marks, waiting = list(view.figure.marks), []
    monkeypatch.setattr(sessions, "in_background", waiting.append)
    tell_values(optimizer, {"yield": 61.5, "impurity": 20})
    assert (points(view, "measured"), points(view, "best"), view.empty.value) == ([(61.5, 20)], [], "")
    waiting.pop()()
    assert points(view, "best") == [(61.5, 20)]
    assert view.figure.marks == marks


@pytest.mark.parametrize(
    ("goal", "record"), [("max", [5, 9, 9, 9, 9, 9]), ("min", [5, 5, 5, 2, 2, 2]), (7.2, [5, 9, 7, 7, 7, 7])]
)
def test_best_so_far_follows_the_goal(opened, goal, record):
    optimizer = h.Optimizer([h.Continuous("base", 0, 10)], [h.Objective("pH", goal)], seed=0)
    optimizer.tell([{"base": value, "pH": value} for value in (5, 9, 7, 2, 3, 4)])
    view = opened(pareto_part, optimizer).chart
    assert view.marks["record"].y.tolist() == record
    assert view.marks["guide"].y.tolist() == ([7.2, 7.2] if goal == 7.2 else [])


def test_each_kind_of_result_has_its_own_mark(opened):
    optimizer = campaign([YIELD, h.Limit("impurity", upper=40)], sources=SOURCES)
    sound = {"impurity": 30}
    tell_values(
        optimizer,
        {"yield": 50, **sound},
        {"yield": 70, "impurity": ">40"},
        {"yield": "<75", **sound},
        {"yield": 80, "source": "plate"},
        {"yield": 90, **sound},
        {"yield": ">60", "impurity": "<45"},
    )
    optimizer.exclude(5)
    view = opened(pareto_part, optimizer).chart
    assert [points(view, role) for role in ("measured", "outside", "bound", "cheap")] == [
        [(1, 50)],
        [(2, 70)],
        [(3, 75), (6, 60)],
        [(4, 80)],
    ]


@pytest.mark.parametrize("units", [None, {"yield": "counts"}])
def test_a_cheap_reading_on_another_scale_is_placed_by_the_model(opened, units):
    optimizer = campaign([YIELD], 8, sources=[SOURCES[0], h.Source("plate", cost=0.1, units=units)])
    tell_values(optimizer, {"yield": 70 if units else 4e6, "source": "plate"})
    view = opened(pareto_part, optimizer).chart
    expected = optimizer.predict([{"temperature": 38, "loading": 1, "solvent": "THF"}])["yield_mean"]
    assert points(view, "cheap") == []
    assert view.marks["cheap_placed"].y == pytest.approx(expected.to_numpy())


def test_the_front_shows_errors_partial_results_and_pending_runs(opened):
    optimizer = campaign([YIELD, IMPURITY], 10)
    tell_values(optimizer, {"yield": "40 ± 2", "impurity": 30}, {"yield": 44})
    asked = optimizer.ask(2)
    view = opened(pareto_part, optimizer).chart
    best = optimizer.best()
    assert set(points(view, "best")) == set(zip(best["yield"], best["impurity"], strict=True))
    assert points(view, "errors") == [(38, 30), (42, 30)]
    assert view.marks["partial"].x.tolist() == [44]
    assert view.marks["pending"].y == pytest.approx(optimizer.predict(asked)["impurity_mean"].to_numpy())
    assert len(view.marks["predicted"].x) > 1


@pytest.mark.parametrize(("size", "key"), [(1e-9, "2e-9"), (1, "2"), (1e9, "2000000000")])
def test_ticks_are_labelled_under_the_key_that_javascript_looks_up(opened, size, key):
    optimizer = campaign([h.Objective("rate", "max")])
    tell_values(optimizer, {"rate": size}, {"rate": 3 * size})
    axis = opened(pareto_part, optimizer).chart.figure.axes[1]
    assert float(axis.tick_labels[key]) == 2 * size


def test_three_objectives_add_parallel_coordinates_and_a_choice_of_pair(opened):
    optimizer = campaign([YIELD])
    part = opened(pareto_part, optimizer)
    optimizer.revise(objectives=[YIELD, IMPURITY, PH])
    tell_values(optimizer, {"yield": 80, "impurity": 10, "pH": 7.5}, {"yield": 60, "impurity": 30, "pH": 5})
    marks = part.parallel.marks
    heights = np.concatenate([marks[role].y.ravel() for role in ("front", "threads")])
    assert heights.tolist() == [1, 1, 1, 0, 0, 0]
    assert marks["values"].text.tolist() == ["60 %", "80 %", "30 ppm", "10 ppm", "2 off target", "0.5 off target"]
    assert (part.parallel.layout.display, part.chart.layout.display) == (None, "none")
    part.view.value = ("impurity", "pH")
    assert (part.parallel.layout.display, part.chart.layout.display) == ("none", None)
    assert points(part.chart, "measured") == [(10, 7.5), (30, 5)]
    optimizer.revise(objectives=[YIELD, PH])
    assert points(part.chart, "measured") == [(80, 7.5), (60, 5)]


def test_a_click_shows_the_recipe_and_follows_a_correction(opened):
    optimizer = campaign([YIELD])
    tell_values(optimizer, {"yield": 40}, {"yield": 50}, {"yield": 60})
    optimizer.exclude(1)
    part = opened(pareto_part, optimizer)
    click(part.chart, "measured", 1)
    assert all(text in part.card.text.value for text in ("Run 3", "32 °C", "THF", "60 %"))
    optimizer.correct(3, {"yield": 66})
    assert "66 %" in part.card.text.value
    optimizer.tell({"temperature": 32, "loading": 1, "solvent": "THF", "yield": 64})
    assert "same recipe as <b>run 4" in part.card.text.value
    assert "Click a point" in part.chart.key.value


def test_a_recipe_stays_text(opened):
    part = opened(pareto_part, awkward_campaign())
    click(part.chart, "measured", 0)
    assert "&lt;b&gt;x&lt;/b&gt;" in part.card.text.value
    assert not any(tag in part.card.text.value for tag in ("<script", "<em", "<u>", "<i>"))


def test_regret_is_the_estimate_with_its_band_beside_the_truth(opened):
    lab = h.labs.hartmann()
    optimizer = lab.optimizer()
    view = opened(regret_part, optimizer, lab)
    optimizer.tell(lab.measure(optimizer.ask(8, source=optimizer.sources[0].name)))
    progress = optimizer.progress().dropna(subset="regret")
    assert points(view, "curve") == list(zip(progress["cost"], progress["regret"], strict=True))
    assert view.marks["band"].y.tolist() == [*progress["regret_low"], *progress["regret_high"][::-1]]
    assert view.marks["truth"].y.tolist() == lab.regret(optimizer)["regret"].tolist()


def test_results_that_cost_nothing_are_spread_out_by_their_number(opened):
    view = opened(regret_part, campaign([YIELD], 10))
    assert view.figure.axes[0].label == "Number of results"
    assert view.marks["curve"].x[-1] == 10


def test_the_regret_of_several_objectives_is_a_percentage(opened):
    optimizer = campaign([YIELD, IMPURITY], 10)
    view = opened(regret_part, optimizer)
    assert view.marks["curve"].y == pytest.approx(100 * optimizer.progress()["regret_share"].dropna().to_numpy())
    assert view.figure.axes[1].label == "Still to gain (% of the possible)"
