"""Moves points to the nearest settings whose sums are right."""

from collections.abc import Sequence

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.space.axes import Axis, LevelAxis
from hitlbo.space.rules.bans import Box
from hitlbo.space.rules.sums import Sum

_SWEEPS = 12
_JOINT_STEPS = 20


class Settling:
    """`spans` are the widths of the axes. `may_leave_steps` lets one stepped setting make up a total off its steps."""

    def __init__(self, sums: Sequence[Sum], axes: Sequence[Axis], spans: Floats, may_leave_steps: bool) -> None:
        self._sums, self._axes, self._spans, self._may_leave_steps = sums, axes, spans, may_leave_steps
        self._is_stepped = np.array([axis.size < np.inf for axis in axes])

    def settled(self, amounts: Floats, box: Box) -> Floats:
        box = self._with_few_ingredients(amounts, box)
        exact = amounts.clip(*box)
        self._project(exact, box)
        self._solve_jointly(exact, box)
        points = snapped(exact, self._axes).clip(*box)
        self._mend_rounding(points, exact, box)
        self._solve_jointly(points, Box(*(np.where(self._is_stepped, points, end) for end in box)))
        return points

    def breach(self, amounts: Floats) -> Floats:
        """How far each point is from obeying the sums, roughly as a share of the ranges."""
        breach = np.zeros(len(amounts))
        for rule in self._sums:
            breach += np.nan_to_num(np.abs(rule.shortfall(amounts)) / rule.reach(self._spans), nan=1e9)
        return breach

    def _with_few_ingredients(self, amounts: Floats, box: Box) -> Box:
        """Each point's smallest ingredients are held at zero, where a mixture allows only some."""
        high = box.high.copy()
        for rule in self._sums:
            if rule.at_most is not None:
                sizes = np.where(box.low > 0, np.inf, np.minimum(amounts, high))[:, rule.columns]
                dropped = rule.columns[np.argsort(-sizes, axis=1)[:, rule.at_most :]]
                np.put_along_axis(high, dropped, np.take_along_axis(box.low, dropped, axis=1), axis=1)
        return Box(box.low, high)

    def _project(self, points: Floats, box: Box) -> None:
        """Onto each rule in turn, moving only the columns that have room, in proportion to their ranges."""
        for _ in range(_SWEEPS):
            settled = True
            for rule in self._sums:
                gap = np.nan_to_num(rule.shortfall(points))
                if not len(rows := np.flatnonzero(gap)):
                    continue
                cells, gap, slopes = np.ix_(rows, rule.columns), gap[rows, None], rule.slopes(points[rows])
                part, low, high = points[cells], box.low[cells], box.high[cells]
                direction = np.where(gap * slopes > 0, part < high, part > low) * slopes * (high - low) ** 2
                reach = (direction * slopes).sum(axis=1, keepdims=True)
                points[cells] = (part + gap * direction / np.where(reach > 0, reach, 1)).clip(low, high)
                settled &= not reach.any()
            if settled:
                return

    def _solve_jointly(self, points: Floats, box: Box) -> None:
        """Newton's method on all the rules in a point's way at once. In turn, rules that cross undo each other."""
        weights = (box.high - box.low) ** 2
        in_the_way = np.tile([rule.lower == rule.upper for rule in self._sums], (len(points), 1))
        rows = np.arange(len(points))
        for _ in range(_JOINT_STEPS):
            gaps = np.nan_to_num(np.column_stack([rule.shortfall(points[rows]) for rule in self._sums]))
            unsettled = gaps.any(axis=1) & weights[rows].any(axis=1)
            if not len(rows := rows[unsettled]):
                return
            in_the_way[rows] |= gaps[unsettled] != 0
            step = self._least_step(points[rows], gaps[unsettled], in_the_way[rows], weights[rows])
            wanted = points[rows] + step
            points[rows] = wanted.clip(*box.take(rows))
            weights[rows] *= points[rows] == wanted
            rows = rows[step.any(axis=1)]

    def _least_step(self, points: Floats, gaps: Floats, in_the_way: Mask, weights: Floats) -> Floats:
        """W J' (J W J')^-1 gaps, for the rules that are most often in the way: no more of them than parameters."""
        often = np.argsort(-in_the_way.sum(axis=0))[: min(in_the_way.any(axis=0).sum(), points.shape[1])]
        jacobian = np.zeros((len(points), len(often), points.shape[1]))
        for place, index in enumerate(often):
            jacobian[:, place, self._sums[index].columns] = self._sums[index].slopes(points) * in_the_way[:, [index]]
        directions = jacobian * weights[:, None]
        gram = directions @ jacobian.transpose(0, 2, 1)
        diagonal = np.einsum("pii->pi", gram)
        diagonal += np.where(diagonal > 0, 1e-9 * diagonal, 1)
        return np.asarray((np.linalg.solve(gram, gaps[:, often, None]) * directions).sum(axis=1))

    def _mend_rounding(self, points: Floats, exact: Floats, box: Box) -> None:
        """Rounding breaks sums: thirds become 0.33 each. Repeatedly makes the single change that mends the most."""
        rows = np.arange(len(points))
        for _ in range(2 * max(len(rule.columns) for rule in self._sums) + 2):
            before = points[rows]
            for rule in self._sums:
                if len(broken := rows[np.flatnonzero(np.nan_to_num(rule.shortfall(points[rows])))]):
                    points[broken] = self._best_change(rule, points[broken], exact[broken], box.take(broken))
            if not len(rows := rows[(points[rows] != before).any(axis=1)]):
                return

    def _best_change(self, rule: Sum, points: Floats, exact: Floats, box: Box) -> Floats:
        gap = rule.shortfall(points)
        best, least = points.copy(), self.breach(points)
        for column, slope in zip(rule.columns, rule.slopes(points).T, strict=True):
            axis, low, high = self._axes[column], box.low[:, column], box.high[:, column]
            if isinstance(axis, LevelAxis) or (low == high).all():
                continue
            move = gap / np.where(slope == 0, np.inf, slope)
            wanted = points[:, column] + move
            # Just past the wanted value too, since the nearest setting may still be on the wrong side of an inequality.
            beyond = wanted + np.sign(move) * (axis.high - axis.low) / min(axis.size, 1000) / 2
            may_leave = self._may_leave_steps and axis.values is None and not axis.whole
            unrounded = [wanted] if axis.size == np.inf or may_leave else []
            for preference, value in enumerate([axis.snap(wanted), axis.snap(beyond), *unrounded]):
                trial = points.copy()
                trial[:, column] = value.clip(low, high)
                distance = np.abs(trial[:, column] - exact[:, column]) / (axis.high - axis.low or 1)
                # Among equal mends: the rounder number, then the smaller move, and no trace of an absent ingredient.
                breach = self.breach(trial) + 1e-12 * (1 + preference + distance + 3 * (points[:, column] == 0))
                better = breach < least
                best[better], least[better] = trial[better], breach[better]
        return best


def snapped(points: Floats, axes: Sequence[Axis]) -> Floats:
    return np.column_stack([axis.snap(codes) for axis, codes in zip(axes, points.T, strict=True)])
