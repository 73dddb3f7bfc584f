"""Counts and lists, as people type them in a field."""

import re

from hitlbo.problem.values import whole
from hitlbo.sheets import parse_number


def split(text: str) -> list[str]:
    """The items of a list, at the strongest separator present, so that "1,4-dioxane" and "0,5" stay whole."""
    separator = next((pattern for pattern in (r"[;\t]", r",\s") if re.search(pattern, text)), ",")
    return [item.strip() for item in re.split(separator, text) if item.strip()]


def counting_number(text: str, name: str, least: int = 1) -> int:
    return whole(parse_number(text, name=name), name, least=least)
