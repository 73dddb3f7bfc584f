"""The covariance of one latent function is a sum of terms. Each owns its value, diagonal, gradient and prior."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import block_diag

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.gp.features import Features

# Smaller values change nothing, and their products become subnormal numbers, which are very slow.
_LOWEST_EXPONENT = -50.0


@dataclass(frozen=True)
class Pairs:
    """Every site of `left` with every site of `right`. Terms keep here what no hyperparameter changes."""

    left: Floats
    right: Floats
    shapes: dict[str, Floats] = field(default_factory=dict)


class Term(ABC):
    """Its hyperparameters are exp(centre + z @ spread), where z is standard normal under the prior."""

    name: str
    centre: Floats
    spread: Floats

    @abstractmethod
    def value(self, hyper: Floats, pairs: Pairs) -> Floats:
        """left x right, in memory of its own."""

    @abstractmethod
    def diagonal(self, hyper: Floats, sites: Floats) -> Floats:
        """The value at each site with itself."""

    @abstractmethod
    def gradient(self, hyper: Floats, sites: Floats, weighted: Floats) -> Floats:
        """Of sum(G * value) / 2 by the logarithm of each hyperparameter, where `weighted` is G * value."""


class Local(Term):
    """exp(-sum_d weight_d (x_d - x'_d)^2 - sum_c weight_c [c differs]): similar conditions give similar results.

    A declared context has a small weight, by which it may change how the settings act.
    """

    name = "weights"

    def __init__(self, features: Features) -> None:
        parameter, kinds = features.parameter, features.context_columns
        quantities = [column for column, kind in kinds.items() if kind == "quantity"]
        self._numbers = np.array([*range(len(parameter)), *quantities])
        self._labels = [column for column, kind in kinds.items() if kind == "label"]
        contexts = len(quantities) + len(self._labels)
        typical = np.where(features.is_level, tuning.LOG_LEVEL_WEIGHT, features.between(tuning.LOG_NUMBER_WEIGHT))
        by_setting = typical + np.log(features.share / features.parameters)
        self.centre = np.append(by_setting, np.full(contexts, tuning.LOG_CONTEXT_WEIGHT[0]))
        has_siblings = np.bincount(parameter)[parameter] > 1
        together = [
            np.full(len(parameter), tuning.LOG_WEIGHT_SD_SHARED),
            np.eye(features.parameters)[:, parameter] * tuning.LOG_WEIGHT_SD_PARAMETER,
            np.eye(len(parameter))[has_siblings] * tuning.LOG_WEIGHT_SD_COLUMN,
        ]
        self.spread = block_diag(np.vstack(together), np.eye(contexts) * tuning.LOG_CONTEXT_WEIGHT[1])

    def value(self, hyper: Floats, pairs: Pairs) -> Floats:
        scale = np.sqrt(hyper[: len(self._numbers)])
        a, b = pairs.left[:, self._numbers] * scale, pairs.right[:, self._numbers] * scale
        exponent = a @ (2 * b.T)
        exponent -= np.einsum("ij,ij->i", a, a)[:, None]
        exponent -= np.einsum("ij,ij->i", b, b)
        for weight, column in zip(hyper[len(scale) :], self._labels, strict=True):
            exponent -= weight * (pairs.left[:, column, None] != pairs.right[:, column])
        return np.exp(exponent.clip(_LOWEST_EXPONENT, 0, out=exponent), out=exponent)

    def diagonal(self, hyper: Floats, sites: Floats) -> Floats:
        return np.ones(len(sites))

    def gradient(self, hyper: Floats, sites: Floats, weighted: Floats) -> Floats:
        x = sites[:, self._numbers]
        # sum_ij H_ij (x_i - x_j)^2 = 2 sum_i x_i (x_i sum_j H_ij - sum_j H_ij x_j)
        by_number = np.einsum("id,id->d", x, weighted.sum(axis=1)[:, None] * x - weighted @ x)
        by_label = [weighted[sites[:, column, None] != sites[:, column]].sum() / 2 for column in self._labels]
        return -hyper * np.append(by_number, by_label)


class Scaled(Term):
    """A variance times a fixed shape."""

    def __init__(self, name: str, prior: tuple[float, float]) -> None:
        self.name, self.centre, self.spread = name, np.array([prior[0]]), np.array([[prior[1]]])

    @abstractmethod
    def shape(self, left: Floats, right: Floats) -> Floats: ...

    def value(self, hyper: Floats, pairs: Pairs) -> Floats:
        if self.name not in pairs.shapes:
            pairs.shapes[self.name] = self.shape(pairs.left, pairs.right)
        return hyper[0] * pairs.shapes[self.name]

    def gradient(self, hyper: Floats, sites: Floats, weighted: Floats) -> Floats:
        return weighted.sum(keepdims=True)[0] / 2


class Trend(Scaled):
    """phi(x) . phi(x'): effects add up. phi has each level, and the first two Legendre polynomials of each number."""

    def __init__(self, features: Features) -> None:
        super().__init__("trend", (features.between(tuning.LOG_TREND), tuning.LOG_TREND_SD))
        self._features, self._scale = features, np.sqrt(features.share / features.parameters)

    def shape(self, left: Floats, right: Floats) -> Floats:
        return self._effects(left) @ self._effects(right).T

    def diagonal(self, hyper: Floats, sites: Floats) -> Floats:
        return hyper[0] * (self._effects(sites) ** 2).sum(axis=1)

    def _effects(self, sites: Floats) -> Floats:
        settings, is_level = sites[:, self._features.settings], self._features.is_level
        centred = _centred(settings)
        curved = (1.5 * centred[:, ~is_level] ** 2 - 0.5) * self._scale[~is_level]
        return np.hstack([np.where(is_level, settings, centred) * self._scale, curved])


class Shift(Scaled):
    """[c = c']: a lot, day or plate moves all its results alike. NaN stands for the average one."""

    def __init__(self, column: int, prior: tuple[float, float]) -> None:
        super().__init__(f"shift {column}", prior)
        self._column = column

    def shape(self, left: Floats, right: Floats) -> Floats:
        return (left[:, self._column, None] == right[:, self._column]).astype(float)

    def diagonal(self, hyper: Floats, sites: Floats) -> Floats:
        return hyper[0] * ~np.isnan(sites[:, self._column])


class Drift(Scaled):
    """u u' + exp(-(u - u')^2 / 2), for u from -1 to 1: a quantity such as the humidity moves all results smoothly."""

    def __init__(self, column: int) -> None:
        super().__init__(f"drift {column}", tuning.LOG_DRIFT)
        self._column = column

    def shape(self, left: Floats, right: Floats) -> Floats:
        u, v = _centred(left[:, self._column, None]), _centred(right[:, self._column])
        return u * v + np.exp(-((u - v) ** 2) / 2)

    def diagonal(self, hyper: Floats, sites: Floats) -> Floats:
        return hyper[0] * (_centred(sites[:, self._column]) ** 2 + 1)


def terms_for(features: Features) -> tuple[Term, ...]:
    kinds = features.context_columns
    shifts = [Shift(column, tuning.LOG_SHIFT[kind]) for column, kind in kinds.items()]
    drifts = [Drift(column) for column, kind in kinds.items() if kind == "quantity"]
    return Local(features), Trend(features), *shifts, *drifts


def _centred(unit: Floats) -> Floats:
    """Clipped so that one run far outside the ranges cannot tilt a trend inside them."""
    return np.clip(2 * unit - 1, -1.5, 1.5)
