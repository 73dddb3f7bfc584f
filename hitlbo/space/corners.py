"""The corners of a box, or a balanced part of them."""

from itertools import product

import numpy as np

from hitlbo.arrays import Floats


def corners(dimensions: int, most: int) -> Floats:
    """corner x dimension, as -1 or 1. Of too many, a random part, each with its opposite."""
    if 2**dimensions <= most:
        return np.array(list(product([-1.0, 1.0], repeat=dimensions)))
    half = np.random.default_rng(0).choice([-1.0, 1.0], (most // 2, dimensions))
    return np.vstack([half, -half])
