"""No message of the set-up form names a Python call or argument."""

import random
import re

import ipywidgets as w
import pytest
from driving import click, fill, messages, named, upload, visible, words
from elaborate import elaborate
from lab_words import OF_THE_FORM, PACKAGE, PYTHON, causes_with_advice

import hitlbo as h
from hitlbo.panels.setup.advice import LEARNING_ADVICE

# The form never does what would bring these about.
OUT_OF_REACH = {
    "already-recorded": "every call is meant again",
    "no-candidates": "columns are offered only with a table",
    "range-for-levels": "choices are always read as a list",
    "primary-has-own-units": "that kind of source has no such field",
    "primary-measures-all": "that kind of source has no such field",
    "not-text": "a name is always typed",
    "blank-level": "a blank is no item of a list",
    "bad-smiles": "structures are always read by name",
    "rename-lost": "a new name is taken from its row",
    "bad-formula": "its statement is whole, and the advice is only about dicts and labels",
}
MISTAKES_A_FIELD = 1
MISTAKES = [
    *("", "0", "-1", "0,5", "1e99", "1,200", "<5", "n.d.", "lots", "id", "any", "a", "yield", "a; a", "a; b; lot"),
    *("a = 1", "a = 0 or 0.2", "a > 5", "lot = 2", "port = 3", "port = 1 or 2", "cycles = 1", "solvent > 1", "b = 0"),
    *("9 to 1", "to", "1 / (a - a)", "price ** 9 ** 9", "yield * 2", "f(a)", "`", "cost = 1 to 2", "port: 1 = x"),
    *("x; y\tC1CC", "x; y\t1\t2", "1\t2\n1\t3", "\t", "name\tSMILES", "=", ";", "(", "<b>", "ph = mAU"),
]


def check(panel):
    said = words(panel).rpartition("import hitlbo as h")[0] or words(panel)
    assert not PYTHON.search(said), PYTHON.search(said)
    assert "went wrong" not in said


def test_whatever_has_advice_for_python_has_advice_for_the_form():
    advised = causes_with_advice(*OF_THE_FORM)
    assert "log-needs-positive" in advised
    assert advised - LEARNING_ADVICE.keys() - OUT_OF_REACH.keys() == set()


def test_every_name_that_the_advice_quotes_is_in_the_form():
    paths = [*(PACKAGE / "panels/setup").rglob("*.py"), *(PACKAGE / "panels/sheet_flow").glob("*.py")]
    sources = {path.name: path.read_text(encoding="utf-8") for path in paths}
    quoted = re.findall("“(.*?)”", sources.pop("advice.py"))
    assert [name for name in quoted if f'"{name}"' not in "".join(sources.values())] == ["to", "or"]


def test_mistakes_in_every_field():
    opt = elaborate()
    opt.tell({"a": 0.2, "b": 0.8, "port": 1, "stock": 0.1, "solvent": "x; y", "lot": "A", "yield": 5})
    panel, draw, refusals = opt.panel("setup"), random.Random(0), set()

    def fields():
        for more in named(panel, "More"):
            more.value = True
        return [widget for widget in visible(panel) if isinstance(widget, w.Text | w.Textarea)]

    one_of_each = {widget.description.rpartition("</i>")[2]: place for place, widget in enumerate(fields())}
    for place in one_of_each.values():
        for mistake in draw.sample(MISTAKES, MISTAKES_A_FIELD):
            events, fields()[place].value = len(opt.history), mistake
            click(panel, "Apply changes")
            check(panel)
            refusals.update(messages(panel, "error"))
            if len(opt.history) > events:
                opt.undo(events + 1)
            click(panel, "Discard changes")
    assert len(refusals) > len(one_of_each) / 2


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"Parameter 1: From": "0", "Log scale": True}, "turn its log scale off"),
        ({"Parameter 1: Kind": "Recorded, never set"}, "Add a parameter that can be set"),
        ({"Objective 1: Kind": "Keep within limits"}, "“At least” or “At most”"),
        ({"Objective 1: Kind": "Record, with no goal"}, "Add an objective to maximise"),
        ({"Objective 1: Kind": "Hit a target", "Objective 1: Target": "200"}, "Change “Target”"),
        ({"Constraint 1: Never together": "time = 2 or 3"}, "write “to”"),
        ({"Constraint 1: Never together": "time > 0"}, "never time above 0"),
        ({"Save as": "absent/a"}, "absent"),
    ],
)
def test_creating(tmp_path, typed, expected):
    panel = h.setup(tmp_path)
    click(panel, "Add constraint")
    fill(panel, {"Parameter 1: Name": "time", "Parameter 1: From": "1", "Parameter 1: To": "60"})
    fill(panel, {"Objective 1: Name": "ee", "Objective 1: Possible values": "0 to 100"} | typed)
    click(panel, "Create campaign")
    assert expected in messages(panel, "error")[0]
    check(panel)


@pytest.mark.parametrize("button", ["Start from a sheet", "Table of candidates", "Learn from a file"])
def test_files(tmp_path, button):
    panel = elaborate().panel("setup") if button.startswith("Learn") else h.setup(tmp_path)
    for content in (
        *(b"", b"PK\x03\x04 broken", b"SQLite format 3\0 broken", b"a,yield", b"1,2\n3,4", b",1,2,3\nA,1,2,3\nB,4,5,6"),
        *(b"a,a,yield\n1,2,3\n4,5,6", b"a;yield\n1.200;3\n7;4", b"a,b,yield\n1,,3\n2,x,4\n3,5,-9\n4,6,1,1"),
        *(
            b"a,b,yield\n1,,3\n2,x,4\n3,5,-9",
            b"id,source,status,a,yield\n1,lit,odd,2,3\n1,me,ok,3,4",
            b"b (kg),ph\n1,2",
        ),
    ):
        upload(panel, button, "table.csv", content)
        check(panel)
