"""HTML, from the templates. Jinja escapes all text that enters them, and `Markup` escapes text that is joined to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hitlbo.report.text import cell

TEMPLATES = Environment(
    loader=PackageLoader("hitlbo.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
# A longer word may be broken over lines, so that its table stays within the page.
LONGEST_WORD = 18
# A text this short, such as "plate 1", stays on one line.
LONGEST_PHRASE = 14
TEMPLATES.tests["brief"] = lambda text: " " in text and len(text) <= LONGEST_PHRASE
TEMPLATES.tests["unwieldy"] = lambda text: any(len(word) > LONGEST_WORD for word in text.split())


def style_sheet(name: str) -> Markup:
    return Markup((files("hitlbo.report") / "templates" / name).read_text(encoding="utf-8"))


def fragment(macro: str, *arguments: Any, **keywords: Any) -> Markup:
    """One of the macros of fragments.html.j2, filled in."""
    return getattr(TEMPLATES.get_template("fragments.html.j2").module, macro)(*arguments, **keywords)


def joined(parts: Iterable[str]) -> Markup:
    return Markup().join(parts)


def paragraph(text: str, look: str = "hitlbo-text") -> Markup:
    """Nothing, if there is no text."""
    return fragment("paragraph", text, look) if text else Markup()


def verdict(text: str, subject: str = "") -> Markup:
    return fragment("verdict", text, subject)


def caution(text: str) -> Markup:
    return paragraph(text, "hitlbo-verdict hitlbo-caution")


def caption(text: str) -> Markup:
    return paragraph(text, "hitlbo-caption")


def pairs_html(values: Mapping[str, str]) -> Markup:
    """Names with their values, on one line that wraps. Blank values are left out."""
    return fragment("pairs", values)


def table_html(frame: pd.DataFrame, classes: Iterable[str] | None = None) -> Markup:
    """A table whose headings and cells show literally. `classes` holds a CSS class for each row."""
    rows = [[cell(value) for value in row] for row in frame.to_numpy(dtype=object)]
    looks = [""] * len(rows) if classes is None else classes
    return fragment("table", [str(column) for column in frame.columns], zip(looks, rows, strict=True))
