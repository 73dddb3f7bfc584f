"""Which run goes in which well."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.names import listing
from hitlbo.problem.values import is_number, literal, scalar
from hitlbo.sheets import SIZES, well_name

Content = Literal["recipe", "control", "blank"]
Place = tuple[int, int]


class Placement(NamedTuple):
    """One filled well. `index` counts among the recipes, the controls or the blanks, and `plate` from 1."""

    kind: Content
    index: int  # type: ignore[assignment]
    plate: int
    well: str


class _Sample(NamedTuple):
    """What one well is to hold. The replicates of a recipe are equal samples."""

    block: tuple[int, ...]
    kind: Content
    position: int


def check_size(plate: Any) -> int:
    """The number of wells, if plates are made in that size."""
    if not is_number(scalar(plate)) or scalar(plate) not in SIZES:
        statement = f"There is no plate of {literal(plate)} wells. Choose from {listing(SIZES)}."
        raise HitlboError(Message(statement, "plate-size"))
    return int(plate)


def lay_out(
    recipes: Sequence[tuple[Hashable, ...]],
    size: int,
    *,
    replicates: int = 1,
    controls: Sequence[tuple[Hashable, ...]] = (),
    blanks: int = 0,
    in_order: bool = False,
    empty_edge: bool = False,
    seed: int | str = 0,
) -> list[Placement]:
    """Give each recipe and control `replicates` wells, on as few plates as will do. Listed by plate and well.

    A recipe or a control is given as its values of the shared settings: those that agree lie in one block. The
    controls and the `blanks` wells are on every plate.
    """
    places = _usable_wells(check_size(size), empty_edge)
    blocks = _rank_blocks([*recipes, *controls])
    new = sorted(_Sample(block, "recipe", n) for n, block in enumerate(blocks[: len(recipes)]))
    repeated = [_Sample(block, "control", n) for n, block in enumerate(blocks[len(recipes) :])]
    reserved = len(controls) * replicates + blanks
    if reserved + bool(recipes) > len(places):
        statement = (
            f"The controls and blanks take {reserved} wells of each plate, which has {len(places)} to fill. "
            "Use fewer of them, or a larger plate."
        )
        raise HitlboError(Message(statement, "plate-full"))
    rng = random.Random(seed)
    placements = []
    for plate, samples in enumerate(_divide(_times(new, replicates), len(places) - reserved, replicates), start=1):
        samples = sorted(samples + _times(repeated, replicates), key=lambda sample: sample.block)
        samples += [_Sample(samples[-1].block if samples else (), "blank", n) for n in range(blanks)]
        filled: dict[Place, _Sample] = {}
        for members, wells in _blocks_on_plate(samples, places):
            filled |= zip(wells, members, strict=True) if in_order else _scatter(members, wells, size, rng)
        placements += [Placement(filled[at].kind, filled[at].position, plate, well_name(*at)) for at in sorted(filled)]
    return placements


def _usable_wells(size: int, empty_edge: bool) -> list[Place]:
    rows, columns = SIZES[size]
    margin = int(empty_edge)
    places = [(row, column) for row in range(margin, rows - margin) for column in range(margin, columns - margin)]
    if not places:
        statement = f"A plate of {size} has only outer wells, so they cannot be left empty. Choose a larger plate."
        raise HitlboError(Message(statement, "no-inner-wells"))
    return places


def _rank_blocks(shared: Sequence[tuple[Hashable, ...]]) -> list[tuple[int, ...]]:
    """Keys that sort by the setting with the fewest values first: ligands nest within two temperatures."""
    ranked = []
    for values in zip(*shared, strict=True):
        distinct: list[Any] = list(dict.fromkeys(values))
        ranks = {
            value: rank for rank, value in enumerate(sorted(distinct) if all(map(is_number, values)) else distinct)
        }
        if len(ranks) > 1:
            ranked.append([ranks[value] for value in values])
    return list(zip(*sorted(ranked, key=max), strict=True)) or [()] * len(shared)


def _times(samples: list[_Sample], replicates: int) -> list[_Sample]:
    return [sample for sample in samples for _ in range(replicates)]


def _groups(samples: list[_Sample], depth: int) -> list[list[_Sample]]:
    """The samples that agree on the first `depth` shared settings."""
    return [list(group) for _, group in groupby(samples, lambda sample: sample.block[:depth])]


def _divide(samples: list[_Sample], room: int, replicates: int) -> list[list[_Sample]]:
    """The samples of each plate. If it takes no further plate, blocks stay whole, or else a recipe's replicates do."""
    if len(samples) <= room:
        return [samples]

    def cut(group: list[_Sample], length: int) -> list[list[_Sample]]:
        return [group[start : start + length] for start in range(0, len(group), length)]

    whole = room - room % replicates or room
    by_block = [plate for group in _groups(samples, 1) for plate in cut(group, whole)]
    return min(by_block, cut(samples, whole), cut(samples, room), key=len)


def _blocks_on_plate(samples: list[_Sample], places: list[Place]) -> list[tuple[list[_Sample], list[Place]]]:
    """Each block with its wells, row by row. Where the plate has the room, a block starts on a row of its own."""
    width = sum(row == places[0][0] for row, _ in places)
    deepest = max((len(sample.block) for sample in samples), default=0)
    for depth in range(deepest, -1, -1):
        blocks, start = [], 0
        for group in _groups(samples, depth):
            start += -start % width
            for members in _groups(group, deepest):
                blocks.append((members, places[start : start + len(members)]))
                start += len(members)
        if start <= len(places):
            break
    return blocks


def _scatter(samples: list[_Sample], wells: list[Place], size: int, rng: random.Random) -> list[tuple[Place, _Sample]]:
    """A stratified shuffle: of three replicates, one lies in the outer third of the wells and one in the inner third.

    A plain shuffle now and then puts all of them on the edge, where wells dry out first.
    """
    rows, columns = SIZES[size]
    alike: dict[Hashable, list[_Sample]] = defaultdict(list)
    for sample in samples:
        alike["blank" if sample.kind == "blank" else sample].append(sample)
    depths = [((n + rng.random()) / len(group), sample) for group in alike.values() for n, sample in enumerate(group)]
    inwards = sorted(wells, key=lambda at: (min(*at, rows - 1 - at[0], columns - 1 - at[1]), rng.random()))
    return list(zip(inwards, (sample for _, sample in sorted(depths)), strict=True))
