import math
from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hitlbo.errors import HitlboError
from hitlbo.plates import SIZES, lay_out, parse_well, well_name


def is_outer(well, size):
    (row, column), (rows, columns) = parse_well(well), SIZES[size]
    return row in (0, rows - 1) or column in (0, columns - 1)


def test_names_of_wells():
    assert {parse_well(text) for text in ("B7", "B07", " b7 ", "B007", "B:7")} == {(1, 6)}
    assert [well_name(25, 0), well_name(26, 0), well_name(31, 47)] == ["Z1", "AA1", "AF48"]
    assert {parse_well(text) for text in ("A0", "A49", "AG1", "7B", "A", "A1.5", 7, None)} == {None}
    assert all(rows * columns == size for size, (rows, columns) in SIZES.items())


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    size=st.sampled_from([12, 24, 48, 96, 384]),
    recipes=st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from([70, 100])), min_size=1, max_size=60),
    controls=st.lists(st.sampled_from([("a", 70), ("z", 20)]), max_size=2),
    replicates=st.integers(1, 5),
    blanks=st.integers(0, 3),
    in_order=st.booleans(),
    empty_edge=st.booleans(),
)
def test_every_sample_has_a_well_of_its_own_and_blocks_do_not_mix(size, recipes, controls, **options):
    rows, columns = (length - 2 * options["empty_edge"] for length in SIZES[size])
    replicates = options["replicates"]
    room = rows * columns - len(controls) * replicates - options["blanks"]
    assume(room > 0)
    placed = lay_out(recipes, size, controls=controls, **options)
    assert len({(one.plate, one.well) for one in placed}) == len(placed)
    assert placed == sorted(placed, key=lambda one: (one.plate, parse_well(one.well)))
    assert Counter(one.index for one in placed if one.kind == "recipe") == dict.fromkeys(
        range(len(recipes)), replicates
    )
    assert not (options["empty_edge"] and any(is_outer(one.well, size) for one in placed))
    assert placed[-1].plate == math.ceil(len(recipes) * replicates / room)
    for plate in range(1, placed[-1].plate + 1):
        here = [one for one in placed if one.plate == plate]
        kinds = Counter(one.kind for one in here)
        assert (kinds["control"], kinds["blank"]) == (len(controls) * replicates, options["blanks"])
        keys = [(recipes if one.kind == "recipe" else controls)[one.index] for one in here if one.kind != "blank"]
        assert sum(key != before for key, before in zip(keys, [None, *keys], strict=False)) == len(set(keys))


@pytest.mark.parametrize("seed", range(20))
def test_no_recipe_lies_wholly_on_the_edge_or_wholly_off_it(seed):
    placed = lay_out([()] * 30, 96, replicates=3, controls=[(), ()], seed=seed)
    on_edge = Counter((one.kind, one.index) for one in placed if is_outer(one.well, 96))
    assert len(placed) == 96
    assert len(on_edge) == 32
    assert set(on_edge.values()) <= {1, 2}


def test_the_seed_decides_the_scatter():
    first, again, other = (lay_out([()] * 512, 1536, replicates=3, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert first[-1].well == "AF48"


def test_rows_in_order():
    placed = lay_out([(), ()], 24, replicates=2, controls=[()], blanks=1, in_order=True, empty_edge=True)
    assert [f"{one.well} {one.kind} {one.index}" for one in placed] == [
        *("B2 recipe 0", "B3 recipe 0", "B4 recipe 1", "B5 recipe 1"),
        *("C2 control 0", "C3 control 0", "C4 blank 0"),
    ]


def test_a_block_gets_rows_or_a_plate_of_its_own_where_that_costs_nothing():
    recipes = [(100,), (70,)] * 4
    assert {(recipes[one.index], one.well[0]) for one in lay_out(recipes, 24)} == {((70,), "A"), ((100,), "B")}
    assert {(recipes[one.index], one.plate) for one in lay_out(recipes, 6)} == {((70,), 1), ((100,), 2)}


def test_the_setting_with_fewest_values_makes_the_largest_blocks():
    recipes = [(ligand, heat) for ligand in "abcdefghijkl" for heat in (70, 100)]
    assert [recipes[one.index][1] for one in lay_out(recipes, 96, replicates=4)] == [70] * 48 + [100] * 48


@pytest.mark.parametrize(
    ("size", "options", "words"),
    [
        (100, {}, "no plate of 100"),
        ("96", {}, "no plate of '96'"),
        (6, {"empty_edge": True}, "only outer wells"),
        (12, {"replicates": 3, "controls": [()] * 4}, "take 12 wells"),
    ],
)
def test_plates_that_cannot_be(size, options, words):
    with pytest.raises(HitlboError, match=words):
        lay_out([()], size, **options)
