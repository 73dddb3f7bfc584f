"""Converting between units."""

import subprocess
import sys

import pytest

import hitlbo as h
from hitlbo.problem import quantities
from hitlbo.problem.quantities import convert, is_convertible
from hitlbo.problem.units import is_unit


@pytest.mark.parametrize(
    ("value", "unit", "to", "expected"),
    [
        (1.5, "hours", "min", 90),
        (2, "weeks", "d", 14),
        (273.15, "K", "C", 0),
        (212, "deg F", "℃", 100),
        (0.1, "M", "mM", 100),
        (5, "mmol L-1", "uM", 5000),
        (2, "mg/ml", "µg/mL", 2000),
        (0.25, "cm³", "µL", 250),
        (15, "Å", "nm", 1.5),
        (1, "atm", "mbar", 1013.25),
        (1200, "mg", "g", 1.2),
        (7, "rpm", "RPM", 7),
    ],
)
def test_a_value_is_converted_exactly(value, unit, to, expected):
    assert convert(value, unit, to) == expected


def test_a_difference_of_temperature_has_no_offset():
    assert [convert(9, unit, "°C", is_difference=True) for unit in ("K", "°F")] == [9, 5]


@pytest.mark.parametrize(
    "pair", ["mmol mol%", "1/min rpm", "mM mm", "mg/mL mM", "mmol mol", "mL/min L/h", "g %", "C mAh", "MM M"]
)
def test_other_pairs_are_refused(pair):
    assert not is_convertible(*pair.split())
    with pytest.raises(h.HitlboError, match="cannot be converted"):
        convert(1, *pair.split())


@pytest.mark.parametrize("kind", quantities._KINDS)
def test_every_listed_unit_is_known_to_sheets_and_converts_there_and_back(kind):
    first, *others = quantities._KINDS[kind].split()
    for unit in others:
        assert is_unit(unit)
        assert convert(convert(37.5, first, unit), unit, first) == pytest.approx(37.5, rel=1e-10)


def test_pint_is_not_imported_while_units_agree():
    script = "import sys; from hitlbo.problem.quantities import convert; convert(1, 'hr', 'h'); print(*sys.modules)"
    assert "pint" not in subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()
