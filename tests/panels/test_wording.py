"""No message in a panel names a Python call or argument. Each names the field or button that mends the matter."""

import re
from pathlib import Path

import pytest
from driving import campaign, click, field, fill, messages, open_tab, pulse, upload, words
from lab_words import OF_THE_FORM, PACKAGE, PYTHON, messages_in_the_source

import hitlbo as h
from hitlbo.panels import wording
from hitlbo.panels.bench import plate_readings, sheet_entry

# The panels never do what would bring these about.
OUT_OF_REACH = {
    "no-undo": "an event is always named",
    "undid-earlier": "an event is always named",
    "already-queued": "every call is meant again",
    "already-recorded": "every call is meant again",
    "no-correction": "only changes are sent",
    "needs-plate": "the fields show only with a plate",
    "fixed-range": "values are sent as a list",
    "no-wells": "only runs with wells are listed",
    "no-stocks": "volumes are offered only with stocks",
    "blank-level": "no table comes through pandas",
    "defined-differently": "a file that exists is opened as it is",
}


@pytest.fixture(scope="module")
def source():
    return list(messages_in_the_source())


def test_no_statement_in_the_package_names_python(source):
    assert len(source) > 100
    assert [(path, text) for path, text, _, _ in source if PYTHON.search(text)] == []


def test_whatever_has_advice_for_python_has_advice_for_the_page(source):
    advised = {cause for path, _, cause, has_advice in source if has_advice and not path.startswith(OF_THE_FORM)}
    assert "already-has" in advised
    assert advised - wording.ADVICE.keys() - OUT_OF_REACH.keys() == set()


def test_every_name_that_the_advice_quotes_is_on_a_page():
    pages = [path for path in (PACKAGE / "panels").rglob("*.py") if path.name not in ("wording.py", "advice.py")]
    text = "".join(path.read_text(encoding="utf-8") for path in pages)
    quoted = re.findall("“(.*?)”", Path(wording.__file__).read_text(encoding="utf-8"))
    assert quoted
    assert [name for name in quoted if f'"{name}"' not in text] == []


@pytest.fixture
def opt():
    """Run 1 is done, 2 has failed and 3 was dropped. Run 4 waits, as do 5 and 6, on a plate each."""
    optimizer = campaign(
        parameters=[
            h.Continuous("temperature", 20, 120, step=5, unit="°C"),
            h.Categorical("solvent", ["DMF", "THF"]),
            h.Integer("cycles", 1, 3),
            h.Context("lot"),
        ],
        sources=[h.Source("flask", primary=True), h.Source("screen", cost=0.1, measures=["yield"])],
        constraints=[h.Forbidden({"solvent": ["THF"], "cycles": [3]})],
        budget=8,
    )
    optimizer.ask(4, source="flask", batch="first", fixed={"solvent": "DMF", "cycles": 1})
    optimizer.tell({"id": 1, "yield": 50, "impurity": 1, "lot": "A"})
    optimizer.fail(2)
    optimizer.cancel(3)
    for _ in range(2):
        optimizer.ask(1, source="flask", plate=6, in_order=True)
    return optimizer


def check(panel, expected):
    """What was said is in lab words, and is what the case was to bring about."""
    said = messages(panel, "error", "warning")
    assert len(set(said)) == len(said) > 0
    assert expected in words(panel)
    assert not PYTHON.search(words(panel)), words(panel)


SUGGESTING = [
    ({"Runs": "5000"}, "over the limit"),
    ({"Runs": "9", "Source": "flask"}, "Raise the Budget under Set-up"),
    ({"Controls": "1", "Replicates": "9"}, "Use fewer Controls"),
    ({"Controls": "99"}, "99"),
    ({"Controls": "first"}, "under Controls"),
    ({"Replicates": "0"}, "Replicates"),
    ({"Batch name": "first"}, "another Batch name"),
    ({"Plate": "6 wells", "Blank wells": "6"}, "larger plate"),
    ({"Plate": "6 wells", "Leave the outer wells empty": True}, "larger plate"),
    ({"temperature: Only these values": "150"}, "widen the range under Set-up"),
    ({"temperature: Only these values": "30 to 50"}, "not a number"),
    ({"temperature: Only these values": "n.d."}, "temperature"),
    ({"temperature: At most this many values": "few"}, "temperature"),
    ({"solvent: Only these values": "water"}, "add it under Set-up"),
    ({"solvent: Only these values": "THF", "cycles: Only these values": "3"}, "Fix other values"),
    ({f"{name}: Only these values": text for name, text in [("temperature", "20"), ("cycles", "2")]}, "Run it again"),
]
PASTING = [
    ("id,yield\n1,51", "press Edit beside its run"),
    ("id,yield\n2,51", "It did not fail"),
    ("id,yield\n3,51", "History"),
    ("id,yield\n99,51", "99"),
    ("id,yield,status\n1,50,cancelled", "Exclude"),
    ("id,yield,status\n4,5,odd", "odd"),
    ("id,yield,source\n4,5,robot", "robot"),
    ("id,impurity,source\n4,5,screen", "what that source measures"),
    ("id,impurity\n4,500", "Possible values"),
    ("id,yield,cycles\n4,5,1.5", "change its Kind"),
    ("id,yield,solvent\n4,5,water", "add it under Set-up"),
    ("id,yield,temperature (K)\n4,5,300", "converted from K to °C"),
    ("id,yield,temperature,solvent,cycles\n4,5,33,THF,2", "Run far from the plan"),
    ("id,yield,temperature,solvent,cycles\n1,50,33,THF,2", "press Edit 1"),
    ("id,yeild\n4,5", "say below which column"),
    ("id,yield,yield\n4,5,6", "if they are replicates"),
    ("id,yield,impurty\n4,5,6", "say below"),
    ("id;yield\n4;1.200", "Decimal mark"),
    ("id,yield\n4,n.d.", "detection limit"),
    ("id,yield\n4,615", "press Edit 4"),
    ("T,solvent,cycles,yield\n30,DMF,1,5", "Same for every row"),
    ("temperature,solvent,cycles,yield\n30,DMF,2,5", "Same for every row"),
    ("temperature,solvent,cycles,lot,yield\n130,THF,3,A,5", "130"),
    ("well,yield\nA1,5", "Plate readings"),
    (",1,2,3\nA,1,2,3\nB,4,5,6", "Plate readings"),
    ("1,2\n3,4", "header"),
]
READING = [
    ("no plate here", "No readings"),
    ("well,yield\nH12,5\nH11,6", "H12"),
    ("well,yield\nA1,5\nA1,6", "twice"),
    ("one\n,1,2,3\nA,1,2,3\nB,4,5,6\n\ntwo\n,1,2,3\nA,7,2,3\nB,4,5,6", "Choose one under “Grid to read”"),
]
CORRECTING = [
    ({"yield (%)": "lots"}, "lots"),
    ({"impurity": "500"}, "Possible values"),
    ({"cycles": "1.5"}, "change its Kind"),
    ({"solvent": "water"}, "add it under Set-up"),
    ({"solvent": ""}, "solvent"),
]


@pytest.mark.parametrize(("typed", "expected"), SUGGESTING)
def test_suggesting(opt, typed, expected):
    panel = opt.panel("bench")
    click(panel, "Options")
    fill(panel, {"Runs": "3", "Source": "flask"} | typed)
    click(panel, "Suggest")
    check(panel, expected)


def test_sheets(opt):
    panel = opt.panel("bench")
    open_tab(panel, "Spreadsheets")
    for cells, expected in PASTING:
        fill(panel, {sheet_entry.PASTE: cells})
        check(panel, expected)
    for content in (b"", b"PK\x03\x04 broken", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 old Excel", b"%PDF-1.4\0\0"):
        upload(panel, "Upload a sheet", "sheet.xlsx", content)
        check(panel, "")
    fill(panel, {sheet_entry.PASTE: "id,yield\n4,5"})
    click(panel, "Same for every row")
    for text in ("hot", "n.d."):
        fill(panel, {"temperature (°C)": text})
        check(panel, "temperature")


def test_plate_readings(opt):
    panel = opt.panel("bench")
    open_tab(panel, "Plate readings")
    for cells, expected in READING:
        fill(panel, {plate_readings.PASTE: cells})
        check(panel, expected)


@pytest.mark.parametrize(("typed", "expected"), CORRECTING)
def test_correcting(opt, typed, expected):
    panel = opt.panel("results")
    click(panel, "Edit 1")
    fill(panel, typed)
    click(panel, "Save correction")
    check(panel, expected)


def test_undoing(opt):
    panel = opt.panel("results")
    field(panel, "Event to undo").value = 2
    click(panel, "Undo")
    check(panel, "Undo those first")


def test_a_file_that_is_moved_or_damaged(tmp_path):
    optimizer = campaign(path=tmp_path / "c.hitlbo")
    panel = optimizer.panel("bench")
    optimizer.path.unlink()
    pulse(panel)
    check(panel, "open it from where it is now")
    optimizer.path.write_bytes(b"not a campaign" * 100)
    pulse(panel)
    check(panel, "not a hitlbo campaign")
