"""Whether two spellings mean the same unit. `quantities` converts between those that do not."""

import re
import unicodedata
from functools import lru_cache

_SPELLINGS = {
    "%": "pct percent pc",
    "°C": "C degC oC celsius",
    "°F": "F degF fahrenheit",
    "°": "deg degree degrees",
    "K": "kelvin",
    "s": "sec secs second seconds",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours",
    "d": "day days",
    "wk": "wks week weeks",
    "L": "litre litres liter liters",
    "mL": "cc millilitre millilitres milliliter milliliters",
    "μL": "uL microlitre microlitres microliter microliters",
    "g": "gram grams",
    "mg": "milligram milligrams",
    "μg": "ug mcg microgram micrograms",
    "mol": "mole moles",
    "μmol": "umol",
    "M": "molar",
    "mM": "millimolar",
    "μM": "uM micromolar",
    "μm": "um micron microns",
    "μs": "us",
    "equiv": "eq equivs equivalent equivalents",
    "$": "USD",
    "€": "EUR",
    "£": "GBP",
}
_OTHER_UNITS = (
    "ms ns nL dL kg ng pg mmol nmol pmol nM pM N m dm cm mm nm pm Å Pa hPa kPa MPa GPa mPa bar mbar atm psi Torr "
    "mmHg rpm Hz kHz MHz W mW kW MW V mV kV A mA S mS μS J kJ cal kcal eV cP cSt ppm ppb Da kDa U AU mAU wt vol w v ee"
)
# Case tells these apart (mM from mm), so the exact spelling is looked up before the folded one.
_EXACT = {unit: unit for unit in _OTHER_UNITS.split()} | {
    spelling: unit for unit, others in _SPELLINGS.items() for spelling in (unit, *others.split())
}
_FOLDED: dict[str, set[str]] = {}
for _spelling, _unit in _EXACT.items():
    _FOLDED.setdefault(_spelling.casefold(), set()).add(_unit)

_SAME_AMOUNT = {
    "mol/l": "M",
    "mol/dm3": "M",
    "mmol/ml": "M",
    "mmol/l": "mM",
    "μmol/l": "μM",
    "nmol/l": "nM",
    "cm3": "mL",
    "%w/w": "wt%",
    "w/w%": "wt%",
    "%wt": "wt%",
    "%v/v": "vol%",
    "v/v%": "vol%",
    "%vol": "vol%",
    "%mol": "mol%",
}
_WORD = re.compile(r"°?[^\W\d_]+|[%°$€£]")
# A digit in a unit is an exponent, or comes after a slash as in mg/100 g.
_NOT_IN_UNITS = re.compile(r"[^\w\s%°$€£/.·⋅*^()-]|(?:^|[\s(.*])-?\s*\d|[^\W\d](?![234](?!\d))\d|^-")
_LOOK_ALIKES = str.maketrans("º˚−–", "°°--")
_DEGREES = re.compile(r"(?:°|deg(?:rees?)?\.?)[\s_]*(c(?:elsius)?|f(?:ahrenheit)?|k(?:elvin)?)\b", re.IGNORECASE)
_RECIPROCAL = re.compile(r"([^\W\d_]+)\^?-(?:1|([234]))\b")


def is_unit(text: str) -> bool:
    """Whether the text is made of familiar units, which tells "mg/mL" from a remark such as "by HPLC"."""
    tidy = _tidy(text)
    words = _WORD.findall(tidy)
    return bool(words) and not _NOT_IN_UNITS.search(tidy) and all(word.casefold() in _FOLDED for word in words)


def same_unit(first: str, second: str) -> bool:
    """Whether the two are spellings of one unit. A bare % stands for any percentage, such as mol% or % ee."""
    one, other = canonical(first), canonical(second)
    if one == other or ("%" in (one, other) and all(_is_percentage(unit) for unit in (one, other))):
        return True
    differ_by_meaning = all(word in _EXACT for unit in (one, other) for word in _WORD.findall(unit))
    return one.casefold() == other.casefold() and not differ_by_meaning


def from_snake_case(unit: str) -> str:
    """The unit that a heading such as titre_g_l can only spell with underscores."""
    if "_" not in unit:
        return "%" if _usual_spelling(unit) == "%" else unit
    words = [_usual_spelling(word) for word in re.split("[_/]", _tidy(unit)) if word]
    return "".join(words) if "%" in words else ("·" if words[0].lower().endswith("pa") else "/").join(words)


def _is_percentage(unit: str) -> bool:
    return "%" in unit and "/" not in unit and not any(letter.isdigit() for letter in unit) and "±" not in unit


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES)).translate(_LOOK_ALIKES)
    text = _DEGREES.sub(lambda match: match[1][0].upper(), text)
    return _RECIPROCAL.sub(r"/\1\2", re.sub(r"[\s_]per[\s_]", "/", text))


@lru_cache(maxsize=1024)
def canonical(text: str) -> str:
    """One spelling for all those of a unit: "mg/mL" for "mg ml-1"."""
    spelt = _WORD.sub(lambda match: _usual_spelling(match[0]), _tidy(text))
    joined = re.sub(r"[\s_.·⋅*^()]|-(?!\d)", "", spelt).removeprefix("1")
    return _SAME_AMOUNT.get(joined.casefold(), joined)


def _usual_spelling(word: str) -> str:
    units = _FOLDED.get(word.casefold(), set())
    return _EXACT.get(word) or (next(iter(units)) if len(units) == 1 else word)
