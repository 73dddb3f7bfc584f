import io
import re
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from driving import click, download, field, fill, messages, named, open_tab, report, upload, visible, window, words

import hitlbo as h
from hitlbo.panels.bench.plate_readings import PASTE

MAPS, READINGS = "Print and plate map", "Plate readings"


@pytest.fixture
def opt(tmp_path):
    return h.Optimizer(
        [
            h.Continuous("Mg", 2, 20, unit="mM"),
            h.Continuous("K", 50, 200, unit="mM"),
            h.Categorical("extract", ["A", "B", "C"]),
        ],
        [h.Objective("signal", "max")],
        constraints=[h.Stocks({"Mg": 100, "K": 1000}, volume=20, top_up="water", drop=0.1)],
        path=tmp_path / "c.hitlbo",
        seed=0,
    )


def grid(value=lambda row, column: 10 * row + column, title=""):
    lines = [["", *range(1, 7)], *([letter, *(value(r, c) for c in range(1, 7))] for r, letter in enumerate("ABCD", 1))]
    return title + "".join("\t".join(map(str, line)) + "\n" for line in lines)


def signals(opt):
    return opt.results.set_index("well")["signal"].to_dict()


def opened(opt, tab):
    panel = window(opt)
    open_tab(panel, tab)
    return panel


def heat_map(panel):
    (widget,) = (widget for widget in visible(panel) if "data-pick" in str(getattr(widget, "value", "")))
    return widget


def test_a_plate_is_chosen_under_suggest_and_filled_exactly(opt):
    opt.tell({"Mg": 5, "K": 100, "extract": "A", "signal": 3})
    panel = window(opt)
    click(panel, "Options")
    fill(panel, {"Plate": "24 wells", "Replicates": "2", "Controls": "1"})
    fill(panel, {"Blank wells": "2", "extract: Only these values": "a, B", "K: At most this many values": "2"})
    click(panel, "Fill the plate")
    assert "10 new recipes and 1 control, each 2 times, and 2 blanks: 24 wells" in words(panel)
    click(panel, "Suggest")
    runs = opt.snapshot().runs[1:]
    new = [run.conditions for run in runs if not run.blank and not run.control]
    assert (len({run.well for run in runs}), len(new), sum(run.blank for run in runs)) == (24, 20, 2)
    assert {conditions["extract"] for conditions in new} <= {"A", "B"}
    assert len({conditions["K"] for conditions in new}) <= 2


def test_the_map_shows_the_stored_wells_whatever_else_waits_or_ends(opt):
    opt.ask(1)
    wells = opt.ask(4, plate=24, replicates=2, batch="p").set_index("well")
    opt.tell({"id": 2, "signal": 1})
    panel = opened(opt, MAPS)
    fill(panel, {"Runs to print": "p"})
    table = BeautifulSoup(download(panel, "Download to print"), "html.parser").select("table.hl-plate")[0]
    drawn = {
        f"{line.th.text}{column}": [int(text) if n == 0 else float(text) for n, text in enumerate(cell.strings)]
        for line in table.select("tr")
        for column, cell in enumerate(line.select("td"), 1)
        if cell.text
    }
    assert drawn == {well: [run["id"], run["Mg"]] for well, run in wells.iterrows()}


def test_the_totals_and_the_pick_list_agree_with_the_concentrations(opt):
    magnesium = opt.ask(5, plate=24)["Mg"].sum() * 20 / 100
    panel = opened(opt, MAPS)
    fill(panel, {"Excess (%)": "50"})
    assert f"Mg100 mM{magnesium:.5g}{1.5 * magnesium:.5g}" in words(panel)
    transfers = pd.read_csv(io.BytesIO(download(panel, "Pick list")))
    assert transfers.groupby("destination_well")["volume"].sum().tolist() == pytest.approx([20] * 5)
    fill(panel, {"Excess (%)": "-3"})
    assert messages(panel) == ["Excess (%) must be from 0 to 200."]
    assert "Pick list" not in words(panel)


def test_a_grid_is_mapped_before_it_is_saved_and_a_well_shows_its_recipe(opt):
    wells = opt.ask(24, plate=24).set_index("well")
    panel = opened(opt, READINGS)
    fill(panel, {PASTE: grid(lambda row, column: "OVER" if (row, column) == (1, 1) else 10 * row + column)})
    assert "not saved yet" in words(panel)
    assert f"B3, run {wells.loc['B3', 'id']}: 23" in heat_map(panel).value
    assert ">23<" in heat_map(panel).value
    assert opt.results.empty
    click(panel, "Save readings", times=2)
    assert (signals(opt)["B3"], opt.results.set_index("well").loc["A1", "signal_bound"]) == (23, ">")
    assert "off its scale in A1" in words(panel)
    assert "not saved yet" not in words(panel)
    report(panel, heat_map(panel), "pick", str(wells.loc["B3", "id"]))
    assert f"Mg {wells.loc['B3', 'Mg']:g} mM" in words(panel)


def test_a_grid_stays_with_the_plate_chosen_for_it_over_a_reload(opt):
    for name in ("first", "second"):
        opt.ask(3, plate=24, batch=name)
    panel = opened(opt, READINGS)
    assert field(panel, "Plate read").label == "first"
    fill(panel, {"Plate read": "second", PASTE: grid()})
    click(opened(opt, READINGS), "Save readings")
    assert opt.results["batch"].tolist() == ["second"] * 3


def test_the_next_plate_comes_up_once_the_last_is_complete(opt):
    opt.ask(3, plate=24, batch="first")
    panel = opt.panel("bench")
    open_tab(panel, READINGS)
    fill(panel, {PASTE: grid()})
    click(panel, "Save readings")
    assert field(panel, "Plate read").label == "first"
    opt.ask(1, plate=24, batch="second")
    assert field(panel, "Plate read").label == "second"


def test_of_several_grids_in_a_workbook_one_is_chosen(opt):
    opt.ask(24, plate=24)
    book = openpyxl.Workbook()
    for line in (grid(title="OD600\n") + grid(lambda row, column: 100 * row + column, "\nGFP\n")).splitlines():
        book.active.append([int(text) if text.isdigit() else text or None for text in line.split("\t")])
    book.save(content := io.BytesIO())
    panel = opened(opt, READINGS)
    upload(panel, "Upload a reader's file", "reader.xlsx", content.getvalue())
    assert field(panel, "Save readings").disabled
    field(panel, "Grid to read").index = 2
    click(panel, "Save readings")
    assert signals(opt)["C2"] == 302
    assert not named(panel, "Grid to read")


def test_with_no_plate_both_tabs_say_how_to_get_one(opt):
    opt.ask(2)
    assert "choose a Plate" in words(opened(opt, MAPS))
    assert "choose a Plate" in words(opened(opt, READINGS))


def test_recipes_are_typed_as_the_controls_of_a_first_plate(opt):
    panel = window(opt)
    click(panel, "Options")
    recipe = {"Mg": "2; 10", "K": "100", "extract": "b"}
    fill(panel, {"Plate": "24 wells"} | {f"{name}: Recipe of a control": text for name, text in recipe.items()})
    assert "4 new recipes and 2 controls: 6 wells" in words(panel)
    click(panel, "Suggest")
    controls = sorted(tuple(run.conditions.values()) for run in opt.snapshot().runs if run.control)
    assert controls == [(2, 100, "B"), (10, 100, "B")]


def test_on_paper_each_well_is_beside_all_its_volumes_and_a_blank_is_labelled():
    names = [f"ingredient number {n}" for n in range(16)]
    stocks = h.Stocks(dict.fromkeys(names, 100), volume=20, top_up="water", drop=0.025, always={"lysate": 6})
    opt = h.Optimizer([h.Continuous(name, 1, 4) for name in names], [h.Objective("y", "max")], constraints=[stocks])
    runs, panel, printed = opt.ask(3, plate=6, blanks=1).set_index("well"), opt.panel("bench"), {}
    open_tab(panel, MAPS)
    for table in BeautifulSoup(download(panel, "Download to print"), "html.parser").select(".hl-pipetting table")[1:]:
        headings, *lines = ([cell.text for cell in line] for line in table.select("tr"))
        for line in lines:
            printed.setdefault(line[0], {}).update(zip(headings, line, strict=True))
    for well, run in runs.iterrows():
        assert printed[well]["run"].endswith("blank") == pd.isna(run[names[0]])
        assert all(float(printed[well][name]) == run[f"{name}_volume"] for name in [*names, "lysate", "water"])


def test_a_handler_is_chosen_and_what_its_list_lacks_is_said(opt):
    opt.ask(2, plate=24)
    panel = opened(opt, MAPS)
    fill(panel, {"Pick list for": "Echo"})
    assert "none for Mg, K, water. Fill in “Source wells”" in words(panel)
    opt.revise(constraints=[replace(opt.constraints[0], wells={"Mg": "A1", "K": "B1", "water": "C1"})])
    assert download(opened(opt, MAPS), "Pick list").startswith(b"Source Plate Name,")


def test_curves_are_picked_by_their_map_plotted_and_reduced_alike_on_the_next_plate(opt):
    def curves(rise):
        rows = ([f"0:{minute}:00", *(1 + rise * n * minute for n in range(6))] for minute in (10, 20, 30))
        table = "".join(
            "\t".join(map(str, row)) + "\n" for row in [["Time", "A1", "A2", "A3", "B1", "B2", "B3"], *rows]
        )
        return f"<b>600\n\n{table}\nGFP\n\n{table}"

    (blank,) = opt.ask(5, plate=6, blanks=1, in_order=True).query("Mg != Mg")["well"]
    panel = opened(opt, READINGS)
    fill(panel, {PASTE: curves(1)})
    (gallery,) = (widget for widget in visible(panel) if "<figure data-pick" in str(getattr(widget, "value", "")))
    assert (gallery.value.count("<rect"), "<b>" in gallery.value) == (12, False)
    report(panel, gallery, "pick", re.findall(r'data-pick="(\d+)"', gallery.value)[0])
    assert "Take from each curve" in messages(panel)[0]
    fill(panel, {"Take from each curve": "The last reading", "To (min)": "20", "Take off the mean of the blanks": True})
    assert "Orange: the last reading" in words(panel)
    click(panel, "Save readings")
    assert (blank, signals(opt)["B3"], signals(opt)["A2"], named(panel, "To (min)")) == ("B3", 0, -80, [])
    opt.ask(5, plate=6, blanks=1, in_order=True)
    panel = opened(opt, READINGS)
    fill(panel, {PASTE: curves(2), "Grid to read": "GFP (curves)"})
    click(panel, "Save readings")
    assert signals(opt)["A2"] == -160


def test_a_plate_that_is_read_again_says_so_once(opt):
    opt.ask(24, plate=24)
    panel = opened(opt, READINGS)
    fill(panel, {PASTE: grid()})
    click(panel, "Save readings")
    fill(panel, {PASTE: grid(lambda row, column: row + column / 10)})
    (said,) = messages(panel, "error")
    assert re.search("'plate 1' has been read before.*another plate.*choose 3 under “Event to undo”", said)
