"""The one place where told readings are questioned. It fits no model, and sets nothing aside."""

from collections.abc import Sequence
from typing import NamedTuple

from hitlbo.telling.checks.controls import moved_controls
from hitlbo.telling.checks.disagreement import Cells, disagreements
from hitlbo.telling.checks.orientation import turned_plates
from hitlbo.telling.checks.surprises import Surprise, find_surprises
from hitlbo.telling.matching import Matcher


class OddReadings(NamedTuple):
    surprises: list[Surprise]
    warnings: list[str]


def odd_readings(told: Sequence[tuple[int, str]], ignored: Cells, matcher: Matcher) -> OddReadings:
    """`told` holds the id and the objective of each new reading."""
    # A grade cannot be mistyped as a number can, and equal runs may well get different ones.
    numbers = [(id, name) for id, name in told if name not in matcher.definition.grades]
    surprises = find_surprises(numbers, matcher.runs, matcher.definition, matcher.values)
    turned = list(turned_plates(numbers, matcher))
    # On a plate that was turned, controls move and replicates disagree for that reason alone.
    on_turned = {id for warning in turned for id in warning.facts["ids"]}
    upright = [(id, name) for id, name in numbers if id not in on_turned]
    warnings: list[str] = [
        *(surprise.message for surprise in surprises),
        *turned,
        *moved_controls(upright, matcher),
        *disagreements(upright, ignored, matcher),
    ]
    return OddReadings(surprises, warnings)
