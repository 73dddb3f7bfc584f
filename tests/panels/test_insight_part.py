import re
from html import escape

import ipywidgets as w
import numpy as np
import pytest

import hitlbo as h
from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.insight import insight_part
from hitlbo.panels.insight.effects import Effects
from hitlbo.panels.insight.questions import believe_the_model, go_on_or_stop, worth_the_cheap_source
from hitlbo.panels.insight.what_if import WhatIf
from hitlbo.panels.session import Session
from hitlbo.report.text import likely
from tests.panels.driving import plain
from tests.report.campaigns import IMPURITY, PARAMETERS, SOURCES, YIELD, awkward_campaign, campaign, simulated


def within(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [inner for child in getattr(widget, "children", ()) for inner in within(child, kind)]


def words(widget):
    return " ".join(html.value for html in within(widget, w.HTML))


@pytest.fixture(scope="module")
def optimizer():
    sources = [SOURCES[0], h.Source("plate", cost=0.1, units={"yield": "mAU"}, measures=["yield"])]
    optimizer = campaign([YIELD, IMPURITY], 20, sources=sources)
    screen = simulated(20)[["temperature", "loading", "solvent", "yield"]].head(10)
    optimizer.tell(screen.assign(source="plate", **{"yield": screen["yield"] * 30}))
    return optimizer


@pytest.fixture
def session(optimizer):
    session = Session(optimizer)
    yield session
    assert session.banner.messages == []


@pytest.mark.parametrize("results", [0, 1])
@pytest.mark.parametrize("sources", [None, SOURCES])
def test_with_too_few_results_it_says_so(results, sources):
    session = Session(campaign([YIELD], results, sources=sources))
    text = words(insight_part(session))
    assert session.banner.messages == []
    assert "too few results yet to say what matters" in text
    assert ("has no cheap source" in text) == (sources is None)


def test_the_outlook_is_for_the_chosen_batch(session, optimizer):
    part = go_on_or_stop(session)
    within(part, w.Dropdown)[0].value = 8
    assert escape(optimizer.outlook(8)["verdict"].iloc[0]) in words(part)
    assert "8 more runs" in words(part)


def test_predictions_are_set_against_measurements(session, optimizer):
    part = believe_the_model(session)
    within(part, w.Dropdown)[0].value = IMPURITY
    checks = optimizer.cross_validate().query("objective == 'impurity'")
    dots = within(part, LiveChart)[0].marks["measured"]
    assert (dots.x.tolist(), dots.y.tolist()) == (checks["measured"].tolist(), checks["predicted"].tolist())
    assert all(escape(verdict) in words(part) for verdict in optimizer.reliability()["verdict"])


def test_a_cheap_source_is_drawn_in_its_own_unit(session, optimizer):
    part = worth_the_cheap_source(session)
    [view] = within(part, LiveChart)
    assert [axis.label for axis in view.figure.axes] == ["yield on plate (mAU)", "yield on flask (%)"]
    assert view.marks["measured"].x == pytest.approx(30 * simulated(20)["yield"].head(10).to_numpy())
    assert escape(optimizer.trust()["verdict"].iloc[0]) in words(part)


def test_effects_start_with_what_matters_most_and_follow_the_choice(session, optimizer):
    part = Effects(session)
    assert part.curve.marks["curve"].y.tolist() == optimizer.effects(["temperature"])["yield_mean"].tolist()
    part.first.value = "solvent"
    assert list(part.curve.figure.axes[0].tick_labels.values()) == ["DMF", "THF", "water"]
    assert part.curve.marks["measured"].y.tolist() == optimizer.effects(["solvent"])["yield_mean"].tolist()
    assert part.curve.marks["curve"].y.size == 0
    grid = optimizer.effects(["solvent", "temperature"])
    means = grid.pivot_table("yield_mean", "temperature", "solvent")[["DMF", "THF", "water"]].to_numpy()
    assert part.map.cells.color == pytest.approx((means - means.min()) / np.ptp(means))


def test_what_if_predicts_a_typed_recipe_and_records_nothing(session, optimizer):
    part, events = WhatIf(session), len(optimizer.history)
    recipe = {"temperature": 62.5, "loading": 2, "solvent": "water"}
    for name, value in (recipe | {"temperature": "62,5", "loading": "2"}).items():
        part.fields[name].value = value
    expected = optimizer.predict([recipe])
    assert likely(*expected.loc[0, ["yield_low", "yield_mean", "yield_high"]]) in part.answer.value
    part.fields["temperature"].value = "hot"
    assert "hot" in part.answer.value
    assert len(optimizer.history) == events


def test_names_stay_text():
    session = Session(awkward_campaign())
    text = words(insight_part(session))
    assert session.banner.messages == []
    assert "&lt;b&gt;x&lt;/b&gt;" in text
    assert not any(tag in text for tag in ("<script", "<em", "<u>", "<b>x"))


def test_what_if_warns_outside_the_ranges_and_rules():
    session = Session(campaign([YIELD], 12, constraints=[h.Forbidden({"solvent": "water", "loading": (9.9, None)})]))
    part = WhatIf(session)
    assert "hitlbo-caution" not in part.answer.value
    part.fields["temperature"].value = "150 °C"
    assert "temperature is outside its range of 20 to 120 °C" in part.answer.value
    part.fields["solvent"].value, part.fields["loading"].value = "water", "10"
    assert "breaks a rule: never solvent water" in part.answer.value
    part.fields["loading"].value = ""
    assert "Fill in loading." in part.answer.value
    assert session.banner.messages == []


def test_the_first_card_says_when_the_model_cannot_be_believed(session):
    noise = campaign([YIELD])
    noise.tell(
        simulated(16).drop(columns=["impurity", "pH"]).assign(**{"yield": np.random.default_rng(0).normal(50, 5, 16)})
    )
    first, second, *_ = (card for card in insight_part(Session(noise)).children if card.layout.display is None)
    assert "cannot predict yield" in words(first)
    assert "may be only chance" in words(second)
    assert "cannot predict" not in words(go_on_or_stop(session))


def test_results_are_charted_against_a_derived_value():
    optimizer = h.Optimizer([*PARAMETERS, h.Derived("kelvin", "temperature + 273", unit="K")], [YIELD], seed=0)
    runs = simulated(8).drop(columns=["impurity", "pH"])
    optimizer.tell(runs)
    part = Effects(Session(optimizer))
    part.first.value = "kelvin"
    dots = part.curve.marks["measured"]
    assert part.curve.figure.axes[0].label == "kelvin (K)"
    assert np.array([dots.x, dots.y]) == pytest.approx(np.array([runs["temperature"] + 273, runs["yield"]]))


def test_what_if_says_when_a_recipe_would_break_a_limit():
    part = WhatIf(Session(campaign([YIELD, h.Limit("impurity", upper=60)], 12)))
    assert "limit on impurity" not in part.answer.value
    part.fields["temperature"].value = "120"
    assert "probably break the limit on impurity" in part.answer.value


@pytest.mark.parametrize("typed", ["0", "<5", "1,200", "5 mM", "1e400", "n/a"])
def test_what_if_answers_a_slip_in_lab_words(session, typed):
    part = WhatIf(session)
    part.fields["loading"].value = typed
    text = plain(part.answer.value)
    assert "loading" in text
    assert not re.search(r"\w\(|\w=|Row 1|nan", text)
