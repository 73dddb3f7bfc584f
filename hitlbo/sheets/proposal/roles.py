"""What part each column of a lab's sheet plays, from the words that labs head them with."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from hitlbo.limits import MAX_OBJECTIVES
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED
from hitlbo.sheets.cells.text import says_no_value

Role = Literal["setting", "result", "context", "note", "label", "own", "ignore"]


@dataclass
class Guess:
    """How one column could be declared."""

    column: str
    name: str
    unit: str | None = None
    kind: str = "ignore"
    low: float | None = None
    high: float | None = None
    levels: list[Any] | None = None
    role: Role = "setting"
    goal: str | None = None
    reason: str | None = None
    cells: Sequence[object] = field(default=(), repr=False)
    """Those that are not blank."""

    @property
    def words(self) -> str:
        """The name in lower case, with a space between its words."""
        return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", self.name).casefold()))


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})s?[0-9]*\b")


_NUMBERED = r"(?: ?(?:id|no|nr|num|number|code|name|order|ref|#))"
_COUNTER = re.compile(
    rf"(?:run|entry|exp|expt|experiment|trial|versuch|essai|std|index|row|eln|notebook|page|data file|file){_NUMBERED}?"
    rf"|(?:sample|reaction|rxn|test|vial|tube|flask|well|probe|lab book|batch){_NUMBERED}|no|nr|#|well|barcode"
)
_DATE = _any_of("date|datum|fecha|timestamp|datetime")
_DATE_TEXT = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?:[ T].*)?|\d{1,2}[-. ]+[^\W\d]{3,9}[-. ]+\d{2,4}|[^\W\d]{3,9}\.? \d{1,2}, \d{4}"
)
_PERSON = _any_of(
    "operator|chemist|analyst|scientist|researcher|experimenter|technician|student|user|who|initial(?=s$)|person|author"
    "|(?:run|done|made|performed|prepared) by|^by$|bearbeiter|op[eé]rateur"
)
_REMARK = _any_of(
    "note|comment|remark|observation|appearance|description|bemerkung(?:en)?|kommentar|notiz(?:en)?|commentaire"
)
_CIRCUMSTANCE = re.compile(rf"(?:.* )?(?:lot|batch){_NUMBERED}?|(?:plate|instrument|block){_NUMBERED}?")
_REPEAT = re.compile(rf"(?:rep|replicate|repeat|round|iteration){_NUMBERED}?")
_UNWANTED = _any_of(
    "impurit(?:y|ie)|imp|(?:by|side) ?product|dimer|cost|price|waste|e ?factor|pmi|pdi|(?:poly)?dispersity"
    "|(?:cyto)?toxicity|degradation|decomposition|[ie]c ?50|residual|remaining|unreacted|aggregat(?:e|ion)|defect"
    "|roughness|loss|overpotential|verunreinigung|nebenprodukt|kosten|impuret[eé]|co[uû]t"
)
_WANTED = _any_of(
    "yield|conversion|conv|selectivity|purity|ee|er|dr|tit(?:er|re)|activity|viability|recovery|efficiency|ton|tof|sty"
    "|productivity|throughput|fluorescence|luminescence|absorbance|od|rfu|signal|growth|biomass|expression|score"
    "|strength|toughness|hardness|conductivity|capacity|stability|solubility|resolution|response|result|output"
    "|(?:product|peak) area|ausbeute|umsatz|reinheit|selektivität|rendement|puret[eé]|rendimiento"
)
_CHOSEN = _any_of(
    "time|duration|temp|temperature|ph|pressure|conc|concentration|equiv|eq|equivalent|loading|ratio|speed|rpm|flow"
    "|volume|amount|dose|solvent|ligand|base|catalyst|additive|medium|buffer"
)
# These turn the word for a result into a setting, as in "growth time", "induction OD" and "ionic strength".
_BEFOREHAND = _any_of(
    "time(?! yield)|duration|temp|temperature|ph|factor(?<!e factor)|hormone|initial|start|starting|induction|seed"
    "|inocul(?:um|ation)|feed|ionic|water activity|theoretical|target|expected"
)
_SPREAD = ("_std", "_stdev", *OBJECTIVE_SUFFIXES, PLANNED_SUFFIX)
_MOST_SETTINGS_AFTER_RESULTS = 3
_CELLS_SAMPLED = 100


def assign_roles(guesses: Sequence[Guess]) -> None:
    """Only settings and results keep their `kind`."""
    added = {(guess.name + suffix).casefold() for guess in guesses for suffix in _SPREAD}
    for guess in guesses:
        if (
            guess.name.casefold() in RESERVED
            or guess.words.replace(" ", "_") in added
            or guess.name.casefold() in added
        ):
            guess.role, guess.reason = "own", "hitlbo has a column of this name"
        else:
            guess.role, guess.reason = _role(guess)
        if guess.role == "result":
            guess.goal = "min" if _UNWANTED.search(guess.words) else "max"
        elif guess.role != "setting":
            guess.kind = "ignore"
    for guess in [guess for guess in guesses if guess.role == "label"][1:]:
        guess.role = "note"
    _settle_results(guesses)


def _role(guess: Guess) -> tuple[Role, str | None]:
    words, is_numeric = guess.words, guess.low is not None
    sample = guess.cells[:_CELLS_SAMPLED]
    if _DATE.search(words) or 2 * sum(map(_is_date, sample)) > len(sample):
        return "note", "a date"
    if _PERSON.search(words) and not is_numeric:
        return "note", "who did the run"
    if _REMARK.search(words):
        return "note", "remarks"
    # A column of "NO" in ppm is nitric oxide.
    if not guess.unit and _COUNTER.fullmatch(words):
        return "label", "names the run"
    if not guess.unit and _CIRCUMSTANCE.fullmatch(words) and guess.cells:
        return "context", "recorded, but not chosen"
    if not guess.unit and _REPEAT.fullmatch(words):
        return "ignore", "counts repeats or rounds"
    sounds_measured = (_UNWANTED.search(words) or _WANTED.search(words)) and not _BEFOREHAND.search(words)
    if sounds_measured and (is_numeric or not guess.levels):
        return "result", "its name is that of a result"
    if guess.kind != "ignore":
        return "setting", None
    if all(map(says_no_value, guess.cells)):
        return "ignore", "empty"
    if guess.low == guess.high and (is_numeric or len(guess.levels or ()) == 1):
        return "ignore", "the same in every run"
    is_prose = any(isinstance(cell, str) and cell.count(" ") > 2 for cell in guess.cells)
    return ("note", "free text") if is_prose else ("label", "differs in every run")


def _is_date(cell: object) -> bool:
    return isinstance(cell, datetime.date) or (isinstance(cell, str) and bool(_DATE_TEXT.fullmatch(cell.strip()[:50])))


def _settle_results(guesses: Sequence[Guess]) -> None:
    """Sheets list the settings, then what was measured, and then perhaps the sums behind it."""
    roles = [guess.role for guess in guesses]
    if "result" not in roles:
        numbers = [guess for guess in guesses if guess.role == "setting" and guess.kind != "categorical"]
        for guess in ([guess for guess in numbers if not _CHOSEN.search(guess.words)] or numbers)[-1:]:
            guess.role, guess.goal = "result", "max"
        return
    for guess in [guess for guess in guesses if guess.role == "result"][MAX_OBJECTIVES:]:
        guess.role, guess.goal, guess.reason = "ignore", None, f"a campaign has at most {MAX_OBJECTIVES} objectives"
    first = roles.index("result")
    later = [guess for guess in guesses[first:] if guess.role == "setting"]
    for guess in later if roles[:first].count("setting") > 1 else ():
        is_chosen = guess.kind in ("categorical", "discrete") or _CHOSEN.search(guess.words)
        if not is_chosen or len(later) > _MOST_SETTINGS_AFTER_RESULTS:
            guess.role, guess.reason = "ignore", "stands after the results, so it was probably measured"
