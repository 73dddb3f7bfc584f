"""A column of words that have an order, such as no and yes, or hazy and clear."""

import re
from collections import Counter

from hitlbo.limits import MAX_GRADES
from hitlbo.problem.declarations.grades import NO, YES
from hitlbo.sheets.cells.text import plain_text, says_no_value
from hitlbo.sheets.proposal import words
from hitlbo.sheets.proposal.guess import Guess

# Each runs from least to most of whatever the heading names. Words joined by | stand level.
_AMOUNTS = (
    "no|none|absent|negative|nein|non, trace|traces, very low, slight|low|little|few|weak|mild|small, "
    "some|partial|partly|medium|moderate, yes|present|positive|ja|oui, high|many|much|strong|heavy|large|severe, "
    "very high, full|complete",
    "-|0, +/-|±, +, ++, +++, ++++",
)
# Each runs from worst to best, whatever the heading.
_QUALITIES = (
    "fail|failed|failure, very poor|very bad, poor|bad, marginal|fair, ok|okay|acceptable|average, "
    "pass|passed|success|good, very good, excellent",
    "precipitate|precipitated|ppt|separated|phase separation, opaque|milky, turbid, cloudy, hazy, "
    "slightly hazy|opalescent|translucent, clear|transparent",
    "insoluble|undissolved, partial|partly|partly soluble|partially soluble, soluble|dissolved",
    "unstable, stable",
    "none|clear|no crystals, precipitate|amorphous|oil, microcrystals|microcrystalline, needles, crystal|crystals",
)
_NUISANCE = re.compile(r"\b(?:precipit|ppt|cloud|haz[ey]|turbid|separat|contamina|crack|clog|foam|fail|sediment)")


def grades_in(guess: Guess) -> list[str] | None:
    """Its levels, worst first, if their order is plain."""
    if guess.is_numeric:
        return _directed(["no", "yes"], guess) if set(guess.filled) == {0, 1} and not guess.unit else None
    spellings: dict[str, str] = {}
    for level, _ in Counter(guess.filled).most_common(2 * MAX_GRADES):
        spellings.setdefault(plain_text(level).casefold(), level)
    answers = {text for text in spellings if not says_no_value(text)}
    if answers <= {*YES, *NO} and answers & set(YES) and answers & set(NO):
        return _directed(["no", "yes"], guess)
    for scale in (*_QUALITIES, *_AMOUNTS):
        rank = {word: place for place, step in enumerate(scale.split(", ")) for word in step.split("|")}
        ranked = sorted(spellings.keys() & rank.keys(), key=lambda text: (rank[text], text))
        if len(ranked) > 1 and answers <= rank.keys():
            levels = [spellings[text] for text in ranked]
            return _directed(levels, guess) if scale in _AMOUNTS else levels
    return None


def _directed(least_first: list[str], guess: Guess) -> list[str]:
    is_unwanted = _NUISANCE.search(guess.words) or words.UNWANTED.search(guess.words)
    return least_first[::-1] if is_unwanted else least_first


def is_judged(guess: Guess) -> bool:
    """Whether its heading is that of something seen afterwards. Yes and no may as well say what was done."""
    heading = guess.words
    is_seen = words.SEEN.search(heading) or words.JUDGED.search(heading) or _NUISANCE.search(heading)
    return words.names_a_result(heading) or bool(is_seen and not words.CHOSEN.search(heading))
