"""The command line rewords refusals as the panels do, with an option in place of a Python call or argument."""

import re
import shlex
from pathlib import Path

import pytest
from driving import campaign
from lab_words import PYTHON, causes_with_advice

import hitlbo as h
from hitlbo.cli import advice, main, options

# No command declares, revises, amends or undoes.
IN_REACH = ("asking", "insight", "learning", "model", "plates", "policy", "record", "sheets", "telling")
OUT_OF_REACH = {
    "already-queued": "no command repeats a run",
    "blank-level": "no table comes through pandas",
    "defined-differently": "a file is opened as it is",
}
COMMANDS = [
    ("ask --control 1 --replicates 9", "raise the budget"),
    ("ask --control 99", "99"),
    ("ask --batch first --shared cycles", "first"),
    ("ask --blanks 2", "--plate 96"),
    ("ask --plate 6 --pick-list p.csv", "Stock solutions"),
    ("ask --fixed temperature=150", "Set-up tab"),
    ("ask --fixed temperature=", "temperature"),
    ("ask --fixed solvent=water", "Set-up tab"),
    ("ask --fixed lot=A --fixed lot=B", "one value"),
    ("ask --shared temperature=0", "temperature"),
    ("ask --source robot", "robot"),
    ("export out.pdf", ".xlsx"),
    ("export out.csv --batch frist", "first"),
    ("learn c", "this very campaign"),
    ("ask -n 9 --source flask", "Raise the budget"),
]
SHEETS = [
    ("id,yield\n1,51", "", "--replicate"),
    ("id,yield\n2,51", "", "If the mark is wrong"),
    ("id,yield,status\n3,5,odd", "", '--column "HEADING="'),
    ("id,impurity,source\n3,5,screen", "", "what that source reports"),
    ("id,impurity\n3,500", "", "possible values"),
    ("id,yield,cycles\n3,5,1.5", "", "parameter's kind"),
    ("id,yield,solvent\n3,5,water", "", '--level "solvent:water=..."'),
    ("id,yield,temperature,solvent,cycles\n3,5,33,THF,2", "", "--as-run"),
    ("id,yeild\n3,5", "", '--column "yeild=yield"'),
    ("id,yield 1,yield 2,impurity\n3,5,6,1", "", '--column "yield 1=yield" --column "yield 2=yield"'),
    ("id;yield\n3;1.200", "", "--decimal"),
    ("id,yield\n3,615", "", "Results tab"),
    ("T,solvent,cycles,yield\n30,DMF,1,5", "", '--column "T=temperature"'),
    ("temperature,solvent,cycles,yield\n30,DMF,2,5", "", '--fill "lot=..."'),
    ("id,yield\n3,x\n1,y", "", "2 entries need correcting"),
    ("id,yield\n3,5", "--column a=b", "'b'"),
    ("id,yield\n3,5", "--fill heat=5", "heat"),
    ("id,yield\n3,5", "--level solvent:x=water", "water"),
    ("id,yield\n3,5", "--grid 1", "--reading"),
    ("well,yield\nA1,5", "--reading yield", '--batch "plate 2"'),
    (",1,2,3\nA,1,2,3\nB,4,5,6", "", "--reading"),
]


def test_whatever_has_advice_for_python_has_advice_for_the_command_line():
    advised = causes_with_advice(*IN_REACH)
    assert "already-has" in advised
    assert advised - advice.ADVICE.keys() - OUT_OF_REACH.keys() == set()


def test_every_option_that_the_advice_names_exists():
    named, offered = (set(re.findall("--[a-z-]+", Path(m.__file__).read_text("utf-8"))) for m in (advice, options))
    assert set() < named <= offered


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    """Run 1 is done, and 2 has failed. Run 3 waits, as do 4 and 5, on a plate each."""
    monkeypatch.chdir(tmp_path)
    opt = campaign(
        parameters=[*campaign().parameters, h.Integer("cycles", 1, 3), h.Context("lot")],
        sources=[h.Source("flask", primary=True), h.Source("screen", cost=0.1, measures=["yield"])],
        budget=8,
        path="c.hitlbo",
    )
    opt.ask(3, source="flask", batch="first", fixed={"solvent": "DMF", "cycles": 1})
    for _ in range(2):
        opt.ask(1, source="flask", plate=6, in_order=True)
    opt.tell({"id": 1, "yield": 50, "impurity": 1, "lot": "A"})
    opt.fail(2)

    def run(line):
        command, *arguments = shlex.split(line)
        main([command, "c", *arguments])
        text = capsys.readouterr().err
        assert not PYTHON.search(re.sub(r'--[a-z]+ ("[^"]*"|\w+=\w+)', "", text)), text
        return text

    return run


def test_commands(said):
    for line, expected in COMMANDS:
        assert expected in said(line), line


def test_sheets(said, tmp_path):
    for cells, more, expected in SHEETS:
        (tmp_path / "sheet.csv").write_text(cells, encoding="utf-8")
        assert expected in said(f"tell sheet --preview {more}"), cells
