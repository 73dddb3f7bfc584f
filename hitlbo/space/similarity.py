"""Which levels are alike: their descriptors and structures as a few coordinates."""

import numpy as np

from hitlbo.arrays import Floats
from hitlbo.problem import Categorical

_MOST_COORDINATES = 8


def coordinates(parameter: Categorical, levels: int) -> Floats:
    """level x coordinate, within about [0, 1]. Levels beyond those declared sit in the middle."""
    tables = [_given(parameter), _computed(parameter)]
    scaled = np.hstack([_scaled(table) for table in tables])
    return np.vstack([scaled, np.tile(scaled.mean(axis=0), (levels - len(scaled), 1))])


def _given(parameter: Categorical) -> Floats:
    rows = parameter.descriptor_rows or {}
    return np.array([rows.get(level, ()) for level in parameter.levels], dtype=float)


def _computed(parameter: Categorical) -> Floats:
    """The descriptors that every structure has. A level without a structure, such as "none", is a row of NaN."""
    if not parameter.computed:
        return np.empty((len(parameter.levels), 0))
    complete = np.isfinite(np.array(list(parameter.computed.values()), dtype=float)).all(axis=0)
    missing = (None,) * len(complete)
    rows = [parameter.computed.get(parameter.smiles.get(level), missing) for level in parameter.levels]
    return np.array(rows, dtype=float)[:, complete]


def _scaled(table: Floats) -> Floats:
    """Each column on [0, 1], or the principal components when there are many. A row of NaN sits in the middle."""
    described = np.isfinite(table).all(axis=1)
    rows = table[described]
    rows = rows[:, np.ptp(rows, axis=0) > 0]
    if rows.shape[1] > _MOST_COORDINATES:
        left, strength, _ = np.linalg.svd((rows - rows.mean(axis=0)) / rows.std(axis=0), full_matrices=False)
        components = (left * strength)[:, :_MOST_COORDINATES]
        rows = 0.5 + components / np.ptp(components, axis=0).max()
    else:
        rows = (rows - rows.min(axis=0)) / np.ptp(rows, axis=0)
    scaled = np.tile(rows.mean(axis=0), (len(table), 1))
    scaled[described] = rows
    return scaled
