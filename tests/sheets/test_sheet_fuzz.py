"""Whatever is read, the only exception that may escape is HitlboError."""

import io
import math
import random
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheet_samples import CLEAN, HEADER, PARAMETERS, YIELD, read, with_xml, workbook

from hitlbo.errors import HitlboError
from hitlbo.problem import Context, Integer, define
from hitlbo.sheets.cells.numbers import parse_cell
from hitlbo.sheets.proposal.proposal import propose

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")

CAMPAIGN = define([*PARAMETERS, Integer("n", 1, 5), Context("lot")], [YIELD])
NAMES = [*HEADER, "n", "lot", "id", "note", "status", "source", "yield_error", "yield_bound", "yield_sd"]
PIECES = [*"0159.,;|\t\n\r\"' -−+±<≥%()[]/_e^³×$=\0\ufeff٣", "°C", "K", "10", "000", "n.d.", "Mean", "sep=", *NAMES]
VALUES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.decimals(), st.text(), st.binary(), st.datetimes(),
    st.timedeltas(), st.complex_numbers(), st.lists(st.integers()), st.tuples(st.floats(), st.floats()),
    st.sampled_from([*PIECES, pd.NA, pd.NaT, 10**5000, pd.Series([1, 2])]),
)  # fmt: skip


def mutated(content, pieces, rng):
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(content))
        content = content[:start] + rng.choice(pieces) + content[start + rng.randint(0, 3) :]
    return content


def is_read(content):
    with suppress(HitlboError):
        propose(io.StringIO(content) if isinstance(content, str) else io.BytesIO(content))
    with suppress(HitlboError):
        return bool(read(io.StringIO(content) if isinstance(content, str) else content, CAMPAIGN).rows)
    return False


def test_cells():
    rng, accepted = random.Random(0), []
    for _ in range(20_000):
        with suppress(HitlboError):
            accepted.append(parse_cell("".join(rng.choices(PIECES[:38], k=rng.randint(0, 6))), rng.choice([None, "%"])))
    assert len(accepted) > 100
    assert all(math.isfinite(cell.value) and (cell.error or 0) >= 0 for cell, _ in accepted)


def test_text_files():
    rng = random.Random(1)
    outcomes = {is_read(mutated(CLEAN, PIECES, rng)) for _ in range(600)}
    encoded = [CLEAN.encode(encoding) for encoding in ("utf-8", "utf-16")]
    outcomes |= {is_read(mutated(rng.choice(encoded), [rng.randbytes(2)], rng)) for _ in range(60)}
    assert outcomes == {True, False}


def test_workbooks():
    rng, content = random.Random(2), workbook()
    outcomes = {is_read(mutated(content, [rng.randbytes(2)], rng)) for _ in range(40)}
    for _ in range(60):
        old = rng.choice([b"<v>75", b'r="B3"', b'r="2"', b't="n"', b"<v>0"])
        new = old[:-2] + rng.choice([b"9", b"-", b"1e999", b"d", b"nan"]) + old[-1:]
        outcomes.add(is_read(with_xml(content, lambda xml, old=old, new=new: xml.replace(old, new))))
    assert outcomes == {True, False}


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=3))
def test_python_values(record):
    frame = pd.DataFrame({name: pd.Series([value], dtype=object) for name, value in record.items()})
    with suppress(HitlboError):
        propose(frame)
    for given_rows in ([record], frame):
        with suppress(HitlboError):
            rows = read(given_rows, CAMPAIGN).rows
            assert all(0 <= cell.value + 1e-6 <= 101 for row in rows for cell in row.readings.values())
