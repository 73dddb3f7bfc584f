"""Random response surfaces. Each takes points of the unit cube (point x coordinate), and more is better."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from hitlbo.arrays import Floats

Surface = Callable[[Floats], Floats]


def smooth(rng: np.random.Generator, size: int) -> Surface:
    """A dome with two-way interactions, whose top may lie outside the cube."""
    centre, weights = rng.uniform(-0.1, 1.1, size), rng.lognormal(0, 0.7, size)
    interactions = np.triu(rng.normal(0, 0.4, (size, size)), k=1)
    return lambda x: -((x - centre) ** 2) @ weights + (((x - 0.5) @ interactions) * (x - 0.5)).sum(axis=1)


def peak(rng: np.random.Generator, size: int) -> Surface:
    """One bell on a flat background."""
    centre, widths = rng.uniform(0.15, 0.85, size), rng.uniform(0.13, 0.3, size) * np.sqrt(size)
    return lambda x: np.exp(-(((x - centre) / widths) ** 2).sum(axis=1))


def two_peaks(rng: np.random.Generator, size: int) -> Surface:
    first, second, height = peak(rng, size), peak(rng, size), rng.uniform(0.5, 0.9)
    return lambda x: np.maximum(first(x), height * second(x))


def ridge(rng: np.random.Generator, size: int) -> Surface:
    """Settings that make up for each other, as time and temperature do, with a gentle slope along the crest."""
    across, along = (direction / np.linalg.norm(direction) for direction in rng.normal(size=(2, size)))
    offset, width = rng.uniform(-0.2, 0.2), rng.uniform(0.2, 0.4)
    return lambda x: np.exp(-((((x - 0.5) @ across - offset) / width) ** 2)) * (1 + 0.4 * (x - 0.5) @ along)


def floor(rng: np.random.Generator, size: int) -> Surface:
    """A bell to keep away from, so that much of the cube is as good as the best."""
    bell = peak(rng, size)
    return lambda x: -bell(x)


def saturation(rng: np.random.Generator, size: int) -> Surface:
    """Each setting helps until there is enough of it."""
    enough, steepness, rises = rng.uniform(0, 0.5, size), rng.uniform(4, 12, size), rng.random(size) < 0.7
    return lambda x: expit(steepness * (np.where(rises, x, 1 - x) - enough)).prod(axis=1)


def flat(rng: np.random.Generator, size: int) -> Surface:
    return lambda x: np.zeros(len(x))


SHAPES = {
    "smooth": smooth,
    "peak": peak,
    "two peaks": two_peaks,
    "ridge": ridge,
    "floor": floor,
    "saturation": saturation,
}
