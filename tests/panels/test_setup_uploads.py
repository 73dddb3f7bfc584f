"""Filling in the set-up form from a sheet of old runs or a table of candidates, and learning from earlier campaigns."""

import itertools

import pytest
from driving import click, field, fill, messages, named, upload, words

import hitlbo as h

SHEET = """Entry;Date;Operator;Temp (°C);Solvent;Vessel;Yield (%);Impurity (%);Notes
1;2024-03-01;JB;40,5;DMF;vial;12,5;3;cloudy
2;2024-03-01;JB;rt;tolune;vial;20;1,5;
3;2024-03-04;AK;80;DMF;vial;61,5;7;=SUM(A1)
4;2024-03-05;AK;rt;DMF;vial;8;0,5;
5;2024-03-05;AK;65;tolune;vial;44;2;
"""
RT = "“rt” under Temp (°C) means"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new.hitlbo"


def started(path, sheet=SHEET):
    panel = h.setup(path)
    upload(panel, "Start from a sheet", "old.csv", sheet.encode())
    return panel


def create(panel):
    click(panel, "Create campaign")
    assert panel.optimizer, messages(panel)
    return panel.optimizer


def test_each_column_has_a_role_and_a_cell_is_mended_on_the_page(path):
    panel = started(path)
    roles = {name: field(panel, f"{name}: Role").value for name in ("Temp (°C)", "Yield (%)", "Impurity (%)", "Date")}
    assert list(roles.values()) == ["Setting", "Result, to maximise", "Result, to minimise", "Keep in the run's note"]
    assert field(panel, "Vessel: Role").value == "Leave out"
    click(panel, "Create campaign")
    assert "'rt' is not a number" in messages(panel, "error")[-1]
    assert not path.exists()
    fill(panel, {RT: "22", "Parameter 1: Name": "temperature", "Parameter 2: Choices": "DMF; toluene"})
    fill(panel, {"Parameter 2: Is “tolune” still there, under another spelling?": "Yes, it is toluene"})
    opt = create(panel)
    assert (opt.parameters[0].low, opt.parameters[0].high, opt.parameters[0].unit) == (22, 80, "°C")
    assert opt.objectives == (h.Objective("Yield", "max", unit="%"), h.Objective("Impurity", "min", unit="%"))
    results = opt.results
    assert results["temperature"].tolist() == [40.5, 22, 80, 22, 65]
    assert results["Solvent"].tolist() == ["DMF", "toluene", "DMF", "DMF", "toluene"]
    assert results["note"].tolist()[1:3] == [
        "Date: 2024-03-01; Operator: JB",
        "Date: 2024-03-04; Operator: AK; =SUM(A1)",
    ]
    assert opt.spent == 0


def test_a_role_moves_a_column_and_a_direction_shows_in_both_places(path):
    panel = started(path)
    fill(panel, {RT: "22", "Operator: Role": "Recorded, never set", "Impurity (%): Role": "Leave out"})
    fill(panel, {"Objective 1: Kind": "Minimise"})
    assert field(panel, "Yield (%): Role").value == "Result, to minimise"
    assert messages(panel) == ["5 runs can be recorded."]
    fill(panel, {"Yield (%): Role": "Result, to maximise"})
    opt = create(panel)
    assert opt.objectives == (h.Objective("Yield", "max", unit="%"),)
    assert opt.results["Operator"].tolist() == ["JB", "JB", "AK", "AK", "AK"]


@pytest.mark.parametrize("then", ["reload", "upload again", "both"])
def test_corrections_outlive_a_reload_and_a_mended_sheet(path, then):
    panel = started(path)
    fill(panel, {RT: "22", "Parameter 1: From": "0", "Objective 1: Name": "assay", "Operator: Role": "Leave out"})
    if then != "reload":
        upload(panel, "Start from a sheet", "old.csv", (SHEET + "6;2024-03-06;AK;95;THF;vial;70;9;\n").encode())
    opt = create(panel if then == "upload again" else h.setup(path))
    assert (opt.parameters[0].low, opt.parameters[0].high) == (0, 80 if then == "reload" else 95)
    assert (opt.results["Temp"][1], opt.results["assay"][1], opt.results["note"][1]) == (22, 20, "Date: 2024-03-01")


def test_runs_with_a_bad_cell_can_be_left_out(path):
    panel = started(path)
    fill(panel, {"Objective 1: Possible values": "0 to 50"})
    click(panel, "Create campaign")
    assert "61,5" in messages(panel, "error")[-1]
    for tick in named(panel, "Leave these rows out"):
        tick.value = True
    assert create(panel).results["Yield"].tolist() == [12.5, 44]


def test_a_blank_setting_is_filled_in_on_the_page(path):
    panel = started(path, SHEET.replace(";rt;", ";;", 1).replace(";rt;", ";n.d.;"))
    assert messages(panel, "error")[0].startswith("2 entries need mending")
    fill(panel, {"A blank under Temp (°C) means": "25", "“n.d.” under Temp (°C) means": "30"})
    assert create(panel).results["Temp"].tolist() == [40.5, 25, 80, 30, 65]


def test_a_decimal_mark_that_is_chosen_sets_the_range_and_the_values(path):
    panel = started(path, "speed;yield\n1.200;5\n900;7\n1.500;6\n")
    assert "Decimal mark" in words(panel)
    fill(panel, {"Decimal mark": "Comma: 1.200 is 1200"})
    opt = create(panel)
    assert (opt.parameters[0].high, opt.results["speed"].tolist()) == (1500, [1200, 900, 1500])


def test_a_file_that_cannot_be_read_leaves_the_form_as_it_was(path):
    panel = started(path)
    fill(panel, {RT: "22"})
    upload(panel, "Start from a sheet", "empty.csv", b"")
    assert messages(panel, "error")
    assert len(create(panel).results) == 5


def test_a_label_and_its_descriptor_columns_become_one_parameter(path):
    ligands = {"PMe3": "CP(C)C", "en": "NCCN", "py": "c1ccncc1"}
    rows = [
        [f"R{n}", name, smiles, *(len(smiles) * k + 0.5 for k in range(1, 5)), len(name), heat, n / 4]
        for n, ((name, smiles), heat) in enumerate(itertools.product(ligands.items(), (20, 40, 60)))
    ]
    headings = ["id", "ligand", "SMILES", *(f"ligand_d{k}" for k in range(4)), "angle", "T (°C)", "cost"]
    panel = h.setup(path)
    table = "\n".join(",".join(map(str, row)) for row in [headings, *rows[:-1]])
    upload(panel, "Table of candidates", "all.csv", table.encode())
    assert field(panel, "ligand… (4 columns): Role").value == "Property of ligand"
    fill(panel, {"Objective 1: Name": "yield", "Parameter 2: Name": "heat", "angle: Role": "Leave out"})
    opt = create(h.setup(path))
    ligand, heat = opt.parameters
    assert (ligand.smiles, heat) == (ligands, h.Discrete("heat", [20, 40, 60], unit="°C"))
    assert ligand.descriptors["en"] == {"ligand_d0": 4.5, "ligand_d1": 8.5, "ligand_d2": 12.5, "ligand_d3": 16.5}
    run = opt.ask(fixed={"ligand": "en", "heat": 40}).iloc[0]
    assert (run["candidate id"], run["cost"], len(opt.candidates)) == ("R4", 1, 8)

    panel = opt.panel("setup")
    longer = "\n".join(",".join(map(str, row)) for row in [headings, *rows])
    upload(panel, "Replace the table", "all.csv", longer.encode())
    assert "1 new, and 0 of the present ones gone" in words(panel)
    assert len(opt.candidates) == 8
    click(panel, "Use this table", times=2)
    assert (len(opt.candidates), opt.parameters) == (9, (ligand, heat))


def test_a_mixture_a_structure_and_a_measured_column_reach_the_campaign(path):
    solvents = {"ethanol": "CCO", "toluene": "Cc1ccccc1"}
    shares = [(0.2, 0.8), (0.5, 0.5), (0.9, 0.1)]
    rows = [
        f"{name},{solvents[name]},{oil},{water},{11.3 + 7.1 * n:.1f},{101.7 - n * n:.1f}"
        for n, (name, (oil, water)) in enumerate(itertools.product(solvents, shares))
    ]
    panel = started(path, "\n".join(["Solvent,SMILES,oil,water,Yield,Size (nm)", *rows]))
    fill(panel, {"Parameter 2: Name": "lipid"})
    opt = create(panel)
    assert [parameter.name for parameter in opt.parameters] == ["Solvent", "lipid", "water"]
    assert (opt.parameters[0].smiles, opt.constraints) == (solvents, (h.Mixture(["lipid", "water"]),))
    assert (opt.objectives[1], opt.results["Size"][0]) == (h.Measured("Size", unit="nm"), 101.7)


def test_a_role_that_only_the_person_can_tell_waits_for_them(path):
    panel = started(path, "a,b\n1,12.3\n2,45.6\n4,33.1\n")
    click(panel, "Create campaign")
    assert "Choose the role of b" in messages(panel, "error")[0]
    click(panel, "Accept the guesses")
    assert messages(panel, "error") == []
    assert create(panel).objectives == (h.Objective("b", "max"),)


def test_a_stray_word_among_the_candidates_is_asked_about(path):
    panel = h.setup(path)
    upload(panel, "Table of candidates", "all.csv", b"base,time\nDBU,30 min\ndbu,1 h\nKOH,o/n\nKOH,30 min\n")
    fill(panel, {"“o/n” under time means": "16 h", "Objective 1: Name": "yield"})
    assert create(panel).candidates.to_numpy().tolist() == [["DBU", 30], ["DBU", 60], ["KOH", 960], ["KOH", 30]]


def test_what_was_measured_is_no_setting_of_the_candidates(path):
    runs = enumerate(itertools.product((1, 2, 3), (10, 20, 30)))
    rows = [f"{a},{b},{11.3 + 7.1 * n:.1f},{101.7 - n * n:.1f}" for n, (a, b) in runs]
    panel = h.setup(path)
    upload(panel, "Table of candidates", "all.csv", "\n".join(["a,b,yield,Mn", *rows]).encode())
    click(panel, "Accept the guesses")
    fill(panel, {"Objective 1: Name": "yield"})
    assert list(create(panel).candidates) == ["a", "b"]
