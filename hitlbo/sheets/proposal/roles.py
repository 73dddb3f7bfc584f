"""What part each column of a lab's sheet plays."""

import datetime
import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from hitlbo.limits import MAX_OBJECTIVES, MAX_PARAMETERS
from hitlbo.problem.names import OBJECTIVE_SUFFIXES, PLANNED_SUFFIX, RESERVED
from hitlbo.sheets.cells.text import says_no_value
from hitlbo.sheets.proposal import evidence, grades, relations, words
from hitlbo.sheets.proposal.evidence import SURELY_MEASURED, SURELY_SET, Sign
from hitlbo.sheets.proposal.guess import Guess, Role

_DATE_TEXT = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?:[ T].*)?|\d{1,2}[-. ]+[^\W\d]{3,9}[-. ]+\d{2,4}|[^\W\d]{3,9}\.? \d{1,2}, \d{4}"
)
_SPREAD = ("_std", "_stdev", *OBJECTIVE_SUFFIXES, PLANNED_SUFFIX)
_MOST_SETTINGS_AFTER_RESULTS = 3
_MOST_UNREPEATED_LEVELS = 8
_LONGEST_LEVEL = 60
_CELLS_SAMPLED = 100


def assign_roles(guesses: Sequence[Guess]) -> None:
    """Every column starts as a setting, and each step takes out those that are something else."""

    def left() -> list[Guess]:
        return [guess for guess in guesses if guess.role == "setting"]

    added = {(guess.name + suffix).casefold() for guess in guesses for suffix in _SPREAD}
    for guess in guesses:
        guess.grades = grades.grades_in(guess)
        if guess.name.casefold() in RESERVED or {guess.words.replace(" ", "_"), guess.name.casefold()} & added:
            guess.take("own", "hitlbo has a column of this name")
        elif guess.grades and grades.is_judged(guess):
            guess.take("measured", "it looks judged by eye: is it a goal?", sure=False)
        elif bookkeeping := _bookkeeping(guess):
            guess.take(*bookkeeping)
    relations.attach_identifiers(left())
    owners = {guess.describes for guess in guesses}
    for guess in left():
        if guess.name not in owners and (unusable := _unusable(guess)):
            guess.take(*unusable)
    relations.find_mixtures([guess for guess in left() if _is_amount(guess) and not words.names_a_result(guess.words)])
    _find_measured(left())
    _choose_results(guesses)
    _settle_mixtures(guesses)
    relations.attach_dependents(left())
    _tidy(guesses)


def _bookkeeping(guess: Guess) -> tuple[Role, str] | None:
    heading, sample = guess.words, guess.cells[:_CELLS_SAMPLED]
    if words.DATE.search(heading) or 2 * sum(map(_is_date, sample)) > len(sample):
        return "note", "a date"
    if words.PERSON.search(heading) and not guess.is_numeric:
        return "note", "who did the run"
    if words.REMARK.search(heading) and not (guess.is_numeric and guess.unit):
        return "note", "remarks"
    # A column of "NO" in ppm is nitric oxide.
    if guess.unit:
        return None
    if words.COUNTER.fullmatch(heading) or (words.PLACE.fullmatch(heading) and all(map(_is_code, guess.filled))):
        return "label", "names the run"
    if not guess.is_numeric and _names_stages(guess):
        return "note", "says which part of the study the run belongs to"
    if words.CIRCUMSTANCE.fullmatch(heading) and guess.cells:
        return "context", "recorded, but not chosen"
    return ("ignore", "counts repeats or rounds") if words.REPEAT.fullmatch(heading) else None


def _names_stages(guess: Guess) -> bool:
    stages = [level for level in (guess.levels or ())[:_CELLS_SAMPLED] if words.STAGE.match(words.words_of(level))]
    return 2 * len(stages) > len(guess.levels or ()) and not words.names_a_setting(guess.words)


def _is_date(cell: object) -> bool:
    return isinstance(cell, datetime.date) or (isinstance(cell, str) and bool(_DATE_TEXT.fullmatch(cell.strip()[:50])))


def _is_code(value: object) -> bool:
    return value.is_integer() if isinstance(value, float) else re.fullmatch(r"\S*\d\w?|\w+ \d+", str(value)) is not None


def _unusable(guess: Guess) -> tuple[Role, str] | None:
    """What a column is if its values cannot be those of a setting."""
    if words.names_a_result(guess.words) and (guess.is_numeric or all(map(says_no_value, guess.cells))):
        return None if guess.is_numeric else ("result", "its name is that of a result")
    if all(map(says_no_value, guess.cells)):
        return "ignore", "empty"
    if len(set(guess.filled)) == 1:
        return "ignore", "the same in every run"
    is_chosen = words.names_a_setting(guess.words)
    if guess.is_numeric:
        return ("label", "counts the runs") if not is_chosen and not guess.unit and _counts_rows(guess.filled) else None
    if guess.levels and relations.holds_structures(guess):
        return None
    levels = guess.levels or []
    endings = [float(found[0]) for level in levels if (found := re.search(r"[0-9]{1,9}$", level))]
    are_numbered = len(endings) == len(levels) > 0 and _counts_rows(endings)
    is_unrepeated = len(levels) == len(guess.filled) and (are_numbered or len(levels) > _MOST_UNREPEATED_LEVELS)
    names_rows = is_unrepeated and not is_chosen
    if levels and not names_rows and max(map(len, levels)) <= _LONGEST_LEVEL:
        return None
    is_prose = any(isinstance(cell, str) and cell.count(" ") > 2 for cell in guess.cells)
    return ("note", "free text") if is_prose else ("label", "differs in every run")


def _counts_rows(numbers: list[float]) -> bool:
    """They count on, or in a longer table they do so with gaps, or in a shuffled order."""
    if len(set(numbers)) < len(numbers) or not all(number.is_integer() for number in numbers):
        return False
    is_long = len(numbers) > _MOST_UNREPEATED_LEVELS
    steps = [after - before for before, after in pairwise(sorted(numbers) if is_long else numbers)]
    if is_long:
        return set(steps) == {1} or (numbers == sorted(numbers) and 2 * steps.count(1) > len(steps))
    return set(steps) == {1} and len(numbers) > (2 if numbers[0] == 1 else 4) and not 1 < numbers[0] < 100


def _is_amount(guess: Guess) -> bool:
    return guess.is_numeric and guess.kind != "categorical"


def _find_measured(columns: Sequence[Guess]) -> None:
    """Sheets list the settings, then what was measured, and then perhaps the sums behind it."""
    signs = {guess: evidence.own_signs(guess) for guess in columns if _is_amount(guess)}
    is_set = [guess not in signs or _points(signs[guess]) <= SURELY_SET for guess in columns]
    ends = [at for at, guess in enumerate(columns) if guess in signs and words.names_a_result(guess.words)]
    ends = [at for at in ends if _points(signs[columns[at]]) >= SURELY_MEASURED and any(is_set[:at])]
    end = min(ends, default=len(columns))
    settings = [guess for guess, surely in zip(columns[:end], is_set, strict=False) if surely][:MAX_PARAMETERS]
    design = evidence.design_signs(settings)
    has_begun, later = False, []
    for at, guess in enumerate(columns):
        if guess in signs:
            place = {
                Sign(3, "it stands after a measured column"): has_begun,
                Sign(-3, "it stands among the settings"): not has_begun and any(is_set[at + 1 : end]),
                Sign(-2, "it comes first"): at == 0 and not words.names_a_result(guess.words),
                Sign(2, "it comes last"): at == len(columns) - 1 and not has_begun and at > 0,
            }
            shown = [sign for sign, is_shown in place.items() if is_shown]
            if evidence.is_scattered(guess):
                shown += evidence.design_signs([s for s in settings if s is not guess]) if guess in settings else design
            _weigh(guess, [*signs[guess], *shown])
        elif words.SEEN.search(guess.words) and not words.CHOSEN.search(guess.words):
            guess.take("measured", "was it observed, or set?", sure=False)
        if at > end and guess.role == "setting":
            later.append(guess)
        has_settings = any(each.role == "setting" for each in columns[:at])
        has_begun |= guess.role == "measured" and guess.sure and has_settings and (at >= end or not any(is_set[at:end]))
    _doubt_later_settings(later, has_enough_before=sum(is_set[:end]) > 1)


def _points(signs: Sequence[Sign]) -> int:
    return sum(sign.points for sign in signs) - 1


def _weigh(guess: Guess, signs: list[Sign]) -> None:
    points = _points(signs)
    if points > 0:
        strongest = max(reversed(signs), key=lambda sign: sign.points)
        guess.take("measured", strongest.reason, sure=points >= SURELY_MEASURED)
    elif points > SURELY_SET:
        guess.take("setting", "was it set, or measured?", sure=False)


def _doubt_later_settings(later: Sequence[Guess], *, has_enough_before: bool) -> None:
    for guess in later if has_enough_before else ():
        if len(later) > _MOST_SETTINGS_AFTER_RESULTS:
            guess.take("ignore", "stands among the workings, after the results")
        elif not words.names_a_setting(guess.words):
            role: Role = "setting" if _is_amount(guess) else "measured"
            guess.take(role, "stands after the results: was it set, or observed?", sure=False)


def _choose_results(guesses: Sequence[Guess]) -> None:
    """Those named as results, or else what was graded, or else the last that was measured."""
    measured = [guess for guess in guesses if guess.role == "measured" and guess.is_numeric]
    for guess in measured:
        if words.names_a_result(guess.words):
            guess.role = "result"
    named = sorted((guess for guess in measured if guess.role == "result"), key=lambda guess: guess.unit != "%")
    for one, other in combinations(named[: 2 * MAX_OBJECTIVES], 2):
        if one.role == other.role == "result" and relations.say_the_same(one, other):
            other.take("measured", f"says the same as {one.name}")
    results = [guess for guess in guesses if guess.role == "result"]
    if not results:
        results = _graded(guesses, has_numbers=any(not guess.grades for guess in measured))
        for guess in results:
            guess.take("result", f"is {guess.grades and guess.grades[-1]} the best?", sure=False)
    if not results:
        numbers = [guess for guess in guesses if guess.role == "setting" and _is_amount(guess) and not guess.mixture]
        unnamed = [guess for guess in numbers if not words.names_a_setting(guess.words)]
        results = (measured or unnamed or numbers)[-1:]
        for guess in results:
            guess.take("result", "no column is named as a result: is it this, and is more better?", sure=False)
    for guess in results[:MAX_OBJECTIVES]:
        guess.goal = "min" if words.UNWANTED.search(guess.words) and guess.is_numeric else "max"
    for guess in results[MAX_OBJECTIVES:]:
        guess.take("measured", f"a campaign has at most {MAX_OBJECTIVES} objectives")


def _graded(guesses: Sequence[Guess], *, has_numbers: bool) -> list[Guess]:
    """With nothing else measured, a last column of ordered words is the outcome, whatever its heading."""
    seen = [guess for guess in guesses if guess.role == "measured" and guess.grades]
    last = [guess for guess in guesses if guess.role == "setting"][1:][-1:]
    return seen or [guess for guess in last if guess.grades and not (has_numbers or words.names_a_setting(guess.words))]


def _settle_mixtures(guesses: Sequence[Guess]) -> None:
    """Shares of a product add up too, but are no rule for the settings."""
    settings = {guess.name for guess in guesses if guess.role == "setting"}
    for guess in guesses:
        if guess.mixture and settings.issuperset(guess.mixture):
            others = " and ".join(name for name in guess.mixture if name != guess.name)
            guess.take("setting", f"adds up to {guess.total:g} with {others if len(guess.mixture) < 4 else 'others'}")
            guess.kind, guess.levels = "continuous", None
        else:
            guess.mixture = guess.total = None


def _tidy(guesses: Sequence[Guess]) -> None:
    """A run has one name, which no other has. Only settings, results and grades keep their `kind`."""
    labels = [guess for guess in guesses if guess.role == "label"]
    label = next((guess for guess in labels if len(set(guess.filled)) == len(guess.filled)), None)
    for guess in guesses:
        if guess.role == "setting" and not guess.mixture and 2 * len(guess.cells) < len(guess.values):
            guess.take("setting", "blank in most rows: is it a setting?", sure=False)
        if guess.role == "label" and guess is not label:
            guess.role = "note"
        if guess.grades and guess.role in ("result", "measured"):
            guess.kind = "grade"
        elif guess.role not in ("setting", "result"):
            guess.kind = "ignore"
