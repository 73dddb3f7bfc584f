"""Which levels are alike: their descriptors and structures as a few coordinates."""

from typing import NamedTuple

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.problem import Categorical


class Similarity(NamedTuple):
    coordinates: Floats
    """level x coordinate, within about [0, 1]."""
    shares: tuple[float, ...] = ()
    """Each coordinate's part of the parameter's prior weight."""


def similarity_of(parameter: Categorical, levels: int) -> Similarity:
    """A level without a structure, such as "none", sits in the middle, as do those beyond the declared ones."""
    given, computed = np.empty((2, levels, 0))
    if rows := parameter.descriptor_rows:
        table = np.array(list(rows.values()), dtype=float)
        given = _placed(_reduced(table, tuning.DESCRIPTOR_COORDINATES), list(range(len(table))), levels)
    if numbers := parameter.computed:
        places = [place for place, level in enumerate(parameter.levels) if level in parameter.smiles]
        table = np.array([numbers[parameter.smiles[parameter.levels[place]]] for place in places], dtype=float)
        ranks = _ranks(table[:, np.isfinite(table).all(axis=0)])
        computed = _placed(_reduced(ranks, tuning.STRUCTURE_COORDINATES), places, levels)
    shares = [1 / len(given.T) for _ in given.T] + [tuning.STRUCTURE_SHARE / len(computed.T) for _ in computed.T]
    return Similarity(np.hstack([given, computed]), tuple(shares))


def _ranks(table: Floats) -> Floats:
    """Within each column, with ties at their mean. One heavy metal then does not make all the other levels alike."""
    # Rounding noise around zero must not break a tie.
    table = table.round(9)
    pairs = zip(np.sort(table, axis=0).T, table.T, strict=True)
    return np.column_stack([(order.searchsorted(own) + order.searchsorted(own, "right")) / 2 for order, own in pairs])


def _reduced(table: Floats, most: int) -> Floats:
    """Each column on [0, 1], or the principal components when there are more than `most`."""
    table = table[:, np.ptp(table, axis=0) > 0]
    if table.shape[1] <= most:
        return np.asarray((table - table.min(axis=0)) / np.ptp(table, axis=0))
    left, strength, _ = np.linalg.svd((table - table.mean(axis=0)) / table.std(axis=0), full_matrices=False)
    components = (left * strength)[:, :most]
    # A component has no sign of its own, and rounding must not choose one.
    components *= np.where(components[0] < 0, -1, 1)
    return np.asarray(0.5 + components / np.ptp(components, axis=0).max())


def _placed(rows: Floats, places: list[int], levels: int) -> Floats:
    placed = np.tile(rows.mean(axis=0), (levels, 1))
    placed[places] = rows
    return placed
