"""Declaring a campaign in the form, and revising it there."""

import math
import random

import ipywidgets as w
import pandas as pd
import pytest
from driving import (
    campaign,
    click,
    field,
    fill,
    messages,
    named,
    open_tab,
    plain,
    pulse,
    report,
    visible,
    window,
    words,
)
from elaborate import elaborate

import hitlbo as h
from hitlbo.panels import typed
from hitlbo.panels.setup.conditions import COMBINATION
from hitlbo.panels.setup.notation import Outline, Scope

SMALLEST = {"Parameter 1: Name": "time", "Parameter 1: From": "0,5", "Parameter 1: To": "60", "Objective 1: Name": "ee"}
BUDGET = "Budget, in runs or their cost"
FORMULA = "Formula, or a value for each choice"


def declared(opt):
    return opt.parameters, opt.objectives, opt.sources, opt.constraints, opt.budget


def html(panel):
    return [widget.value for widget in visible(panel) if isinstance(widget, w.HTML)]


def from_its_python(panel):
    code = plain(html(panel)[-1])
    assert code.startswith("import hitlbo"), code
    exec(code, names := {})
    return names["opt"]


def add(panel, noun, number, **texts):
    """Add a row, and fill it in. Fields behind More are reached by opening it."""
    click(panel, f"Add {noun.lower()}")
    for label, text in texts.items():
        label = f"{noun} {number}: {label}"
        if not named(panel, label):
            for more in named(panel, "More"):
                more.value = True
        fill(panel, {label: text})


def form(**texts):
    panel = h.setup()
    fill(panel, SMALLEST | {"Save as": ""} | texts)
    return panel


def create(panel):
    click(panel, "Create campaign")
    assert panel.optimizer, messages(panel)
    return panel.optimizer


def with_results(path=None):
    opt = campaign(
        parameters=[h.Continuous("temperature", 20, 120, step=5), h.Categorical("solvent", ["DMF", "tolune"])],
        constraints=[h.Forbidden({"solvent": "tolune", "temperature": (110, 120)})],
        path=path,
    )
    opt.tell([{"temperature": 50, "solvent": name, "yield": 10, "impurity": 1} for name in ("DMF", "tolune")])
    return opt


def test_an_empty_form_becomes_a_workbench(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    click(panel, "Create campaign")
    assert "at least one parameter" in words(panel)
    fill(panel, SMALLEST | {"Objective 1: Kind": "Minimise", BUDGET: "12"})
    click(panel, "Create campaign", times=2)
    opt = h.Optimizer.open(tmp_path / "new.hitlbo")
    assert (opt.parameters, opt.objectives) == ((h.Continuous("time", 0.5, 60),), (h.Objective("ee", "min"),))
    assert opt.budget == 12
    assert named(panel, "Suggest")
    assert named(h.setup(tmp_path / "new.hitlbo"), "Suggest")


def test_a_new_campaign_in_a_folder_never_takes_the_file_of_another(tmp_path):
    campaign(path=tmp_path / "campaign.hitlbo")
    panel = h.setup(tmp_path)
    assert field(panel, "Save as").value == "campaign 2.hitlbo"
    for name, refusal in {"campaign": "campaign.hitlbo already", "": "Give the campaign a name"}.items():
        fill(panel, SMALLEST | {"Save as": name})
        click(panel, "Create campaign")
        assert refusal in messages(panel, "error")[0]
    fill(panel, {"Save as": "amide 1.5"})
    assert create(panel).path == tmp_path / "amide 1.5.hitlbo"
    assert field(h.setup(tmp_path), "Parameter 1: Name").value == ""


def test_a_mistake_names_its_field_and_creates_nothing(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    fill(panel, SMALLEST | {"Parameter 1: To": "sixty"})
    click(panel, "Create campaign")
    assert "time, “To”" in messages(panel, "error")[0]
    assert not list(tmp_path.iterdir())


def test_a_half_filled_form_outlives_a_reload_until_it_is_cleared(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    fill(panel, SMALLEST | {BUDGET: "9"})
    add(panel, "Parameter", 2, Kind="Choice from a list", Name="base")
    add(panel, "Parameter", 3, Name="mistake")
    click(panel, "Remove", index=2)
    report(panel, field(panel, "Parameter 2: Choices"), "typing", "DBU; TEA")
    assert field(h.setup(tmp_path / "other.hitlbo"), BUDGET).value == ""
    panel = h.setup(tmp_path / "new.hitlbo")
    assert declared(from_its_python(panel))[::4] == (
        (h.Continuous("time", 0.5, 60), h.Categorical("base", ["DBU", "TEA"])),
        9,
    )
    (tmp_path / "new.hitlbo").unlink()
    click(panel, "Clear the form")
    panel = h.setup(tmp_path / "new.hitlbo")
    assert (field(panel, "Parameter 1: Name").value, messages(panel)) == ("", [])


def test_constraints_and_sources_as_typed_and_as_python():
    panel = form(**{"Source 1: Name": "flask"})
    add(panel, "Parameter", 2, Kind="Choice from a list", Name="solvent", Choices="DCM,THF,1,4-dioxane")
    assert any("<li>DCM</li><li>THF</li><li>1,4-dioxane</li>" in text for text in html(panel))
    add(panel, "Source", 2, **{"Name": "me", "Cost of a run": "0,1", "Its possible values": "ee = 1 to 10"})
    add(panel, "Constraint", 1, **{"Never together": "solvent = thf or DCM; time = 30 to 60"})
    in_python = from_its_python(panel)
    opt = create(panel)
    assert opt.sources[1] == h.Source("me", cost=0.1, valid={"ee": (1, 10)})
    assert opt.constraints == (h.Forbidden({"solvent": ["THF", "DCM"], "time": (30, 60)}),)
    assert declared(in_python) == declared(opt)


def test_a_lone_stand_in_does_not_become_the_source_that_counts():
    panel = form()
    add(panel, "Source", 2, **{"Name": "screen", "Cost of a run": "0.1"})
    opt = create(panel)
    assert opt.sources == (h.Source("primary", primary=True), h.Source("screen", cost=0.1))
    panel = opt.panel("setup")
    click(panel, "Remove", index=2)
    click(panel, "Apply changes")
    assert "The one that counts" in messages(panel, "error")[0]
    assert opt.sources[0].name == "primary"


@pytest.mark.parametrize(("unit", "high", "total"), [("%", "100", 100), ("wt%", "80", 100), ("", "1", 1)])
def test_a_mixture_adds_up_to_what_its_unit_implies(unit, high, total):
    panel = form(**{"Parameter 1: From": "0", "Parameter 1: To": high, "Parameter 1: Unit": unit})
    add(panel, "Parameter", 2, Name="water", From="0", To=high, Unit=unit)
    add(panel, "Constraint", 1, Kind="Mixture", Ingredients="time, water")
    assert f"time + water is {total}." in words(panel)
    assert create(panel).constraints[0].total == total


def test_a_rule_with_a_strict_sign_leaves_its_end_allowed():
    panel = form(**{"Parameter 1: From": "7", "Parameter 1: To": "10", "Parameter 1: Step": "1"})
    add(panel, "Constraint", 1, **{"Never together": "time > 8"})
    opt = create(panel)
    assert set(opt.ask(2)["time"]) == {7, 8}
    assert field(opt.panel("setup"), "Constraint 1: Never together").value == "time > 8"


ABOVE_8 = math.nextafter(8, 9)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("pH >= 8", {"pH": (8, 1e300)}),
        ("ph = > 8", {"pH": (ABOVE_8, 1e300)}),
        ("pH>8 and pH≤9,5", {"pH": (ABOVE_8, 9.5)}),
        ("pH < 0", {"pH": (-1e300, -5e-324)}),
        ("T = -20 to 70 °C, acid and base = none", {"T": (-20, 70), "acid and base": ["none"]}),
        ("T is 20-40\nacid and base = not none", {"T": (20, 40), "acid and base": ["x; y", "H2O"]}),
        ("acid and base = x; y or h2o; pH = 7 or 8", {"acid and base": ["x; y", "H2O"], "pH": [7, 8]}),
        ("lot = B", {"lot": ["B"]}),
    ],
)
def test_conditions_as_people_write_them(text, meaning):
    numbers = {"pH": Outline(h.Continuous), "T": Outline(h.Continuous, unit="°C"), "lot": Outline(h.Context)}
    scope = Scope(numbers | {"acid and base": Outline(h.Categorical, ("none", "x; y", "H2O"))})
    assert COMBINATION.read(text, scope) == meaning
    assert COMBINATION.read(COMBINATION.write(meaning), scope) == meaning


def test_chemistry_without_code():
    panel = form()
    add(panel, "Parameter", 2, Kind="Choice from a list", Name="ligand")
    click(panel, "More", index=1)
    fill(panel, {"Parameter 2: Structures": "Ligand\tSMILES\r\nPMe3\tCP(C)C\r\nen\tNCCN\r\nno ligand\t\r\n"})
    assert "".join(html(panel)).count("<svg") == 2
    fill(panel, {"Parameter 2: Properties": "\tangle\nPMe3\t118,5\nen\t85\nno ligand\t0"})
    only_if = {"Applies only if": "ligand = not no ligand"}
    add(panel, "Parameter", 3, Name="loading", From="1", To="5", Unit="mM", **only_if)
    prices = "Ligand\t€/g\npme3\t12\nen\t0,5\nno ligand\t0\nXPhos\t120\n"
    add(panel, "Parameter", 4, Kind="Calculated", Name="price", **{FORMULA: prices})
    add(panel, "Objective", 2, Kind="Minimise", Name="cost", **{"Known from the formula": "=price * loading"})
    fill(panel, {"Objective 1: Scale": "Logarithmic"})
    stocks = {"Stock concentrations": "loading = 50 mM", "Total volume": "20", "Top up with": "water"}
    add(panel, "Constraint", 1, Kind="Stock solutions", **stocks)
    opt = create(panel)
    angles = {"PMe3": {"angle": 118.5}, "en": {"angle": 85}, "no ligand": {"angle": 0}}
    assert opt.parameters[1:] == (
        h.Categorical("ligand", list(angles), smiles={"PMe3": "CP(C)C", "en": "NCCN"}, descriptors=angles),
        h.Continuous("loading", 1, 5, unit="mM", only_if={"ligand": ["PMe3", "en"]}),
        h.Derived("price", {"ligand": {"PMe3": 12, "en": 0.5, "no ligand": 0}}),
    )
    assert opt.objectives == (h.Objective("ee", "max", log=True), h.Objective("cost", "min", known="price * loading"))
    assert opt.constraints == (h.Stocks({"loading": 50}, volume=20, top_up="water"),)


def test_an_untouched_form_says_exactly_what_the_campaign_holds():
    opt = elaborate()
    panel = opt.panel("setup")
    assert declared(from_its_python(panel)) == declared(opt)
    click(panel, "Apply changes")
    assert len(opt.history) == 1


def test_every_field_reads_back_what_it_shows():
    opt = elaborate()
    panel = opt.panel("setup")
    for widget in list(visible(panel)):
        if isinstance(widget, w.Text | w.Textarea) and widget.value and widget.value != "0.333333333333":
            widget.value += " "
    assert declared(from_its_python(panel)) == declared(opt)


def test_renames_reach_everything_that_mentions_them():
    opt, twin = elaborate(), elaborate()
    panel = opt.panel("setup")
    fill(panel, {"Parameter 1: Name": "A 1", "Parameter 8: Name": "fee", "Objective 1: Name": "assay"})
    fill(panel, {"Parameter 5: Choices": "dioxane; x; y", "Constraint 2: At most": "< 3"})
    fill(panel, {"Parameter 5: Is “1,4-dioxane” still there, under another spelling?": "Yes, it is dioxane"})
    click(panel, "Apply changes")
    twin.revise(rename={"a": "A 1", "price": "fee", "yield": "assay", ("solvent", "1,4-dioxane"): "dioxane"})
    assert declared(opt) == declared(twin)


def test_a_campaign_on_a_table_survives_a_revision():
    table = pd.DataFrame({"ligand": [*"AABB"], "angle": [1, 1, 2, 2], "T": [20, 40] * 2, "cost": [1, 2, 3, 4]})
    opt = h.Optimizer(
        [h.Categorical("ligand", descriptors=["angle"])],
        [h.Objective("yield", "max"), h.Objective("cost", "min", known="cost")],
        candidates=table,
    )
    before, candidates = declared(opt), opt.candidates
    panel = opt.panel("setup")
    fill(panel, {BUDGET: "7", "Parameter 2: Name": "heat"})
    click(panel, "Apply changes")
    assert declared(opt) == ((before[0][0], h.Discrete("heat", [20, 40])), *before[1:4], 7)
    assert opt.candidates.equals(candidates.rename(columns={"T": "heat"}))


def test_a_revision_keeps_every_result():
    opt = campaign(budget=5)
    opt.tell({"temperature": 50, "solvent": "DMF", "yield": 10, "impurity": 1})
    panel = opt.panel("setup")
    add(panel, "Parameter", 3, Name="time", From="1", To="9")
    fill(panel, {"Parameter 3: Value in earlier runs": "2,5", "Parameter 1: To": "150", "Objective 1: Name": "assay"})
    fill(panel, {BUDGET: ""})
    click(panel, "Apply changes", times=2)
    assert opt.results[["time", "assay"]].to_numpy().tolist() == [[2.5, 10]]
    assert (opt.parameters[0].high, opt.budget, opt.drafts) == (150, None, {})


@pytest.mark.parametrize(
    ("choices", "answer", "solvents"),
    [
        ("DMF; toluene", "Yes, it is toluene", ["DMF", "toluene"]),
        ("DMF; THF", "No, drop it", ["DMF", "tolune"]),
    ],
)
def test_a_choice_that_leaves_the_list_is_asked_about(choices, answer, solvents):
    opt = with_results()
    panel = opt.panel("setup")
    fill(panel, {"Parameter 2: Choices": choices})
    click(panel, "Apply changes")
    assert "only a new spelling" in messages(panel, "error")[0]
    fill(panel, {"Parameter 2: Is “tolune” still there, under another spelling?": answer})
    if answer.startswith("No"):
        click(panel, "Remove", index=5)
    click(panel, "Apply changes")
    assert opt.results["solvent"].tolist() == solvents
    assert opt.parameters[1].levels == tuple(choices.split("; "))
    assert [rule.conditions["solvent"] for rule in opt.constraints] == ([["toluene"]] if "Yes" in answer else [])


def test_removing_an_objective_says_what_is_hidden_and_that_is_true():
    opt = with_results()
    panel = opt.panel("setup")
    click(panel, "Remove", index=3)
    assert "2 values of impurity will be hidden" in words(panel)
    click(panel, "Apply changes")
    assert "impurity" not in opt.results
    add(panel, "Objective", 2, Kind="Minimise", Name="impurity")
    click(panel, "Apply changes")
    assert opt.results["impurity"].tolist() == [1, 1]


def test_the_form_follows_a_revision_made_while_it_was_hidden():
    opt = campaign()
    panel = opt.panel()
    open_tab(panel, "Set-up")
    open_tab(panel, "Bench")
    opt.revise(budget=7)
    open_tab(panel, "Set-up")
    assert field(panel, BUDGET).value == "7"


@pytest.mark.parametrize("meanwhile", ["nothing", "pulse", "reload"])
def test_one_window_adds_a_solvent_while_another_widens_a_range(tmp_path, meanwhile):
    opt = with_results(tmp_path / "a.hitlbo")
    a, b = window(opt, "setup"), window(opt, "setup")
    fill(a, {"Parameter 1: To": "150", "Parameter 2: Choices": "DMF; tolune; water"})
    fill(b, {"Parameter 2: Choices": "DMF; tolune; THF"})
    click(b, "Apply changes")
    assert opt.parameters[0].high == 120
    if meanwhile == "pulse":
        pulse(a)
    elif meanwhile == "reload":
        fill(a, {"Parameter 2: Choices": "DMF; tolune; water;"})
        a = window(opt, "setup")
    click(a, "Apply changes")
    assert (opt.parameters[0].high, opt.parameters[1].levels) == (150, ("DMF", "tolune", "water", "THF"))


def test_an_edit_that_clashes_with_another_window_is_kept_and_told(tmp_path):
    opt = with_results(tmp_path / "a.hitlbo")
    panel = window(opt, "setup")
    fill(panel, {"Parameter 1: To": "150", "Objective 2: Unit": "ppm"})
    opt.revise([h.Continuous("temperature", 0, 130, step=5), opt.parameters[1]], opt.objectives[:1])
    click(panel, "Apply changes")
    (told,) = messages(panel, "warning")
    assert "temperature now has 130 under “To”; impurity has gone" in told
    assert (opt.parameters[0].high, field(panel, "Objective 2: Unit").value) == (130, "ppm")
    click(panel, "Apply changes")
    assert (opt.parameters[0].low, opt.parameters[0].high, len(opt.objectives)) == (0, 150, 1)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("a,b", ["a", "b"]),
        ("N,N-DMF, THF", ["N,N-DMF", "THF"]),
        ("0,5; 1,5;", ["0,5", "1,5"]),
        ("a\tb c", ["a", "b c"]),
        ("DMF,THF,1,4-dioxane", ["DMF", "THF", "1,4-dioxane"]),
        ("CH2Cl2,1,2-DCE,H2O,2-MeTHF, water", ["CH2Cl2", "1,2-DCE", "H2O", "2-MeTHF", "water"]),
        ("(R,R)-DIPAMP,2,2'-bipy,N,N′-DMU", ["(R,R)-DIPAMP", "2,2'-bipy", "N,N′-DMU"]),
        ("0,5, 1,5", ["0,5", "1,5"]),
        ("1,2,3", ["1", "2", "3"]),
        ("a, b\r\nc\r\n", ["a, b", "c"]),
    ],
)
def test_lists_as_people_type_them(text, items):
    assert typed.split(text) == items


def test_known_items_stay_whole_whatever_they_hold():
    draw = random.Random(0)
    for _ in range(300):
        items = [f"{n}{''.join(draw.choices('ab1,; ()-', k=draw.randint(0, 5)))}z" for n in range(draw.randint(1, 4))]
        assert typed.split("; ".join(items), items) == items


def test_the_runs_to_plan_on_follow_the_number_of_parameters():
    panel = form()
    assert "Plan on 12 to 20 runs" in words(panel)
    for number in range(2, 5):
        add(panel, "Parameter", number, Name=f"x{number}")
    assert "Plan on 20 to 28 runs for up to 5 parameters" in words(panel)
