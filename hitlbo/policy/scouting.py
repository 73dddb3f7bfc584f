"""The primary's opening runs would be blind. A few cheap runs first, for the price of one of them, show where to put
them.
"""

import numpy as np

from hitlbo import tuning
from hitlbo.arrays import Floats
from hitlbo.model import Evidence
from hitlbo.model.agreement import primary_at_same_settings, relative_cost


def scout(evidence: Evidence, sources: list[int], planned: list[int]) -> int | None:
    """The source to scout with now, if any. `planned` counts each source's runs."""
    if not planned[0] == len(evidence.primary) == 1:
        return None
    costs = {source: relative_cost(evidence, source) for source in sources}
    cheap = [source for source, cost in costs.items() if cost * tuning.SCOUTS[0] <= 1]
    # The dearest is likely to be the best.
    source = max(cheap, key=costs.__getitem__, default=None)
    if source is None or any(run.status in ("cancelled", "failed") for run in evidence.runs):
        return None
    return source if planned[source] < min(int(1 / costs[source] + 1e-9), tuning.SCOUTS[1]) else None


def most_promising(evidence: Evidence, points: Floats) -> Floats | None:
    """Of these points, the one that the cheap sources rank highest. A source that has disagreed is read backwards."""
    merit, keys = np.zeros(len(points)), evidence.space.keys(points)
    for source in range(1, len(evidence.sources)):
        for output, item in enumerate(evidence.objectives):
            read = (evidence.source == source) & np.isfinite(evidence.values[:, output])
            values, primary = evidence.values[read, output], primary_at_same_settings(evidence, output)[read]
            if isinstance(item.goal, str) and len(set(values)) > 1:
                paired = np.isfinite(primary)
                backwards = paired.sum() > 1 and np.cov(values[paired], primary[paired])[0, 1] < 0
                score = (values - values.mean()) / values.std() * evidence.direction[output] * (-1 if backwards else 1)
                merit += (keys[:, None] == evidence.space.keys(evidence.points[read])) @ score
    return points[merit.argmax()] if merit.any() else None
