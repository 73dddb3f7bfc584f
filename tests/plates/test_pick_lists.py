"""Each liquid handler's file, read back as the instrument would."""

from collections import Counter

import pandas as pd
import pytest
from cell_free import WELLS, campaign

import hitlbo as h
from hitlbo.cli import main
from hitlbo.plates import well_name

pytestmark = pytest.mark.filterwarnings("ignore:Opentrons pipettes")
SOURCE_IN = {well: source for source, wells in WELLS.items() for well in ([wells] if isinstance(wells, str) else wells)}


def echo(path):
    table = pd.read_csv(path)
    assert list(table) == [
        "Source Plate Name",
        "Source Well",
        "Destination Plate Name",
        "Destination Well",
        "Transfer Volume",
    ]
    assert not (table["Transfer Volume"] % 2.5).any()
    return [(source, plate, well, nanolitres / 1000) for _, source, plate, well, nanolitres in table.to_numpy()]


def opentrons(path):
    table = pd.read_csv(path)
    assert (set(table["Source Slot"]), set(table["Dest Labware"])) == ({1}, {"corning_12_wellplate_6.9ml_flat"})
    return table[["Source Well", "Dest Slot", "Dest Well", "Volume (in ul)"]].to_numpy().tolist()


def tecan(path):
    _, *records = (line.split(";") for line in path.read_bytes().decode("ascii").split("\r\n")[:-1])
    steps = []
    for aspirate, dispense, wash in zip(records[::3], records[1::3], records[2::3], strict=True):
        assert (aspirate[0], dispense[0], wash, len(aspirate), aspirate[6]) == ("A", "D", ["W", ""], 11, dispense[6])
        source, well = (well_name(*divmod(int(r[4]) - 1, rows)[::-1]) for r, rows in ((aspirate, 8), (dispense, 3)))
        steps.append((source, dispense[1], well, float(dispense[6])))
    return steps


def written(opt, handler, folder):
    opt.export(path := folder / "picks.csv", pick_list=handler.__name__)
    return handler(path)


@pytest.mark.parametrize(
    ("handler", "plates"),
    [
        (echo, ["Mai 3 Muller", "Mai 3 Muller part 2"]),
        (tecan, ["Mai 3 Muller", "Mai 3 Muller part 2"]),
        (opentrons, [2, 3]),
    ],
)
def test_the_transfers_make_every_well_of_two_plates(handler, plates, tmp_path):
    opt, made = campaign(source_plate=96), Counter()
    runs = opt.ask(14, batch="Mai 3, Müller;", plate=12, blanks=1)
    for source, plate, well, volume in written(opt, handler, tmp_path):
        made[plate, well, SOURCE_IN[source]] += volume
    planned = {
        (plates[run["plate"] - 1], run["well"], s): run[f"{s}_volume"] for _, run in runs.iterrows() for s in WELLS
    }
    assert made == pytest.approx({key: volume for key, volume in planned.items() if volume})


@pytest.mark.parametrize(("holds", "wells"), [(None, "B1 B2 B1 B2 B1"), (20, "B1 B1 B1 B2 B2")])
def test_a_list_of_wells_is_drawn_on_in_turn(holds, wells, tmp_path):
    opt = campaign(
        well_holds=holds,
        wells=WELLS | {"water": [f"D{n}" for n in range(1, 6)], "PEG": ["A2", "A4"], "Ficoll": ["A3", "A5"]},
    )
    opt.ask(5, plate=12)
    assert [source for source, *_ in written(opt, echo, tmp_path) if source[0] == "B"] == wells.split()


def test_plates_whose_names_an_instrument_cannot_spell_stay_apart(tmp_path):
    opt = campaign()
    for batch in ("甲", "乙", "=stocks"):
        opt.ask(batch=batch, plate=12)
    assert {plate for _, plate, *_ in written(opt, echo, tmp_path)} == {"plate", "plate_2", "stocks_2"}


@pytest.mark.parametrize(
    ("changes", "handler", "words"),
    [
        ({"wells": {"Mg": "A1", "PEG": "A2"}}, "echo", "none for Ficoll, lysate, water"),
        ({"well_holds": 14}, "echo", r"water needs .* source wells of 14, and it has 1"),
        ({"well_holds": 2}, "tecan", "a source well holds 2"),
        ({"unit": "parts"}, "echo", "needs volumes"),
        ({"source_plate": 6}, "tecan", "no well C1"),
        ({"source_plate": 1536}, "opentrons", "no plate of 1536"),
        ({}, "ecko", "Did you mean 'echo'"),
    ],
)
def test_a_list_that_could_not_be_run_is_refused(changes, handler, words, tmp_path):
    opt = campaign(**changes)
    opt.ask(6, plate=12)
    with pytest.raises(h.HitlboError, match=words):
        opt.export(tmp_path / "picks.csv", pick_list=handler)
    assert not list(tmp_path.iterdir())


def test_what_is_rounded_or_assumed_for_an_instrument_is_said(tmp_path):
    opt = campaign(drop=None)
    opt.ask(plate=12, fixed={"Mg": 1.2345, "crowder": "none"})
    with pytest.warns(h.HitlboWarning, match="rounded to an Echo's drops"):
        assert ("A1", "plate 1", "A1", 0.2475) in written(opt, echo, tmp_path)
    with pytest.warns(h.HitlboWarning, match="taken to be on a plate of 96"):
        opt.ask(plate=12, fixed={"crowder": "PEG"})
        opt.export(tmp_path / "picks.gwl", pick_list="Tecan")
    with pytest.warns(h.HitlboWarning, match="at least 1 µL"):
        written(opt, opentrons, tmp_path)


def test_a_run_from_before_the_least_volume_was_raised_is_not_listed(tmp_path):
    opt = campaign()
    opt.ask(plate=12, fixed={"Mg": 1})
    opt.revise(constraints=campaign(smallest=0.5).constraints)
    with pytest.raises(h.HitlboError, match=r"less than the least volume, 0\.5 µL"):
        opt.export(tmp_path / "picks.csv", pick_list=True)


def test_the_command_line_takes_a_handler_and_a_recipe(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    opt, lacking = campaign(path="c.hitlbo"), campaign(path="d.hitlbo", wells=None)
    order = ["--plate", "12", "--control", "Mg=10; crowder=none", "--pick-list", "a.csv", "--handler", "Echo"]
    assert (main(["ask", "c", *order]), main(["export", "c", "b.csv", "--handler", "echo"])) == (0, 0)
    assert echo("a.csv") == echo("b.csv")
    assert [run.conditions["Mg"] for run in opt.snapshot().runs if run.control] == [10]
    assert (main(["ask", "d", *order]), len(lacking.pending)) == (1, 0)
    assert "Source wells" in capsys.readouterr().err
