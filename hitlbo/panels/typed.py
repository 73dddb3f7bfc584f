"""Counts and lists, as people type them in a field."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from hitlbo.errors import HitlboError
from hitlbo.problem.values import whole
from hitlbo.sheets import parse_number

_LOCANT = r"(?:\d{1,2}[a-z]?|[NOSPomp]|[α-ω])['’′″]*"
# Commas that belong to a chemical's name: in 1,4-dioxane, N,N'-dimethylurea and (R,R)-DIPAMP.
_INSIDE_A_NAME = rf"(?<![^\W_])(?:{_LOCANT},){{1,9}}{_LOCANT}-(?!\d+\b(?![,-]))|\([^()]*\)|\[[^][]*\]"
_DECIMAL_COMMA = r"(?<![\w.])\d+,\d+(?!\d*[.,-]\S)"


def split(text: str, known: Iterable[str] = ()) -> list[str]:
    """The items of a list, at the strongest separator present. "0,5; 1" has two, and so has "THF,1,4-dioxane".

    An item that is `known` stays whole, whatever it holds.
    """
    awkward = sorted((item for item in known if re.search(r"[;,\t\n]", item)), key=len, reverse=True)
    kept = "|".join([*(rf"(?<![^\s;,]){re.escape(item)}(?![^\s;,])" for item in awkward), "(?!)"])
    separator, bare = rf"{_INSIDE_A_NAME}|(?P<cut>,)", re.sub(kept, "_", text.strip())
    if re.search(r"[;\t\n]", bare):
        separator = r"(?P<cut>[;\t\n])"
    elif re.search(r",\s", bare):
        separator = rf"{_DECIMAL_COMMA}|{separator}"
    cuts = [match.start() for match in re.finditer(f"{kept}|{separator}", text) if match["cut"]]
    items = (text[start + 1 : end].strip() for start, end in pairwise([-1, *cuts, len(text)]))
    return [item for item in items if item]


def counting_number(text: str, name: str, least: int = 1) -> int:
    with suppress(HitlboError):
        return whole(parse_number(text), name, least=least)
    raise HitlboError(f"{name} must be a whole number of at least {least}, not {text.strip()[:40]!r}.")
