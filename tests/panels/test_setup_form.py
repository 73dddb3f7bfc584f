import ipywidgets as w
import pytest
from driving import campaign, click, field, fill, named, open_tab, plain, upload, visible, words

import hitlbo as h
from hitlbo.panels import typed

SMALLEST = {"Parameter 1: Name": "time", "Parameter 1: From": "0,5", "Parameter 1: To": "60", "Objective 1: Name": "ee"}
SHEET = "Temp (°C);Solvent;Purity (%);Yield (%)\n20,5;DMF;91,5;1,5\n47,1;THF;95,2;20\n80,3;DMF;99,1;61,5\n".encode(
    "cp1252"
)


def declared(opt):
    return opt.parameters, opt.objectives, opt.sources, opt.constraints, opt.budget


def from_its_python(panel):
    (code,) = (plain(x.value) for x in visible(panel) if isinstance(x, w.HTML) and x.value.startswith("<pre"))
    exec(code, names := {})
    return names["opt"]


def elaborate():
    return h.Optimizer(
        [
            h.Continuous("a", 0, 1 / 3),
            h.Continuous("b", 0.1, 1, log=True, unit="g"),
            h.Integer("cycles", 1, 9, step=2),
            h.Discrete("stock", [0.057, 0.1]),
            h.Categorical("solvent", ["1,4-dioxane", "x; y"], descriptors={"1,4-dioxane": {"p": 1}, "x; y": {"p": 2}}),
            h.Categorical("port", [1, 2]),
            h.Context("lot"),
        ],
        [h.Objective("yield", "max", valid=(0, None)), h.Objective("size", 50, reference=10), h.Limit("ph", upper=9)],
        [h.Source("flask", primary=True), h.Source("plate", cost=0.1, fidelity=0.5, units={"yield": "mAU"})],
        constraints=[
            h.Mixture(["a", "b"]),
            h.Linear({"a": 1, "cycles": -2}, upper=3),
            h.Forbidden({"solvent": "x; y", "cycles": (5, 9)}),
        ],
        budget=20,
        seed=1,
    )


def test_an_empty_form_becomes_a_workbench(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    click(panel, "Create campaign")
    assert "at least one parameter" in words(panel)
    fill(panel, SMALLEST | {"Objective 1: Kind": "Minimise", "Budget, in runs or their cost": "12"})
    click(panel, "Create campaign", times=2)
    opt = h.Optimizer.open(tmp_path / "new.hitlbo")
    assert (opt.parameters, opt.objectives) == ((h.Continuous("time", 0.5, 60),), (h.Objective("ee", "min"),))
    assert opt.budget == 12
    assert named(panel, "Suggest")
    assert named(h.setup(tmp_path / "new.hitlbo"), "Suggest")


def test_a_mistake_names_its_field_and_creates_nothing(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    fill(panel, SMALLEST | {"Parameter 1: To": "sixty"})
    click(panel, "Create campaign")
    assert "time, “To”" in words(panel)
    assert not list(tmp_path.iterdir())


def test_constraints_and_sources_as_typed_and_as_python():
    panel = h.setup()
    click(panel, "Add parameter")
    click(panel, "Add source")
    click(panel, "Add constraint")
    fill(panel, SMALLEST | {"Save as": "", "Parameter 2: Kind": "Choice from a list", "Parameter 2: Name": "solvent"})
    fill(panel, {"Parameter 2: Choices": "1,4-dioxane, THF, DCM", "Source 1: Name": "flask", "Source 2: Name": "me"})
    fill(panel, {"Source 2: Cost of a run": "0,1", "Source 2: Its possible values": "ee = 1 to 10"})
    fill(panel, {"Constraint 1: Never together": "solvent = thf or DCM; time = 30 to 60"})
    in_python = from_its_python(panel)
    click(panel, "Create campaign")
    assert panel.optimizer.parameters[1].levels == ("1,4-dioxane", "THF", "DCM")
    assert panel.optimizer.sources[1] == h.Source("me", cost=0.1, valid={"ee": (1, 10)})
    assert panel.optimizer.constraints == (h.Forbidden({"solvent": ["THF", "DCM"], "time": (30, 60)}),)
    assert declared(in_python) == declared(panel.optimizer)


def test_a_sheet_fills_the_form_and_its_rows_are_recorded(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    upload(panel, "Start from a sheet", "old.csv", SHEET)
    click(panel, "Make it an objective", index=1, times=2)
    fill(panel, {"Parameter 1: Name": "temperature"})
    click(panel, "Create campaign")
    opt = panel.optimizer
    assert [parameter.name for parameter in opt.parameters] == ["temperature", "Solvent"]
    assert opt.objectives == (h.Objective("Yield", "max", unit="%"), h.Objective("Purity", "max", unit="%"))
    assert opt.results[["temperature", "Yield"]].to_numpy().tolist() == [[20.5, 1.5], [47.1, 20], [80.3, 61.5]]


def test_a_refused_sheet_leaves_no_file(tmp_path):
    panel = h.setup(tmp_path / "new.hitlbo")
    upload(panel, "Start from a sheet", "old.csv", SHEET)
    fill(panel, {"Objective 1: Possible values": "0 to 10"})
    click(panel, "Create campaign")
    assert "61,5" in words(panel)
    assert not list(tmp_path.iterdir())


def test_an_untouched_form_says_exactly_what_the_campaign_holds():
    opt = elaborate()
    panel = opt.panel("setup")
    assert declared(from_its_python(panel)) == declared(opt)
    click(panel, "Apply changes")
    assert len(opt.history) == 1


def test_an_edit_keeps_what_the_form_cannot_show():
    opt = elaborate()
    panel = opt.panel("setup")
    fill(panel, {"Parameter 6: Choices": "1; 2; spare", "Source 2: Cost of a run": "0.2", "Parameter 1: Name": "A1"})
    click(panel, "Apply changes")
    assert opt.parameters[4].descriptors == elaborate().parameters[4].descriptors
    assert opt.parameters[5].levels == (1, 2, "spare")
    assert (opt.sources[1].cost, opt.sources[1].fidelity) == (0.2, 0.5)
    assert opt.constraints[0].names == ("A1", "b")


def test_a_revision_keeps_every_result():
    opt = campaign(budget=5)
    opt.tell({"temperature": 50, "solvent": "DMF", "yield": 10, "impurity": 1})
    panel = opt.panel("setup")
    click(panel, "Add parameter")
    fill(panel, {"Parameter 3: Name": "time", "Parameter 3: From": "1", "Parameter 3: To": "9"})
    fill(panel, {"Parameter 3: Value in earlier runs": "2,5", "Parameter 1: To": "150", "Objective 1: Name": "assay"})
    fill(panel, {"Budget, in runs or their cost": ""})
    click(panel, "Apply changes", times=2)
    assert opt.results[["time", "assay"]].to_numpy().tolist() == [[2.5, 10]]
    assert (opt.parameters[0].high, opt.budget) == (150, None)


def test_a_removed_row_is_left_out_of_the_revision():
    opt = campaign()
    panel = opt.panel("setup")
    click(panel, "Remove", index=3)
    click(panel, "Apply changes")
    assert [objective.name for objective in opt.objectives] == ["yield"]


def test_the_form_follows_a_revision_made_while_it_was_hidden():
    opt = campaign()
    panel = opt.panel()
    open_tab(panel, "Set-up")
    open_tab(panel, "Bench")
    opt.revise(budget=7)
    open_tab(panel, "Set-up")
    assert field(panel, "Budget, in runs or their cost").value == "7"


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
