"""Grades, hunches, priorities and recorded results, in the form and at the bench."""

import pandas as pd
import pytest
from driving import campaign, click, field, fill, messages, named, open_tab, upload, visible, window, words

import hitlbo as h
from hitlbo.panels.setup.conditions import outlines_of, read_belief

YIELD, LOOK = h.Objective("yield", "max"), h.Grade("look", ["cloudy", "hazy", "clear"], at_least="clear")
TIME = {"Parameter 1: Name": "time", "Parameter 1: From": "1", "Parameter 1: To": "60", "Parameter 1: Unit": "min"}
HUNCH = "I expect the best with"


@pytest.fixture
def opt(tmp_path):
    opt = campaign(objectives=[YIELD, LOOK, h.Measured("pH")], path=tmp_path / "c.hitlbo")
    opt.tell([{"temperature": degrees, "solvent": "DMF", "status": "pending"} for degrees in (40, 60)])
    return opt


def picked(panel):
    return [widget.description for widget in visible(panel) if "hl-picked" in widget._dom_classes]


def test_a_grade_is_clicked_or_begun_and_outlives_a_reload(opt):
    panel = opt.panel("bench")
    click(panel, "cloudy")
    click(panel, "hazy", times=2)
    fill(panel, {"Run 2: look": "cl", "Run 2: yield": "7"})
    click(panel, "Save")
    assert any("'cl' is not a grade of look" in text for text in messages(panel, "error"))
    fill(panel, {"Run 2: look": "cle"})
    panel = window(opt)
    assert picked(panel) == ["hazy", "clear"]
    click(panel, "Save")
    assert opt.results[["look", "status"]].to_numpy().tolist() == [["hazy", "partial"], ["clear", "done"]]
    assert (picked(panel), field(panel, "hazy").disabled) == (["hazy"], True)


def test_the_editor_changes_and_clears_a_grade(opt):
    opt.tell({"id": 1, "yield": 5, "look": "hazy"})
    panel = opt.panel("results")
    click(panel, "Edit 1")
    click(panel, "clear")
    click(panel, "Save correction")
    assert opt.results["look"].tolist() == ["clear"]
    opt.revise(rename={("look", "clear"): "bright"})
    assert picked(panel) == ["bright"]
    click(panel, "×")
    click(panel, "Save correction")
    assert opt.results["look"].tolist() == [None]


def test_a_sheet_s_other_word_for_a_grade_is_asked_about(opt):
    panel = opt.panel("bench")
    open_tab(panel, "Spreadsheets")
    upload(panel, "Upload a sheet", "runs.csv", b"id,look\n1,murky\n2,clear")
    fill(panel, {"“murky” under look means": "cloudy"})
    click(panel, "Save these rows")
    assert opt.results["look"].tolist() == ["cloudy", "clear"]


def test_the_aim_is_an_option_of_suggest():
    opt = campaign()
    panel = opt.panel("bench")
    click(panel, "Options")
    fill(panel, {"Aim": "Map the whole space", "Batch name": "a"})
    click(panel, "Suggest")
    with pytest.warns(h.HitlboWarning, match="differs in the aim"):
        opt.ask(4, batch="a")
    assert len(opt.ask(4, batch="a", aim="map")) == 4


def test_the_form_declares_each_new_kind_and_its_python_says_the_same(tmp_path):
    panel = h.setup(tmp_path / "c.hitlbo")
    click(panel, "Add parameter")
    click(panel, "Add objective", times=2)
    fill(panel, TIME | {"Parameter 2: Kind": "One recipe for all of", "Parameter 2: Name": "substrate"})
    fill(panel, {"Parameter 2: Choices": "A; B", "Parameter 2: Judge a recipe by": "Its worst case"})
    fill(panel, {"Objective 1: Name": "rate", "Objective 2: Kind": "Record, with no goal", "Objective 2: Name": "mass"})
    fill(panel, {"Objective 3: Kind": "Grade by eye", "Objective 3: Name": "look"})
    fill(panel, {"Objective 3: Grades, worst first": "cloudy, hazy, clear", "Objective 3: Must be at least": "Clear"})
    for index in (0, 2):
        click(panel, "More", index)
    fill(panel, {"Parameter 1: Can be held to ±": "± 30 s", "Objective 1: Worked out from results": "mass / time"})
    fill(panel, {"Objective 1: Good enough at": "9,5", "Objective 1: Weight": "2"})
    click(panel, "State a hunch")
    fill(panel, {HUNCH: "time near 2 h"})
    click(panel, "Create campaign")
    assert "outside its range" in messages(panel, "error")[0]
    assert not (tmp_path / "c.hitlbo").exists()
    fill(panel, {HUNCH: "less time"})
    panel = h.setup(tmp_path / "c.hitlbo")
    code = words(panel)[words(panel).index("import hitlbo") :]
    click(panel, "Create campaign")
    opt = panel.optimizer
    assert opt.parameters == (
        h.Continuous("time", 1, 60, unit="min", tolerance=0.5),
        h.Across("substrate", ["A", "B"], by="worst"),
    )
    rate = h.Objective("rate", "max", good=9.5, weight=2, formula="mass / time")
    assert opt.objectives == (rate, h.Measured("mass"), LOOK)
    assert [one.expects for one in opt.snapshot().earlier] == [{"time": "less"}]
    exec(code, {})
    assert len(opt.history) == 2


def test_a_campaign_of_limits_alone_opens_its_workbench():
    panel = h.setup()
    fill(panel, TIME | {"Objective 1: Kind": "Keep within limits", "Objective 1: Name": "pH"})
    fill(panel, {"Objective 1: At most": "8"})
    click(panel, "Create campaign")
    click(panel, "Options")
    assert field(panel, "Aim").label == "Find the operating window"


def test_the_form_respells_a_grade_and_promotes_a_measurement(opt):
    opt.tell({"id": 1, "yield": 5, "look": "clear", "pH": 7})
    panel = opt.panel("setup")
    fill(panel, {"Objective 2: Grades, worst first": "solid; cloudy; hazy; bright", "Objective 3: Kind": "Minimise"})
    fill(panel, {"Objective 2: Is “clear” still there, under another spelling?": "No, drop it"})
    click(panel, "Apply changes")
    assert messages(panel, "error")
    fill(panel, {"Objective 2: Is “clear” still there, under another spelling?": "Yes, it is bright"})
    click(panel, "Apply changes")
    look = h.Grade("look", ["solid", "cloudy", "hazy", "bright"], at_least="bright")
    assert opt.objectives == (YIELD, look, h.Objective("pH", "min"))
    assert opt.results.loc[0, ["look", "pH"]].tolist() == ["bright", 7]


def test_a_hunch_is_stated_listed_and_dropped_while_running():
    opt = campaign()
    panel = opt.panel("setup")
    assert not named(panel, HUNCH)
    click(panel, "State a hunch")
    fill(panel, {HUNCH: "temperature 50 to 70; solvent = thf", "For": "yield"})
    click(panel, "Use this hunch", times=2)
    assert "the best yield is expected with temperature 50 to 70 °C, and solvent THF" in words(panel)
    button = field(panel, "Stop using it")
    button.click()
    button.click()
    assert opt.history["kind"].tolist() == ["defined", "believed", "forgot"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Temperature is about 333.15 K", {"temperature": 60}),
        ("solvent: DMF or THF, and less temperature", {"solvent": ["DMF", "THF"], "temperature": "less"}),
        ("temperature=More\nsolvent=DMF;THF", {"temperature": "more", "solvent": ["DMF", "THF"]}),
        ("solvent not DMF with temperature 50-70 °C", {"solvent": "THF", "temperature": (50, 70)}),
        ("temperature >= 50 and temperature <= 70", {"temperature": (50, 70)}),
    ],
)
@pytest.mark.filterwarnings("ignore:333.15 K")
def test_a_hunch_is_read_as_people_write_it(text, expected):
    assert read_belief(text, outlines_of(campaign().snapshot().definition)) == expected


def test_a_sheet_offers_grades_and_keeps_as_many_measurements_as_fit(tmp_path):
    table = pd.DataFrame({"Temp": [40, 40, 60, 60], "Yield": [1.3, 22.7, 35.1, 4.9], "Haze?": ["yes", "No", "n", "y"]})
    table = table.assign(**{f"Retention {n}": [11.3 * n, 17.9, 23.7, 51.1 + n] for n in range(1, 13)})
    panel = h.setup(tmp_path / "c.hitlbo")
    upload(panel, "Start from a sheet", "old.csv", table.to_csv(index=False).encode())
    click(panel, "Accept the guesses")
    click(panel, "Create campaign")
    opt = panel.optimizer
    assert opt.objectives[1] == h.Grade("Haze?", ["yes", "no"])
    assert opt.results["Haze?"].tolist() == ["yes", "no", "no", "yes"]
    assert (len(opt.objectives), opt.results["note"][1]) == (12, "Retention 11: 17.9; Retention 12: 17.9")


@pytest.mark.parametrize("pasted", ["\t1\t2\t3\nA\tClear\thazy\t\nB\t\t\t\n", "Well,Look\nA01,clear\nA2,hazy\n"])
def test_a_plate_s_grades_are_pasted_as_a_map_or_a_list(pasted):
    opt = campaign(objectives=[LOOK, YIELD])
    opt.ask(3, plate=6, in_order=True)
    panel = opt.panel("bench")
    open_tab(panel, "Plate readings")
    fill(panel, {"Paste the reader's grid, or a list of wells and values": pasted})
    click(panel, "Save readings")
    assert opt.results[["well", "look"]].to_numpy().tolist() == [["A1", "clear"], ["A2", "hazy"]]
