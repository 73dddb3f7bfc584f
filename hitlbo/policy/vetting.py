"""A cheap source must earn its use by agreeing with the primary. This step is ours, not the paper's."""

from hitlbo import gp
from hitlbo.arrays import Floats
from hitlbo.model import Evidence
from hitlbo.model.agreement import agreement

_DEVIATIONS = 1.3
# Trusted once the correlation is surely above the first figure; given up once it is surely below the second.
_TRUSTED_FROM = 0.35
_WORTH_TESTING_FROM = 0.75
# While in doubt, a source may cost this share of what the primary has.
_TESTING_SHARE = 0.08


def vet(evidence: Evidence, posterior: gp.Posterior, points: Floats, sources: list[int]) -> tuple[list[int], list[int]]:
    """The sources to use, and those to compare with the primary once more. One objective is enough for either."""
    trusted, doubtful = [], []
    for source in sources:
        outputs = evidence.reported(source) % len(evidence.outputs)
        strengths = [agreement(evidence, posterior, points, source, output).strength(_DEVIATIONS) for output in outputs]
        if any(surely >= _TRUSTED_FROM for surely, _ in strengths):
            trusted.append(source)
        elif any(at_best >= _WORTH_TESTING_FROM for _, at_best in strengths) and _can_test(evidence, source):
            doubtful.append(source)
    return trusted, doubtful


def _can_test(evidence: Evidence, source: int) -> bool:
    def spent(index: int) -> float:
        return sum(run.source == evidence.sources[index].name for run in evidence.runs) * evidence.sources[index].cost

    return spent(source) + evidence.sources[source].cost <= _TESTING_SHARE * spent(0)
