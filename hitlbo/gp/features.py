"""What each column of a site stands for: first the settings, then the contexts, then the basis functions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hitlbo.arrays import Floats, Indices, Mask

ContextKind = Literal["label", "quantity", "block"]
"""A declared name such as a lot, a declared amount such as the humidity, or a plate or batch that nobody declared."""


@dataclass(frozen=True)
class Features:
    """The three arrays have an entry for each column but those of the basis."""

    parameter: Indices  # the setting or context that the column comes from
    is_level: Mask  # one level of a category, as 0 or 1; otherwise a number
    share: Floats  # the column's part of its parameter's prior weight: 1, but less for each of several descriptors
    contexts: tuple[ContextKind, ...] = ()  # the kinds of the last parameters

    @classmethod
    def of(cls, columns: Sequence[tuple[int, bool, float]], contexts: tuple[ContextKind, ...] = ()) -> Features:
        parameter, is_level, share = map(np.array, zip(*columns, strict=True))
        return cls(parameter, is_level, share, contexts)

    def __len__(self) -> int:
        return len(self.parameter)

    @cached_property
    def settings(self) -> int:
        return int(self.parameter.max()) + 1 - len(self.contexts)

    @cached_property
    def is_setting(self) -> Mask:
        return self.parameter < self.settings

    def between(self, centres: tuple[float, float]) -> float:
        """From the first to the second as the share of categories among the settings grows."""
        return centres[0] + (centres[1] - centres[0]) * self._categorical_share

    @cached_property
    def _categorical_share(self) -> float:
        return len(np.unique(self.parameter[self.is_level & self.is_setting])) / self.settings
