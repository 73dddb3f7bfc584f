"""Exports in the arrangements of SoftMax Pro, Gen5, MARS, EnVision, Magellan and i-control."""

import datetime
import random
import warnings

import exports
import pytest
from exports import GEN5, GEN5_LAYOUT, KINETIC, WELLS, across, lettered, reading, slope, text, workbook

import hitlbo as h
from hitlbo.plates import row_name, well_name

pytestmark = pytest.mark.filterwarnings("error")
FIRST, SECOND = (dict(zip(WELLS, across(5, channel), strict=True)) for channel in (0, 1))


def read(content, **options):
    return dict(h.read_plate(content, "y", **options).to_numpy().tolist())


def refusal(content, **options):
    with pytest.raises(h.HitlboError) as caught:
        read(content, **options)
    return caught.value.message


@pytest.mark.parametrize("saved", [text, lambda rows: text(rows, ";", ","), workbook], ids=["tabs", "German", "xlsx"])
@pytest.mark.parametrize("rows", KINETIC.values(), ids=KINETIC)
def test_each_wavelength_is_one_set_of_curves(rows, saved):
    content = saved(rows)
    for channel, wavelength in enumerate(["450", "600"]):
        (title,) = [
            title
            for title in refusal(content, reduce="last").facts["grids"]
            if wavelength in title and "less" not in title
        ]
        assert read(content, grid=title, reduce="slope") == pytest.approx({w: slope(w, channel) for w in WELLS})
        assert read(content, grid=title, reduce="last", between=(0, 22)) == {w: reading(w, 20, channel) for w in WELLS}


@pytest.mark.parametrize("rows", KINETIC.values(), ids=KINETIC)
def test_a_kinetic_file_is_a_few_choices_and_the_curves_are_recommended(rows):
    content = text([row for row in rows if "Max V [450]" not in row])
    message = refusal(content)
    assert len(message.facts["grids"]) <= 8
    assert "reduce=" in message
    assert read(content, grid=message.facts["number"], reduce="max") == {well: reading(well, 30) for well in WELLS}


@pytest.mark.parametrize("stamp", [lambda minute: datetime.time(0, minute), lambda m: datetime.timedelta(minutes=m)])
def test_times_that_a_workbook_holds_as_times(stamp):
    assert read(workbook(exports.gen5(stamp)), grid="450", reduce="slope")["B3"] == pytest.approx(0.06)


def test_numbers_and_titles_of_the_plainest_layout_keep_their_meaning():
    content = text(exports.icontrol(turned=True))
    assert read(content, grid=2) == read(content, grid="2") == FIRST
    assert "15. 'OD450 (curves)'" in refusal(content)
    content = text(exports.gen5())
    assert (read(content, grid="Conc/Dil")["A2"], read(content, grid=2)["A1"], read(content, grid="450")["A1"]) == (
        10,
        9,
        9,
    )


def test_a_layout_is_never_read_unasked():
    assert read(text([*GEN5, *GEN5_LAYOUT, ["Results"], *lettered(across(5), after=["450"])])) == FIRST
    assert "only what was put in the wells" in refusal(text([*GEN5, *GEN5_LAYOUT]))
    assert read(text([["Well", "Sample", "OD"], *([well, n, FIRST[well]] for n, well in enumerate(WELLS))])) == FIRST


def test_raw_readings_are_recommended_over_what_was_calculated_from_them():
    rows = [*GEN5, ["Blank 450"], *lettered(across(0)), [], ["450"], *lettered(across(5))]
    assert "The raw readings are 2. Pick one, as in grid=2 or grid='450'" in refusal(text(rows))


@pytest.mark.parametrize("word", ["MISSED", "*0.25*", "Path?"])
def test_an_unread_or_masked_well_goes_on_waiting(word):
    with pytest.warns(h.HitlboWarning, match="no number for A1"):
        assert list(read(text([*GEN5, *lettered([word, *across(5)[1:]])]))) == WELLS[1:]


def test_each_plate_and_wavelength_of_softmax_is_named():
    def plate(name):
        raw = ([None, 25.0, *across(5, channel)] for channel in (0, 1))
        reduced = [[None, None, *WELLS], [None, None, *across(10)]]
        return [
            exports.softmax_plate("TimeFormat", "Endpoint", name=name),
            [None, "Temperature(°C)", *WELLS],
            *raw,
            *reduced,
        ]

    content = text(exports.softmax(plate("early"), plate("late")))
    assert refusal(content).facts["grids"][2:6] == [
        "group Standards, Value",
        "early, raw 450 nm",
        "early, raw 600 nm",
        "early, reduced",
    ]
    assert read(content, grid="late, raw 600 nm") == SECOND


@pytest.mark.parametrize("gap", [[[]], []], ids=["with its empty rows", "without them"])
def test_the_rows_of_a_partly_read_softmax_plate_stay_in_place(gap):
    first = exports.softmax_plate("PlateFormat", "Endpoint", "450", first_row=2, rows=2, wells=12)
    rows = [first, [None, "Temperature(°C)", 1, 2, 3, 4], *gap, [None, 25.0, None, 0.5], [None, None, None, 0.75]]
    assert read(text(exports.softmax(rows))) == {"B2": 0.5, "C2": 0.75}


def test_a_spectrum_is_reached_by_wavelength_and_leaves_the_default_as_it_is():
    spectrum = [["Scan"], [], ["Wavelength", *WELLS], [300, *across(5)], [310, *across(5, 1)], []]
    content = text([*GEN5, *spectrum, ["Results"], *lettered(across(10), after=["Mean Max OD"])])
    assert (read(content)["A1"], read(content, grid=300), read(content, grid="310 nm")) == (0.2, FIRST, SECOND)


def test_bare_blocks_of_envision_are_named_by_plate_and_label():
    def block(offset):
        return [[offset + 10 * row + column if column else None for column in range(6)] + [None] for row in range(4)]

    rows = [row for plate in (1, 2) for row in exports.envision_block(plate, 1, "LUM(1)", "today", block(100 * plate))]
    assert refusal(content := text(rows, ",")).facts["grids"] == ["plate 1, LUM(1)", "plate 2, LUM(1)"]
    assert read(content, grid=2) == {well_name(r, c): 200 + 10 * r + c for r in range(4) for c in range(1, 6)}


def test_two_labels_of_magellan_are_called_by_their_names():
    header = [["Well positions", "Label1", "Label2"], [None, "0s", "0s"], [None, "24.8 °C", "25.1 °C"]]
    content = workbook([*header, *([well, FIRST[well], SECOND[well]] for well in WELLS)])
    assert refusal(content).facts["grids"] == ["Label1", "Label2"]
    assert read(content, grid="Label2") == read(content, grid="25.1 °C") == SECOND


def test_the_small_letters_of_mars_are_the_last_rows_of_1536():
    letters = {0: "A", 4: "E", 24: "Y", 26: "a", 30: "e"}
    expected = {f"{row_name(row)}{column}": 100 * row + column for row in letters for column in range(1, 49)}
    grid = [
        [None, *range(1, 49)],
        *([letter, *(100 * row + c for c in range(1, 49))] for row, letter in letters.items()),
    ]
    listed = [[f"{letter}{c:02}", 100 * row + c] for row, letter in letters.items() for c in range(1, 49)]
    assert read(text(exports.MARS + grid, ",")) == read(text([["Well", "Raw Data"], *listed], ",")) == expected


def test_the_plates_of_one_gen5_file_are_told_apart():
    def plate(number):
        return [
            ["Plate Number", f"Plate {number}"],
            [],
            ["Results"],
            *lettered(across(5, number - 1), after=["450"]),
            [],
        ]

    content = text([*GEN5[:2], *plate(1), *plate(2)])
    assert read(content, grid="Plate 2") == SECOND


def test_a_damaged_export_is_read_or_refused_and_never_crashes():
    warnings.simplefilter("ignore", h.HitlboWarning)
    rng, outcomes = random.Random(0), set()
    for _ in range(150):
        rows = [list(row) for row in rng.choice(list(KINETIC.values())) if rng.random() < 0.97]
        for row in rng.sample(rows, 4):
            row.insert(
                rng.randrange(len(row) + 1), rng.choice([None, "OVER", "A1", "Time", "1e400", "0:00", 2, "~End"])
            )
        try:
            how = rng.choice([None, "slope", "last", "max", "area"])
            outcomes.add(bool(read(text(rows), grid=rng.choice([None, 1, "600"]), reduce=how)))
        except h.HitlboError:
            outcomes.add(False)
    assert outcomes == {True, False}
