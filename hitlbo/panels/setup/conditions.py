"""A combination of settings as people write it: "solvent = THF or DCM; temperature > 70"."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.panels.setup.notation import Notation, Outline, Scope, read_number, read_range, write_list, write_range
from hitlbo.panels.typed import split
from hitlbo.problem import Context, Definition
from hitlbo.problem.beliefs import DIRECTIONS
from hitlbo.problem.declarations.combinations import FAR, Choices, Combination
from hitlbo.problem.names import find, resolve
from hitlbo.problem.values import show

_SIGN = r"(?:[=<>≥≤≠]|!=|\sis\s)"
_NOT = r"(?:≠|!=|<>|not\s)"


def read_belief(text: str, parameters: Mapping[str, Outline]) -> dict[str, Any]:
    """As `believe` takes it. Beside the notation of a rule, it understands "temperature near 60, and more time"."""
    names, start = _any_of(parameters), r"(?:^|[;,\n]|\sand\s|\swith\s)(?:\s*and\s)?\s*"
    text = re.sub(rf"(?i){start}(more|less)\s+({names})(?!\w)", r";\2 = \1", text.strip())
    text = re.sub(rf"(?i){start}({names})(?:\s*[=:]|\s+is\b|(?=\s))\s*(?:(?:near|about|around)\s|~)?", r";\1 = ", text)
    believed = _read(text, Scope(parameters), words=DIRECTIONS)
    return {name: one[0] if isinstance(one, list) and len(one) == 1 else one for name, one in believed.items()}


def outlines_of(definition: Definition) -> dict[str, Outline]:
    return {
        name: Outline(type(parameter), getattr(parameter, "levels", ()), getattr(parameter, "unit", None))
        for name, parameter in definition.parameter.items()
    }


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _read(text: str, scope: Scope, words: Collection[str] = ()) -> Combination:
    """`words` may stand in place of a number."""
    names = _any_of(scope.parameters)
    between = rf"[;\n]\s*(?=[^;\n]*{_SIGN})|(?:,|\sand\s|\swith\s)\s*(?=(?:{names})\s*{_SIGN})"
    combination: Combination = {}
    for entry in filter(None, (part.strip("; \n") for part in re.split(between, text, flags=re.IGNORECASE))):
        match = re.fullmatch(rf"({names}|.+?)\s*(?:=|\sis\s|(?={_SIGN}))\s*(.+)", entry, re.IGNORECASE | re.DOTALL)
        if match is None:
            raise HitlboError(f"{entry!r} cannot be read. Write it as solvent = THF, or as pH > 8.")
        name = resolve(match[1], scope.parameters, "a parameter")
        choices, before = _choices(match[2], name, scope.parameters[name], words), combination.get(name)
        if isinstance(choices, tuple) and isinstance(before, tuple):
            choices = max(before[0], choices[0]), min(before[1], choices[1])
            if choices[0] > choices[1]:
                raise HitlboError(f"No {name} meets both of its conditions at once.")
        elif before is not None:
            raise HitlboError(f"{name} is named twice. Put “or” between its values.")
        combination[name] = choices
    return combination


def _choices(text: str, name: str, parameter: Outline, words: Collection[str]) -> Choices:
    if parameter.is_choice:
        return _levels(text, name, parameter)
    if word := find(text, words):
        return [word]
    if parameter.declaration is not Context:
        return _numbers(text, parameter.unit)
    with suppress(HitlboError):
        return _numbers(text, parameter.unit)
    return _alternatives(text)


def _levels(text: str, name: str, parameter: Outline) -> list[Any]:
    if (whole := find(text, parameter.levels)) is not None:
        return [whole]
    negated = re.match(_NOT, text, re.IGNORECASE)
    typed = _alternatives(text[negated.end() :] if negated else text, parameter)
    listed = [resolve(level, parameter.levels, f"a choice of {name}") for level in typed]
    return [level for level in parameter.levels if level not in listed] if negated else listed


def _alternatives(text: str, parameter: Outline | None = None) -> list[str]:
    known = [show(level) for level in parameter.levels] if parameter else []
    return [item for part in re.split(r"\s+or\s+", text) for item in split(part, known)]


def _numbers(text: str, unit: str | None) -> Choices:
    ends = read_range(text, unit)
    if ends is None:
        return [read_number(part, unit) for part in re.split(r"\s+or\s+|;|,\s", text)]
    low, high = -FAR if ends[0] is None else ends[0], FAR if ends[1] is None else ends[1]
    # A range holds its ends, so "> 8" starts at the very next number.
    if re.match(">(?!=)", text):
        return math.nextafter(low, math.inf), high
    return (low, math.nextafter(high, -math.inf)) if re.match("<(?!=)", text) else (low, high)


def _write(combination: Combination) -> str:
    return write_list([f"{name} {part}" for name, choices in combination.items() for part in _written(choices)])


def _written(choices: Choices) -> list[str]:
    if not isinstance(choices, tuple):
        return ["= " + " or ".join(map(show, choices))]
    ends = [(choices[0], ">", -math.inf), (choices[1], "<", math.inf)]
    parts = [_beyond(*end) for end in ends if abs(end[0]) != FAR]
    return [f"= {write_range(choices)}"] if len(parts) == 2 and all("=" in part for part in parts) else parts


def _beyond(end: float, sign: str, outwards: float) -> str:
    outside = math.nextafter(end, outwards) + 0.0
    return f"{sign} {show(outside)}" if len(repr(outside)) < len(repr(float(end))) else f"{sign}= {show(end)}"


COMBINATION = Notation(_read, _write)
