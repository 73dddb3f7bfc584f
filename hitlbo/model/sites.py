"""Points as the Gaussian process sees them: the settings' features, the contexts, the block, the basis functions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hitlbo import gp, tuning
from hitlbo.arrays import Floats
from hitlbo.model.earlier import Lessons
from hitlbo.model.evidence import Evidence
from hitlbo.model.outcomes import known_spread
from hitlbo.problem.runs import Run
from hitlbo.space.axes import LevelAxis

AVERAGE_BLOCK, NEW_BLOCK = np.nan, -1.0
# In smaller blocks a shift cannot be told from noise.
_SMALLEST_BLOCK = 3


class Sites:
    """A block is a plate or a named batch: runs done together, which may share an error that nobody declared."""

    def __init__(self, evidence: Evidence, lessons: Lessons | None = None) -> None:
        self._evidence, self._space, self.lessons = evidence, evidence.space, lessons
        self._blocks = _blocks(evidence.results)
        kinds = {column: self._kind(column) for column in np.flatnonzero(~self._space.is_setting).tolist()}
        self._contexts = {column: kind for column, kind in kinds.items() if kind}
        block: list[gp.ContextKind] = [] if self._blocks is None else ["block"]
        self.features = gp.Features.of(self._space.feature_shares, (*self._contexts.values(), *block))
        self._known_centre, self._known_scale = known_spread(evidence)

    def __call__(self, points: Floats, block: float | Floats = AVERAGE_BLOCK) -> Floats:
        settings = self._space.setting_features(points)
        columns = [settings, *(self._context(points[:, column], column) for column in self._contexts)]
        if self._blocks is not None:
            columns.append(np.broadcast_to(block, len(points)))
        if self.lessons:
            columns.append(self.lessons.at(settings))
        if len(self._known_scale):
            standard = (self._evidence.known_values(points) - self._known_centre) / self._known_scale
            columns.append(np.nan_to_num(standard) * self._evidence.direction[self._evidence.is_known])
        return np.column_stack(columns) if len(columns) > 1 else settings

    def is_quantity(self, column: int) -> bool:
        """Whether a context has values between those seen."""
        return self._contexts.get(column) == "quantity"

    @cached_property
    def of_results(self) -> Floats:
        return self(self._evidence.points, AVERAGE_BLOCK if self._blocks is None else self._blocks)

    @cached_property
    def structure(self) -> gp.Structure:
        evidence, method = self._evidence, self._evidence.definition.method
        return gp.Structure(
            self.features,
            len(evidence.objectives),
            len(evidence.limits),
            tuple(1.0 if source.fidelity is None else source.fidelity for source in evidence.sources),
            method.objective_model,
            method.source_kernel,
            self._basis(),
            tuple(np.flatnonzero(evidence.is_known).tolist()),
        )

    def _basis(self) -> gp.Basis:
        """An output is a weighted sum of the lessons, plus what is its own. A known one is just its column."""
        evidence, taught = self._evidence, self.lessons.outputs if self.lessons else np.empty(0)
        known, outputs = np.flatnonzero(evidence.is_known), len(evidence.outputs)
        basis = gp.Basis.constant(len(evidence.sources) * outputs, 1 + len(taught) + len(known))
        for task, covariance in enumerate(basis.weight_covariance):
            if count := len(columns := 1 + np.flatnonzero(taught == task % outputs)):
                total, total_sd = tuning.EARLIER_WEIGHT
                # Among many campaigns each has a smaller part, or their sum would explain anything.
                own = tuning.EARLIER_WEIGHT_SD**2 * min(3 / count, 1)
                basis.weight_mean[task, columns] = total / count if task < outputs else 0
                covariance[np.ix_(columns, columns)] = (total_sd / count) ** 2 + own * np.eye(count)
        basis.weight_covariance[known] = 0
        basis.weight_mean[known, 1 + len(taught) + np.arange(len(known))] = 1
        return basis

    def _kind(self, column: int) -> gp.ContextKind | None:
        """None for a context that has never changed, and so explains nothing."""
        axis, codes = self._space.axes[column], self._evidence.points[:, column]
        if isinstance(axis, LevelAxis):
            return "label" if len({*codes, *(axis.code([v])[0] for v in axis.levels if v is not None)}) > 1 else None
        if axis.low == axis.high:
            return None
        used = np.unique(codes)
        if len(used) < 2:
            return "label"
        # Plates 1, 2 and 3 are names: whole numbers with no unit, close together, each with several runs.
        counted = (used % 1 == 0).all() and np.ptp(used) < 2 * len(used) and len(codes) >= 2 * len(used)
        unit = getattr(self._evidence.definition.parameter[axis.name], "unit", None)
        return "label" if counted and not unit else "quantity"

    def _context(self, codes: Floats, column: int) -> Floats:
        if self._contexts[column] == "label":
            return codes
        seen = self._evidence.points[:, column]
        return (codes - seen.min()) / np.ptp(seen)


def _blocks(results: Sequence[Run]) -> Floats | None:
    """A number for each result's block. Results outside any are one more."""
    numbers: dict[str | None, int] = {}
    blocks = [numbers.setdefault(run.plate_name or run.batch, len(numbers)) for run in results]
    return np.array(blocks, dtype=float) if 2 <= len(numbers) <= len(blocks) / _SMALLEST_BLOCK else None
