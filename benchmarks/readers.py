"""How long a kinetic export takes to read, and whether real exports are read rightly.

python -m benchmarks.readers [FOLDER]

FOLDER holds the exports named in `KNOWN`: files from the test data of Benchling-Open-Source/allotropy (MIT), renamed.
"""

import argparse
import io
import time
import warnings
from pathlib import Path

import numpy as np
import openpyxl

import hitlbo as h
from hitlbo.plates import SIZES, well_name

ROWS, COLUMNS = SIZES[384]
WELLS = [well_name(row, column) for row in range(ROWS) for column in range(COLUMNS)]
TIMES = 300
REPEATS = 3
# The file, how it is asked for, how many wells it gives, and what one of them reads.
KNOWN = [
    ("softmax_kinetic_with_groups.txt", {"reduce": "last"}, 72, "A2", 0.0557),
    ("softmax_kinetic_with_groups.txt", {"reduce": "last", "between": (0, 0)}, 72, "A2", 0.0546),
    ("softmax_kinetic_two_wavelengths.txt", {"reduce": "last", "grid": "Lm1"}, 6, "A1", 107.20739),
    ("softmax_endpoint_with_groups.txt", {"grid": "230"}, 32, "C3", 3.147),
    ("softmax_columns.txt", {"grid": "c12345_2, raw"}, 48, "A1", 1011329),
    ("gen5_layout_and_readings.txt", {"grid": "450nm:450"}, 96, "A1", 3.411),
    ("gen5_unread_wells.txt", {}, 91, "A1", 2.1),
    ("gen5_growth_curves.txt", {"reduce": "last"}, 24, "D1", -0.051),
    ("gen5_spectrum.txt", {}, 96, "A3", 1.43),
    ("gen5_spectrum.txt", {"grid": "300 nm"}, 96, "A1", 0.005),
    ("mars_1536.csv", {}, 288, "AE1", 36809),
    ("envision_bare_block.csv", {"grid": "plate 1"}, 384, "A1", 2.63),
    ("envision_htrf.csv", {"grid": "ratio"}, 48, "A1", 3912.12920565),
    ("magellan_two_labels.xlsx", {"grid": "Label2"}, 384, "A1", 0.0509),
]


def simulated_exports():
    """Noisy growth curves, in the arrangement of each program."""
    rng, seconds = np.random.default_rng(0), 120 * np.arange(TIMES)
    growth = 1 / (1 + np.exp((rng.uniform(1e4, 2e4, len(WELLS)) - seconds[:, None]) / 3e3))
    readings = (growth + rng.normal(0.1, 0.003, growth.shape)).round(4).tolist()
    clocks = [f"{s // 3600}:{s // 60 % 60:02}:00" for s in seconds]
    gen5 = [["600"], [], ["Time", "T° 600", *WELLS], *([t, 30, *r] for t, r in zip(clocks, readings, strict=True))]
    cycles = [["Time [s]", "Temp. [°C]", *WELLS], *([int(s), 30, *r] for s, r in zip(seconds, readings, strict=True))]
    fields = f"Plate: P 1.3 PlateFormat Kinetic Absorbance Raw FALSE {TIMES} 0 120    1 600 1 24 384 1 16"
    softmax, mars = [fields.split(" "), ["", "Temperature", *range(1, COLUMNS + 1)]], []
    for cycle, (clock, plate) in enumerate(
        zip(clocks, np.reshape(readings, (TIMES, ROWS, COLUMNS)).tolist(), strict=True)
    ):
        softmax += [[clock, 30, *plate[0]], *(["", "", *row] for row in plate[1:]), []]
        mars += [[f"Cycle {cycle + 1} ({2 * cycle} min)"], ["", *range(1, COLUMNS + 1)]]
        mars += [[chr(ord("A") + at), *row] for at, row in enumerate(plate)]
    listed = (
        [well, s, value]
        for s, row in zip(seconds, readings, strict=True)
        for well, value in zip(WELLS, row, strict=True)
    )
    return {
        "Gen5, text": as_text(gen5),
        "SoftMax Pro, text": as_text([*softmax, ["~End"]]),
        "MARS, a grid for each cycle": as_text(mars),
        "A line for each well and time": as_text([["Well", "Time [s]", "OD"], *listed]),
        "i-control, text": as_text(zip(*cycles, strict=True)),
        "i-control, xlsx": as_workbook(zip(*cycles, strict=True)),
    }


def as_text(rows):
    return "".join("\t".join(map(str, row)) + "\r\n" for row in rows).encode()


def as_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def seconds_to_read(content):
    """Processor time, so that other work on the machine does not count."""
    start = time.process_time()
    slopes = h.read_plate(io.BytesIO(content), "rate", reduce="slope")["rate"]
    assert len(slopes) == len(WELLS)
    assert np.allclose(slopes, 60 / 3e3 / 4, rtol=0.15)
    return time.process_time() - start


def misread(folder):
    for name, options, count, well, expected in KNOWN:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", h.HitlboWarning)
            read = h.read_plate(folder / name, "y", **options).set_index("well")["y"]
        if (len(read), read[well]) != (count, expected):
            yield f"{name} with {options} gave {len(read)} wells, and {read[well]} in {well}."


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    print(f"Seconds to read {len(WELLS)} wells at {TIMES} times and take their slopes, the median of {REPEATS}:")
    for name, content in simulated_exports().items():
        print(f"  {name}: {np.median([seconds_to_read(content) for _ in range(REPEATS)]):.2f}")
    if folder:
        print("\n".join(misread(folder)) or f"All {len(KNOWN)} known readings are right.")


if __name__ == "__main__":
    main()
