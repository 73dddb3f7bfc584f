"""Recipes against substrates."""

import pytest

import hitlbo as h
from hitlbo.report import answers
from tests.panels.driving import fill, words
from tests.report.campaigns import YIELD, campaign
from tests.report.decisions import LOOK, SUBSTRATES, judged
from tests.report.pages import parsed, rows, section


def heat_map(part, title):
    """The cells, by the level and the recipe's run."""
    head, *lines = part.find("figcaption", string=title).parent("tr")
    runs = [int(cell.text) for cell in head("th")[1:]]
    return {(line.th.text, run): cell for line in lines for run, cell in zip(runs, line("td"), strict=True)}


def test_the_maps_show_what_was_measured_and_what_is_expected_of_every_pair():
    optimizer = judged("across")
    part = section(parsed(optimizer), answers.GENERAL)
    measured, expected = heat_map(part, "Measured yield"), heat_map(part, "Expected yield")
    results, recipe = optimizer.results.set_index("id"), optimizer.standings().set_index("id")["recipe"]
    read = {(run["substrate"], recipe[id]): run["yield"] for id, run in results.iterrows()}
    assert {pair: float(cell.text) for pair, cell in measured.items() if cell.text} == pytest.approx(read, abs=0.051)
    best = optimizer.best()["id"][0]
    assert int(rows(part)[0]["run"]) == best
    for level in SUBSTRATES:
        conditions = results.loc[best, ["temperature", "loading", "solvent"]].to_dict() | {"substrate": level}
        mean = optimizer.predict(conditions)["yield_mean"][0]
        assert float(expected[level, best].text) == pytest.approx(mean, abs=0.051)


def test_grades_are_named_or_counted_and_expected_as_a_chance():
    optimizer = h.Optimizer([h.Continuous("oil", 0, 9), h.Across("perfume", ["rose", "pine"])], [LOOK], seed=0)
    runs = [(1, "rose", "clear"), (1, "pine", "clear"), (1, "pine", "hazy"), (8, "rose", "hazy")]
    optimizer.tell([dict(zip(("oil", "perfume", "look"), run, strict=True)) for run in runs])
    part = section(parsed(optimizer), answers.GENERAL)
    texts = {pair: cell.text for pair, cell in heat_map(part, "Measured look").items()}
    assert texts == {("rose", 1): "clear", ("pine", 1): "1 of 2", ("rose", 4): "hazy", ("pine", 4): ""}
    assert all(cell.text.endswith("%") for cell in heat_map(part, "Expected chance of look: clear").values())


def test_insight_has_the_maps_only_with_an_across():
    assert answers.GENERAL not in words(campaign([YIELD], 6).panel("insight"))
    panel = judged("across").panel("insight")
    fill(panel, {"Show": "impurity"})
    assert "Expected impurity" in words(panel)
    assert "<b>pyridine" in words(panel)
