"""Points as the Gaussian process sees them: the settings' features, the contexts, the block, the basis functions."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hitlbo import gp, tuning
from hitlbo.arrays import Floats, Mask
from hitlbo.model.earlier import Lessons
from hitlbo.model.evidence import Evidence
from hitlbo.problem.runs import Run
from hitlbo.space.axes import LevelAxis

AVERAGE_BLOCK, NEW_BLOCK = np.nan, -1.0
# In smaller blocks a shift cannot be told from noise.
_SMALLEST_BLOCK = 3
_SAMPLE = 256


class _Context(NamedTuple):
    kind: gp.ContextKind
    column: int | None  # of a point; None for the plates and batches
    seen: Floats  # the codes among the results

    def features(self, codes: Floats) -> Floats:
        """A quantity from 0 to 1. Otherwise a column for each code seen, and one for any other. NaN is the average."""
        if self.kind == "quantity":
            return (codes[:, None] - self.seen.min()) / np.ptp(self.seen)
        is_seen = codes[:, None] == self.seen
        is_average = np.isnan(codes)[:, None]
        return np.hstack(
            [is_seen + is_average / max(len(self.seen), 1), ~is_seen.any(axis=1, keepdims=True) & ~is_average]
        )


class Sites:
    """A block is a plate or a named batch: runs done together, which may share an error that nobody declared."""

    def __init__(self, evidence: Evidence, lessons: Lessons | None = None) -> None:
        self._evidence, self._space, self.lessons = evidence, evidence.space, lessons
        self.block_names, self.blocks = _blocks(evidence.results)
        self._contexts = [
            own for column in np.flatnonzero(~self._space.is_setting).tolist() for own in self._of_column(column)
        ]
        if self.block_names:
            self._contexts.append(_Context("block", None, np.unique(self.blocks)))
        columns = list(self._space.feature_shares)
        for parameter, context in enumerate(self._contexts, start=int(self._space.is_setting.sum())):
            is_level = context.kind != "quantity"
            columns += [(parameter, is_level, 1.0)] * (len(context.seen) + 1 if is_level else 1)
        self.features = gp.Features.of(columns, tuple(context.kind for context in self._contexts))

    def __call__(self, points: Floats, block: float | Floats = AVERAGE_BLOCK) -> Floats:
        settings = self._space.setting_features(points)
        columns = [settings]
        for context in self._contexts:
            codes = np.broadcast_to(block, len(points)) if context.column is None else points[:, context.column]
            columns.append(context.features(codes))
        if self.lessons:
            columns.append(self.lessons.at(points))
        if self._evidence.is_known.any():
            columns.append(np.nan_to_num(self.known_scale.to_model(self._evidence.known_values(points))))
        return np.hstack(columns) if len(columns) > 1 else settings

    def kind_of(self, column: int) -> gp.ContextKind | None:
        """None for a setting, and for a context that has never changed and so explains nothing."""
        return next((context.kind for context in self._contexts if context.column == column), None)

    @cached_property
    def is_graded(self) -> Mask:
        """For each task. A cheap source may give a number for what is 0 or 1 on the primary."""
        evidence = self._evidence
        has_levels = np.array([bool(item.levels) for item in evidence.outputs])
        is_number = ~np.isin(evidence.readings, (0, 1)) & np.isfinite(evidence.readings) & ~has_levels
        sources = range(len(evidence.sources))
        return np.concatenate([evidence.is_graded & ~is_number[evidence.source == own].any(axis=0) for own in sources])

    @property
    def shifting_values(self) -> dict[int, Floats]:
        """By a context's column, its values that each have a shift of their own."""
        return {own.column: own.seen for own in self._contexts if own.kind != "quantity" and own.column is not None}

    @cached_property
    def of_results(self) -> Floats:
        return self(self._evidence.points, self.blocks)

    @cached_property
    def known_scale(self) -> gp.Scale:
        """Of each known output, over all that can be run."""
        evidence = self._evidence
        sample = evidence.known_values(evidence.region.sample(_SAMPLE, np.random.default_rng(0)))
        finite = [own[np.isfinite(own)] for own in sample.T]
        centre, deviation = np.transpose([(own.mean(), own.std()) if len(own) else (0, 0) for own in finite])
        deviation = np.where(deviation > 1e-12 * np.abs(centre), deviation, 1)
        return gp.Scale.straight(centre, deviation * evidence.direction[evidence.is_known])

    @cached_property
    def basis(self) -> gp.Basis:
        """An output is a weighted sum of the lessons, plus what is its own. A known one is just its column."""
        evidence, taught = self._evidence, self.lessons.outputs if self.lessons else np.empty(0)
        known, outputs = np.flatnonzero(evidence.is_known), len(evidence.outputs)
        basis = gp.Basis.constant(len(evidence.sources) * outputs, 1 + len(taught) + len(known))
        for task, covariance in enumerate(basis.weight_covariance):
            if count := len(columns := 1 + np.flatnonzero(taught == task % outputs)):
                # What was expected beforehand fades as results come in, and then only their verdict counts.
                fading = 1 + (evidence.counts[0, task % outputs] / tuning.EARLIER_HALF_LIFE) ** 2
                total, total_sd = tuning.EARLIER_WEIGHT[0] / fading, tuning.EARLIER_WEIGHT[1]
                # Among many campaigns each has a smaller part, or their sum would explain anything.
                own = tuning.EARLIER_WEIGHT_SD**2 * min(3 / count, 1)
                basis.weight_mean[task, columns] = total / count if task < outputs else 0
                covariance[np.ix_(columns, columns)] = (total_sd / count) ** 2 + own * np.eye(count)
        basis.weight_covariance[known] = 0
        basis.weight_mean[known, 1 + len(taught) + np.arange(len(known))] = 1
        return basis

    def _of_column(self, column: int) -> list[_Context]:
        axis, codes = self._space.axes[column], self._evidence.points[:, column]
        seen = np.unique(codes)
        if isinstance(axis, LevelAxis):
            changes = len({*seen, *(axis.code([v])[0] for v in axis.levels if v is not None)}) > 1
            by_name = np.array(sorted(seen, key=lambda code: str(axis.value(code))))
            return [_Context("label", column, by_name)] * changes
        if axis.low == axis.high:
            return []
        # Plates 1, 2 and 3 are names: whole numbers with no unit, close together, each with several runs.
        repeats = len(codes) >= 2 * len(seen)
        counted = len(seen) > 1 and (seen % 1 == 0).all() and np.ptp(seen) < 2 * len(seen) and repeats
        if len(seen) < 2 or (counted and not getattr(self._evidence.definition.parameter[axis.name], "unit", None)):
            return [_Context("label", column, seen)]
        return [_Context("quantity", column, seen)] + [_Context("block", column, seen)] * repeats


def _blocks(results: Sequence[Run]) -> tuple[list[str], Floats]:
    """The blocks' names, and each result's place among them. Results outside any are one more, with no name."""
    own = [(run.batch or "") + (f" part {run.plate}" if (run.plate or 1) > 1 else "") for run in results]
    names, blocks = np.unique(np.array(own, dtype=str), return_inverse=True)
    return names.tolist() if 2 <= len(names) <= len(own) / _SMALLEST_BLOCK else [], blocks.astype(float)
