"""Simulated readings, in the arrangements that readers' programs export. A plate has 2 rows and 3 columns."""

import datetime
import io

import openpyxl

WELLS = ["A1", "A2", "A3", "B1", "B2", "B3"]
MINUTES = [0, 5, 10, 15, 20, 25, 30]


def reading(well, minute, channel=0):
    """A straight line for each well and channel."""
    return round(0.1 + slope(well, channel) * minute, 4)


def slope(well, channel=0):
    return (WELLS.index(well) + 1) / 100 * (1 - 2 * channel)


def across(minute, channel=0):
    return [reading(well, minute, channel) for well in WELLS]


def lettered(values, corner=None, after=()):
    return [[corner, 1, 2, 3], ["A", *values[:3], *after], ["B", *values[3:], *after]]


def clock(minute):
    return f"{minute // 60}:{minute % 60:02}:00"


def text(rows, separator="\t", decimal="."):
    def cell(value):
        return "" if value is None else str(value).replace(".", decimal) if isinstance(value, float) else str(value)

    return io.BytesIO("".join(separator.join(map(cell, row)) + "\r\n" for row in rows).encode())


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content


def softmax_plate(layout, kind, wavelengths="450 600", name="Plate1", first_row=1, rows=2, wells=6):
    times = [len(MINUTES), 1800, 300] if kind == "Kinetic" else [1, None, None]
    fields = [name, "1.3", layout, kind, "Absorbance", "Raw", "FALSE", *times, None, None, None]
    return ["Plate:", *fields, len(wavelengths.split()), wavelengths, 1, 3, wells, first_row, rows]


def softmax(*blocks):
    group = [["Group: Standards"], ["Sample", "Conc", "Wells", "Value"], ["01", 50, "A1", 7.5], ["02", 25, "A2", 3.5]]
    return [["##BLOCKS= 2"], *(row for block in (group, *blocks) for row in (*block, ["~End"]))]


def softmax_as_plates(stamp=lambda minute: f"{minute}:00"):
    rows = [softmax_plate("PlateFormat", "Kinetic"), [None, "Temperature(°C)", 1, 2, 3, None, 1, 2, 3]]
    for minute in MINUTES:
        first, second = across(minute), across(minute, 1)
        rows += [[stamp(minute), 37.0, *first[:3], None, *second[:3]], [None, None, *first[3:], None, *second[3:]], []]
    return softmax([*rows, [None, None, 1, 2, 3], [None, None, 9, 8, 7], [None, None, 6, 5, 4]])


def softmax_as_columns():
    rows = [softmax_plate("TimeFormat", "Kinetic"), ["Time", "Temperature(°C)", *WELLS]]
    for channel in (0, 1):
        rows += [*([clock(minute), 37.0, *across(minute, channel)] for minute in MINUTES), []]
    return softmax(rows)


GEN5 = [["Software Version", "3.1.2"], [], ["Plate Number", "Plate 1"], ["Time", "10:14:27"], []]
GEN5_LAYOUT = [
    ["Layout"],
    [None, 1, 2, 3],
    ["A", "BLK", "STD1", "STD2", "Well ID"],
    [None, None, 10, 20, "Conc/Dil"],
    ["B", "S1", "S2", "S3", "Well ID"],
    [None, 1, 1, 1, "Conc/Dil"],
    [],
]


def gen5(stamp=clock, turned=False):
    rows = [*GEN5, *GEN5_LAYOUT]
    for channel, name in enumerate(["450", "600"]):
        table = [["Time", f"T° {name}", *WELLS], *([stamp(m), 30.0, *across(m, channel)] for m in MINUTES)]
        padding = [] if turned else [[stamp(0)]] * 3
        rows += [[name], [], *(map(list, zip(*table, strict=True)) if turned else table), *padding, []]
    return [*rows, ["Results"], *lettered([9, 8, 7, 6, 5, 4], after=["Max V [450]"])]


def icontrol(turned):
    rows = [["Application: Tecan i-control"], [], ["Label: first"], ["Label: second"], ["Start Time:", "9:00:00"], []]
    for channel, name in enumerate(["OD450", "OD600"]):
        cycles = ([n, 60.0 * minute, 37.1, *across(minute, channel)] for n, minute in enumerate(MINUTES, start=1))
        table = [["Cycle Nr.", "Time [s]", "Temp. [°C]", *WELLS], *cycles]
        rows += [[name], *(map(list, zip(*table, strict=True)) if turned else table), [], []]
    return [*rows, ["End Time:", "9:31:00"]]


def magellan():
    columns = [(channel, minute) for channel in (0, 1) for minute in MINUTES]
    return [
        ["Well positions", *(["A450", "A600"][channel] for channel, _ in columns)],
        [None, *(f"{60 * minute}s" for _, minute in columns)],
        [None, *(f"{25 + minute / 10} °C" for _, minute in columns)],
        *([well, *(reading(well, minute, channel) for channel, minute in columns)] for well in WELLS),
        ["Date of measurement: 2031-05-04"],
    ]


MARS = [["User: USER", "Test run no.: 4"], ["Test name: growth", "Time: 3:09:52 PM"], ["Absorbance"], []]


def mars_table(apart):
    columns = [(channel, minute) for channel in (0, 1) for minute in MINUTES]
    places = ["Well Row", "Well Col"] if apart else ["Well"]
    return [
        *MARS,
        [*places, "Content", *(f"Raw Data ({[450, 600][channel]})" for channel, _ in columns)],
        [*[None] * len(places), "Time", *(f"0 h {minute} min" if minute else "0 h" for _, minute in columns)],
        *(
            [
                *([well[0], int(well[1])] if apart else [f"{well[0]}0{well[1]}"]),
                "Sample X",
                *(reading(well, m, c) for c, m in columns),
            ]
            for well in WELLS
        ),
    ]


def mars_grids():
    rows = list(MARS)
    for channel, name in enumerate([450, 600]):
        for cycle, minute in enumerate(MINUTES, start=1):
            rows += [
                [f"Raw Data ({name})"],
                [f"Cycle {cycle} (0 h {minute} min)"],
                [],
                *lettered(across(minute, channel)),
                [],
            ]
    return rows


def envision_block(plate, repeat, label, when, block):
    facts = {"Plate": plate, "Repeat": repeat, "Barcode": None, "Label": label, "Measurement date": when}
    return [["Plate information"], list(facts), list(facts.values()), [], *block, []]


def envision():
    start = datetime.datetime(2031, 5, 4, 23, 50)
    return [
        row
        for repeat, minute in enumerate(MINUTES, start=1)
        for channel, label in enumerate(["A450(1)", "A600(1)"])
        for when in [f"{start + datetime.timedelta(minutes=minute):%m/%d/%Y %I:%M:%S %p}"]
        for row in envision_block(1, repeat, label, when, lettered(across(minute, channel)))
    ]


def long_list():
    rows = ([w, name, m, reading(w, m, c)] for c, name in enumerate([450, 600]) for w in WELLS for m in MINUTES)
    return [["Well", "Wavelength", "Time (min)", "OD"], *rows]


KINETIC = {
    "SoftMax, as plates": softmax_as_plates(),
    "SoftMax, with minutes that Excel took for hours": softmax_as_plates(lambda minute: f"{minute}:00:00"),
    "SoftMax, as columns": softmax_as_columns(),
    "Gen5": gen5(),
    "Gen5, wells down": gen5(turned=True),
    "i-control": icontrol(turned=False),
    "i-control, wells down": icontrol(turned=True),
    "Magellan": magellan(),
    "MARS, a table": mars_table(apart=False),
    "MARS, rows and columns apart": mars_table(apart=True),
    "MARS, a grid for each cycle": mars_grids(),
    "EnVision, repeats over midnight": envision(),
    "a long list": long_list(),
}
