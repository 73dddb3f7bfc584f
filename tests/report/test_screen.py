"""After a screen: every effect, and the offer to hold those that matter little."""

import re

import pytest

import hitlbo as h
from hitlbo.cli.status import describe
from hitlbo.panels.insight.holding import HOLD
from hitlbo.report import answers
from hitlbo.report.screen import holding
from hitlbo.report.snapshot import Snapshot
from tests.panels.driving import click, field, messages, named, words
from tests.report.campaigns import YIELD, campaign
from tests.report.decisions import screened
from tests.report.pages import parsed, section


def test_every_effect_is_shown_and_those_that_matter_have_a_direction():
    optimizer = screened()
    part, status = section(parsed(optimizer), answers.MATTERS), describe(optimizer)
    assert len(part.select(".hitlbo-bars i")) == 14
    up, down = "rises with more|higher at 10 mM than at 0 mM", "falls with more|higher at 0 mM than at 10 mM"
    for name, direction in {"x1": up, "x2": down, "x3": up}.items():
        said = re.search(rf"^{name}: (About \d+ points \(\d+ to \d+\); it (is )?({direction}))", status, re.M)
        assert said[1] in part.text
    assert "could be mistaken for" in part.text


def test_holding_is_one_revision_after_which_only_the_rest_vary():
    optimizer = screened()
    best, events, panel = optimizer.best().iloc[0], len(optimizer.history), optimizer.panel("insight")
    little = optimizer.importance().query("verdict.str.startswith('Matters little')")["parameter"].tolist()
    assert len(little) > 7
    assert not {"x1", "x2", "x3"} & set(little)
    spared, *held = little
    field(panel, f"{spared} at {best[spared]:g} mM").value = False
    click(panel, HOLD, times=2)
    assert messages(panel, "error") == []
    assert optimizer.history["kind"].tolist()[events:] == ["revised"]
    assert [one.name for one in optimizer.parameters if not isinstance(one, h.Continuous)] == held
    assert (optimizer.ask(3)[held] == best[held]).all(axis=None)
    assert (len(optimizer.results), optimizer.best()["id"][0]) == (24, best["id"])
    part = section(parsed(optimizer), answers.MATTERS)
    assert len(part.select(".hitlbo-bars i")) == 14 - len(held)
    assert f"Held at one value: {held[0]} at" in words(panel)


def test_no_offer_is_made_without_a_screen():
    assert not named(campaign([YIELD], 30).panel("insight"), HOLD)


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_a_held_parameter_keeps_what_else_was_declared():
    base = h.Categorical("base", ["A", "B", "C"], descriptors={"A": {"pKa": 9}, "B": {"pKa": 11}, "C": {"pKa": 14}})
    time = h.Integer("time", 1, 9, unit="h", tolerance=0.5)
    optimizer = h.Optimizer([base, time, h.Continuous("x", 0, 1), h.Derived("double", "2 * time")], [YIELD])
    optimizer.revise(parameters=holding(Snapshot.of(optimizer), {"base": "B", "time": 3}))
    assert optimizer.parameters[1] == h.Discrete("time", [3], unit="h", tolerance=0.5)
    assert optimizer.ask()[["base", "double"]].iloc[0].tolist() == ["B", 6]
