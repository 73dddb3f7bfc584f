"""A recipe is judged over what it cannot choose: the levels of each `Across`, and the band of each tolerance."""

from collections.abc import Callable
from itertools import product

import numpy as np

from hitlbo.arrays import Floats, Indices
from hitlbo.model.evidence import Evidence
from hitlbo.space.corners import corners

_MOST_CORNERS, _MOST_LEVELS, _CHUNK = 16, 128, 8192
# Lobatto's rule of five points: how far out the inner pair lies, and the weights of the middle, that pair and the ends.
_INNER, _WEIGHTS = np.sqrt(3 / 7), np.array([32, 49, 9]) / 90


class Judging:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, space, definition = evidence, evidence.space, evidence.definition
        self.across: Indices = np.array([space.column[item.name] for item in definition.across], dtype=np.intp)
        self._by_worst = any(item.by == "worst" for item in definition.across)
        self._banded = {
            space.column[item.name]: item for item in definition.parameters if getattr(item, "tolerance", None)
        }
        offered = [
            axis.code([evidence.pinned[axis.name]]) if axis.name in evidence.pinned else axis.settings()
            for axis in (space.axes[column] for column in self.across)
        ]
        self.levels: Floats = np.array(list(product(*offered)))  # combination x across
        ends = corners(len(self._banded), _MOST_CORNERS) if self._banded else np.empty((0, 0))
        self._signs = np.vstack([_INNER * ends, ends])

    @property
    def is_plain(self) -> bool:
        return not (len(self.across) or self._banded)

    @property
    def variants(self) -> int:
        """The points by which one recipe is judged."""
        return min(len(self.levels), _MOST_LEVELS) * (1 + len(self._signs))

    def recipes(self, points: Floats) -> Floats:
        """Points that differ only in what they are judged across become one."""
        return self.at_levels(points, self.levels[:1])[:, 0]

    def at_levels(self, points: Floats, levels: Floats) -> Floats:
        """point x combination x parameter."""
        each = np.repeat(points[:, None], len(levels), axis=1)
        each[:, :, self.across] = levels
        return each

    def judged(self, sample: Callable[[Floats], Floats], points: Floats, over_band: bool = True) -> Floats:
        """draw x point x output. Over a band, an objective is its average and a limit its worst."""
        if self.is_plain:
            return sample(points)
        levels = np.random.default_rng(0).permutation(self.levels)[:_MOST_LEVELS]
        signs = self._signs if over_band else self._signs[:0]
        size, parts = max(_CHUNK // (len(levels) * (1 + len(signs))), 1), []
        for start in range(0, max(len(points), 1), size):
            variants = self._in_band(self.at_levels(points[start : start + size], levels), signs)
            values = sample(variants.reshape(-1, points.shape[1]))
            values = self._over_band(values.reshape(len(values), *variants.shape[:3], values.shape[-1]))
            parts.append(self._worst(values) if self._by_worst else values.mean(axis=-2))
        return np.concatenate(parts, axis=1)

    def _in_band(self, points: Floats, signs: Floats) -> Floats:
        """With one more axis: the point itself, and then these shares of the way to the ends of its band."""
        each = np.repeat(points[..., None, :], 1 + len(signs), axis=-2)
        for sign, (column, parameter) in zip(signs.T, self._banded.items(), strict=False):
            each[..., 1:, column] += sign * parameter.half_band(points[..., [column]])  # type: ignore[union-attr]
        return each

    def _over_band(self, values: Floats) -> Floats:
        if values.shape[-2] == 1:
            return values[..., 0, :]
        rings = np.split(values, [1, (values.shape[-2] + 1) // 2], axis=-2)
        average = sum(weight * ring.mean(axis=-2) for weight, ring in zip(_WEIGHTS, rings, strict=True))
        return np.where(self._evidence.is_limit, self._worst(values), average)

    def _worst(self, values: Floats) -> Floats:
        """Along the last axis but one."""
        worst = self._evidence.merits(values).argmin(axis=-2, keepdims=True)
        return np.take_along_axis(values, worst, axis=-2)[..., 0, :]
