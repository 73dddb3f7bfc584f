"""Keeps a batch to what can be made at once: so many temperatures, so many ligands."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hitlbo.arrays import Floats, Mask
from hitlbo.model import Evidence
from hitlbo.policy.plan import Request
from hitlbo.space import Region

# As a share of the range over the cap. A second bath at almost the same temperature would be wasted.
_LEAST_GAP = 0.25


class Caps:
    """The best runs come first, and choose the values. Once a setting has its fill, the region offers only those."""

    def __init__(self, evidence: Evidence, request: Request) -> None:
        self._space = evidence.space
        self._pins, self._among = evidence.contexts | request.fixed, dict(request.among)
        self._caps = {name: cap for name, cap in request.shared.items() if name not in self._pins}
        self._used: dict[str, list[float]] = {name: [] for name in self._caps}
        whole = not request.among and self._pins == evidence.contexts
        self.region = evidence.region if whole else Region(self._space, self._pins, among=dict(self._among))
        self.conditions = self.region.conditions

    def pulled_in(self, point: Floats, is_free: Callable[[Floats], bool]) -> Floats:
        """The point, with each number that is close to one in use moved to it, if that can be run."""
        moved = self._pulled(point[None])[0]
        if (moved == point).all():
            return point
        admitted = self.region.admitted(moved[None])
        return admitted[0] if len(admitted) and np.allclose(admitted[0], moved) and is_free(moved) else point

    def are_distinct(self, points: Floats) -> Mask:
        """Whether each capped number is one in use, or well apart from them all."""
        return (self._pulled(points) == points).all(axis=1)

    def _pulled(self, points: Floats) -> Floats:
        moved = points.copy()
        for name, used in self._used.items():
            column = self._space.column[name]
            if used and not self._space.is_level[column]:
                axis, values = self._space.axes[column], np.array(used)
                gaps = np.abs(axis.to_unit(values) - axis.to_unit(points[:, [column]]))
                is_close = gaps.min(axis=1) < _LEAST_GAP / self._caps[name]
                moved[is_close, column] = values[gaps.argmin(axis=1)][is_close]
        return moved

    def add(self, point: Floats) -> None:
        conditions, full = self._space.conditions(point) if self._used else {}, {}
        for name, used in self._used.items():
            column = self._space.column[name]
            if conditions[name] is not None and point[column] not in used:
                used.append(point[column])
            if len(used) == self._caps[name]:
                full[name] = [self._space.axes[column].value(code) for code in used]
        if full:
            self._restrict(full)

    def _restrict(self, full: dict[str, list[Any]]) -> None:
        for name, values in full.items():
            del self._used[name]
            if len(values) == 1:
                self._pins = self._pins | {name: values[0]}
                self._among.pop(name, None)
            else:
                self._among[name] = values
        self.region = Region(self._space, self._pins, among=dict(self._among))
