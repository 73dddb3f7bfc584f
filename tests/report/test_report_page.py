import re
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

import hitlbo as h
from hitlbo.report import render
from tests.panels.driving import words
from tests.report.campaigns import (
    AWKWARD,
    IMPURITY,
    PH,
    SOURCES,
    YIELD,
    awkward_campaign,
    campaign,
    simulated,
    tell_values,
)
from tests.report.pages import figure, parsed, rows, section


@pytest.mark.parametrize("results", [0, 1, 12])
@pytest.mark.parametrize("objectives", [[YIELD], [YIELD, IMPURITY], [YIELD, IMPURITY, PH]], ids=len)
def test_the_report_is_whole_and_needs_nothing_else(objectives, results):
    html = render(campaign(objectives, results))
    page = BeautifulSoup(html, "html.parser")
    assert {"Best runs", "Definition", "Methods", "Results", "History"} <= {title.text for title in page("h2")}
    assert len(rows(section(page, "Results"))) == results
    assert not page.select("script, link, img, iframe, [href], [src]")
    assert not re.search(r"url\(|@import|\b(nan|inf|None)\b", html)
    drawings = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg viewBox.*?</svg>", html, re.DOTALL)]
    assert bool(drawings) == bool(results)


def test_export_writes_it_in_utf8(tmp_path):
    campaign([YIELD], 3).export(tmp_path / "report.html")
    assert "temperature (°C)" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_better_run_is_drawn_higher_and_a_later_one_further_right():
    optimizer = campaign([YIELD])
    tell_values(optimizer, {"yield": 10}, {"yield": 30}, {"yield": 20})
    chart = section(parsed(optimizer), "Progress").find("svg")
    dots = {dot.text: dot["transform"] for dot in chart("path") if dot.title}
    (x1, y1), (x2, y2), (x3, y3) = (map(float, re.findall(r"[\d.]+", dots[f"Run {k}"])[:2]) for k in (1, 2, 3))
    assert x1 < x2 < x3
    assert y2 < y1
    assert y3 == pytest.approx((y1 + y2) / 2, abs=0.1)


def test_results_show_bounds_errors_units_and_amendments():
    sources = [SOURCES[0], h.Source("plate", cost=0.1, units={"yield": "mAU"})]
    optimizer = campaign([YIELD], sources=sources)
    tell_values(optimizer, {"yield": "<5"}, {"yield": "61.5 ± 1.2"}, {"yield": 0.4, "source": "plate"}, {"yield": 58})
    optimizer.correct(4, {"yield": 85}, "digits swapped")
    optimizer.exclude(1, "wet flask")
    page = parsed(optimizer)
    results = rows(section(page, "Results"))
    assert [row["yield (%)"] for row in results] == ["<5", "61.5 ± 1.2", "0.4 mAU", "85"]
    assert results[0]["status"] == "excluded"
    assert {"digits swapped", "wet flask"} <= {row["reason"] for row in rows(section(page, "History"))}
    assert rows(section(page, "Best runs"))[0]["run"] == str(optimizer.best()["id"].iloc[0])


def test_a_wide_table_is_cut_to_fit_the_paper():
    names = [f"x{k}" for k in range(25)]
    optimizer = h.Optimizer([h.Integer(name, 0, 99) for name in names], [YIELD])
    optimizer.tell({"yield": 50} | {name: k for k, name in enumerate(names)})
    blocks = [rows(box)[0] for box in section(parsed(optimizer), "Results").select(".hitlbo-scroll")]
    assert len(blocks) > 1
    assert all(len(block) < 20 and block["run"] == "1" for block in blocks)
    cells = {name: text for block in blocks for name, text in block.items()}
    assert [cells[name] for name in names] == [str(k) for k in range(25)]


def test_the_definition_is_in_words():
    rules = [h.Forbidden({"solvent": "water", "temperature": (100, None)}), h.Linear({"loading": 2}, upper=15)]
    text = section(parsed(campaign([PH, h.Limit("impurity", upper=40)], constraints=rules)), "Definition").text
    for phrase in (
        "0.1 to 10, on a log scale",
        "as close as possible to 7",
        "must be at most 40",
        "never solvent water with temperature at least 100",
        "2 × loading is at most 15",
    ):
        assert phrase in text


@pytest.mark.parametrize(
    ("objectives", "more", "cited"),
    [
        ([YIELD, h.Limit("impurity", upper=40)], {}, []),
        ([YIELD, IMPURITY], {}, ["Shah"]),
        ([YIELD], {"sources": SOURCES}, ["Mikkola"]),
        ([YIELD, IMPURITY], {"sources": SOURCES, "method": h.Method(gate="off")}, ["Shah"]),
    ],
)
def test_the_methods_cite_only_what_was_used(objectives, more, cited):
    optimizer = campaign(objectives, 8, **more)
    assert not re.search("Shah|Mikkola|improvement", section(parsed(optimizer), "Methods").text)
    optimizer.ask(source=optimizer.sources[0].name)
    text = section(parsed(optimizer), "Methods").text
    assert [author for author in ("Shah", "Mikkola") if author in text] == cited


@pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")
def test_the_methods_say_how_each_run_came_to_be():
    optimizer = campaign([YIELD])
    optimizer.tell(optimizer.ask(4).assign(**{"yield": [10, 30, 50, 20]}))
    optimizer.tell(simulated(5).drop(columns=["impurity", "pH"]))
    for runs in (optimizer.ask(2), optimizer.repeat(1), optimizer.ask(3, aim="map")):
        optimizer.tell(runs.assign(**{"yield": 40}))
    moved = optimizer.ask(fixed={"temperature": 30})
    optimizer.tell(moved.assign(**{"yield": 40, "temperature": 90}), as_run=True)
    text = section(parsed(optimizer), "Methods").text
    assert "Of 16 runs done, 5 were chosen by other means, 1 was suggested, but run at other conditions" in text
    for phrase in (
        "4 came from a space-filling",
        "3 were chosen to reduce",
        "1 was a repeat",
        "2 were chosen in search",
    ):
        assert phrase in text


def test_a_curve_names_the_run_that_it_is_held_at():
    optimizer = campaign([YIELD], 12)
    held = f"held as in run {optimizer.best()['id'][0]}."
    assert held in figure(parsed(optimizer), "Effect of temperature").text
    assert held in words(optimizer.panel("insight"))


def test_very_many_levels_get_a_curve_and_no_map():
    optimizer = h.Optimizer([h.Categorical("ligand", range(150)), h.Continuous("x", 0, 1)], [YIELD], seed=0)
    optimizer.tell([{"ligand": n, "x": n / 8, "yield": 10 * n} for n in range(8)])
    titles = [drawn["aria-label"] for drawn in parsed(optimizer).select("svg[role=img]")]
    assert ("Effect of ligand" in titles, "Predicted yield" in titles) == (True, False)


def test_names_and_notes_stay_text():
    page = parsed(awkward_campaign())
    assert not page.select("script, u, em")
    assert not page("b", string="x")
    assert all(text in section(page, "Results").text for text in AWKWARD)


def test_a_revised_campaign_is_reported_with_its_old_runs():
    optimizer = campaign([YIELD, IMPURITY], 10, sources=SOURCES)
    tell_values(optimizer, {"yield": 50, "source": "plate"}, {"yield": 40})
    parameters = [*optimizer.parameters[:2], h.Categorical("solvent", ["DMF", "water"]), h.Context("lot")]
    optimizer.revise(parameters=parameters, objectives=[YIELD, PH], sources=SOURCES[:1])
    assert len(rows(section(parsed(optimizer), "Results"))) == 12


def test_pareto_points_carry_the_numbers_of_the_best_runs():
    optimizer = campaign([YIELD, IMPURITY], 12)
    page = parsed(optimizer)
    numbers = [text.text for text in figure(page, "Pareto front: the best trade-offs").select("text.own")]
    assert numbers == [row["run"] for row in rows(section(page, "Best runs"))]
    assert sorted(map(int, numbers)) == sorted(optimizer.best()["id"])


def test_the_map_crosses_out_what_would_break_a_limit():
    page = parsed(campaign([YIELD, h.Limit("impurity", upper=50)], 16))
    assert len(figure(page, "Predicted yield").select(".tile")) >= 3 * 25
    assert "Expected to be outside a limit" in figure(page, "Predicted yield").text
    marked = [row["impurity"] for row in rows(section(page, "Results"))]
    assert [text.endswith("(outside limit)") for text in marked] == (simulated(16)["impurity"] > 50).tolist()
