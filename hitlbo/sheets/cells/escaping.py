"""Getting any text into a spreadsheet as text, in ways that reading it back undoes."""

import re

# Text that starts with apostrophes of its own gets one more, so that taking one off is always right.
_NEEDS_GUARD = re.compile(r"'*(?:[-=+@＝＋－＠\s]|.*\s\Z)", re.DOTALL)
# XML cannot hold these, or changes them. Workbooks spell them _x001B_.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_SPELT_CONTROL = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")


def escape(text: str) -> str:
    """Put an apostrophe before CSV text that would be a formula, or whose outer spaces a reader would drop."""
    return "'" + text if _NEEDS_GUARD.match(text) else text


def unescape(text: str) -> str:
    """Undo `escape`."""
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text, 1) else text


def encode_controls(text: str) -> str:
    """Spell control characters as a workbook does."""
    return _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def decode_controls(text: str) -> str:
    """Undo `encode_controls`."""
    return _SPELT_CONTROL.sub(lambda match: chr(int(match[1], 16)), text)
