"""A cheap source must earn its use by agreeing with the primary. This step is ours, not the paper's."""

from typing import Literal

from hitlbo import tuning
from hitlbo.model import Model, agreement


def vet(model: Model, source: int, streak: int) -> Literal["use", "resting", "compare", "leave"]:
    """What to do with a source, after `streak` cheap runs in a row. One objective for which it pays is enough.

    A resting source is trusted, but must wait for a primary run to confirm what it found.
    """
    evidence, cost = model.evidence, agreement.relative_cost(model.evidence, source)
    found = [agreement.of_source(model, source, output) for output in evidence.reported(source)]
    if pairs := [one.pairs for one in found if one.worth(cost) == "pays"]:
        credit = tuning.CREDIT_PER_PAIR * (max(pairs) - agreement.FEWEST_READINGS + 1)
        return "use" if streak * cost < credit else "resting"
    runs = [sum(run.source == evidence.sources[index].name for run in evidence.runs) for index in (0, source)]
    # A source that looks as if it pays gets one primary run's worth more to prove it.
    promising = any(abs(one.correlation) >= agreement.break_even(cost) for one in found)
    affordable = (runs[1] + 1) * cost <= tuning.TESTING_SHARE * runs[0] + promising
    undecided = any(one.worth(cost) == "unsure" and (promising or one.pairs < tuning.MOST_PAIRS) for one in found)
    return "compare" if affordable and undecided else "leave"
