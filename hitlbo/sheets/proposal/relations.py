"""Columns that are not free of each other: a name and its structure, a sum that is constant, a formula."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hitlbo.limits import MAX_PARAMETERS
from hitlbo.problem.names import listing
from hitlbo.sheets.proposal import words
from hitlbo.sheets.proposal.guess import Guess, is_structure

# The chance that one column follows another by accident, below which it is likely not to, and sure not to.
_LIKELY, _SURE = 0.05, 0.001
# Three thirds typed as 0.33 miss their total by this share of it, twice over.
_ROUNDING = 0.02
# The share of a column's spread that a formula may leave, for values rounded to three digits.
_RESIDUE = 0.005
_ROWS_SAMPLED = 500
_CAS = re.compile(r"\d{2,7}-\d\d-\d")


def holds_structures(guess: Guess) -> bool:
    sample = [] if guess.is_numeric else list(dict.fromkeys(guess.filled))[:_ROWS_SAMPLED]
    is_headed = bool(sample) and "smiles" in guess.words
    return is_headed or 2 * sum(map(is_structure, sample)) > len(sample)


def holds_identifiers(guess: Guess) -> bool:
    sample = [] if guess.is_numeric else guess.filled[:_ROWS_SAMPLED]
    is_headed = not guess.unit and words.IDENTIFIER.search(guess.words)
    return bool(is_headed) or 2 * sum(bool(_CAS.fullmatch(text)) for text in sample) > len(sample)


def attach_identifiers(guesses: Sequence[Guess]) -> None:
    """A SMILES or a CAS number goes with the nearest column that names the same things."""
    structures = [guess for guess in guesses if holds_structures(guess)]
    codes = [guess for guess in guesses if guess not in structures and holds_identifiers(guess)]
    names = [guess for guess in guesses if guess.levels and not guess.is_numeric and guess not in structures + codes]
    for guess in (*structures, *codes)[:MAX_PARAMETERS]:
        near = sorted(names[:MAX_PARAMETERS], key=lambda name: _distance(name, guess, guesses))
        if owner := next((name for name in near if _name_the_same(name, guess)), None):
            _attach(guess, owner, f"{'the structure of' if guess in structures else 'identifies'} {owner.name}")
        elif guess in structures:
            names.append(guess)
        elif len(set(guess.filled)) == len(guess.filled):
            guess.take("label", "differs in every run")
        else:
            guess.take("setting", "a code: is it of something that was chosen?", sure=False)
            guess.kind, guess.levels = "categorical", [_as_code(value) for value in dict.fromkeys(guess.filled)]


def _distance(name: Guess, guess: Guess, guesses: Sequence[Guess]) -> tuple[bool, int, bool]:
    steps = guesses.index(guess) - guesses.index(name)
    return not _is_named_after(guess, name), abs(steps), steps < 0


def _is_named_after(guess: Guess, owner: Guess) -> bool:
    return set(owner.words.split()) - {"name"} <= set(guess.words.split())


def _name_the_same(one: Guess, other: Guess) -> bool:
    """Each name has one code. A few names may share theirs, as synonyms do, and a few rows may have slips."""
    pairs = {pair for pair in zip(one.values, other.values, strict=True) if None not in pair}
    names, codes = ({pair[side] for pair in pairs} for side in (0, 1))
    return len(codes) > 1 and 10 * len(names) >= 9 * len(pairs) and 3 * len(codes) >= 2 * len(pairs)


def _as_code(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _attach(guess: Guess, owner: Guess, reason: str, *, sure: bool = True) -> None:
    guess.take("describes", reason, sure=sure)
    guess.describes = owner.name


def find_mixtures(numeric: Sequence[Guess]) -> None:
    """Mark the columns that add up to the same in every row. A blank is none of that ingredient."""
    numeric = numeric[:MAX_PARAMETERS]
    if len(numeric) < 2:
        return
    table = np.unique(np.nan_to_num(_matrix(numeric)), axis=0)
    totals = {group: total for group in _groups(numeric, table) if (total := _constant_sum(table[:, group]))}
    # The steadiest sum first, so that an ingredient that is seldom used is not left out.
    for group in sorted(totals, key=lambda at: (round(table[:, at].sum(axis=1).std() / totals[at], 5), len(at))):
        parts, total = [numeric[position] for position in group], totals[group]
        if not any(part.mixture for part in parts):
            for part in parts:
                part.mixture, part.total = [each.name for each in parts], total


def _groups(numeric: Sequence[Guess], table: NDArray[np.float64]) -> Iterator[tuple[int, ...]]:
    """Ingredients stand side by side, or share a unit, or have equal weights in the sum that is most nearly 1."""
    positions = range(len(numeric))
    yield from (tuple(positions[start:end]) for start in positions for end in range(start + 2, len(numeric) + 1))
    by_unit = groupby(sorted(positions, key=lambda at: numeric[at].unit or ""), key=lambda at: numeric[at].unit)
    yield from (tuple(group) for _, group in by_unit)
    weights = np.linalg.lstsq(table, np.ones(len(table)), rcond=None)[0]
    yield tuple(np.flatnonzero(weights > weights.max() / 2).tolist())


def _constant_sum(parts: NDArray[np.float64]) -> float | None:
    """One row in twenty may be a slip."""
    sums = parts.sum(axis=1)
    total = float(f"{np.median(sums):.6g}")
    if parts.shape[1] < 2 or parts.min() < 0 or total <= 0:
        return None
    # Two parts must each swing further than the sum does, or a large and steady column would hide any other.
    swing = np.sort(np.ptp(parts, axis=0))[-2]
    slack = min(_ROUNDING * total, swing / 10)
    if np.mean(np.abs(sums - total) <= slack) < 0.95:
        return None
    whole = next((whole for whole in (1.0, 100.0) if abs(total - whole) <= slack), None)
    enough = len(np.unique(parts, axis=0)) >= (3 if whole else 5)
    return (whole or total) if enough else None


def attach_dependents(settings: Sequence[Guess]) -> None:
    """Find the settings that another one fixes, such as a solvent's boiling point."""
    ranked = sorted(settings, key=_precedence)
    codes = {guess: pd.factorize(pd.Series(guess.values, dtype=object), use_na_sentinel=False)[0] for guess in ranked}
    for position, owner in enumerate(ranked[:MAX_PARAMETERS]):
        _, first = np.unique(codes[owner], return_index=True)
        repeats = len(codes[owner]) - len(first)
        others = [g for g in ranked if g is not owner and g.role == "setting"] if owner.role == "setting" else []
        fixed = [guess for guess in others if repeats and (codes[guess] == codes[guess][first][codes[owner]]).all()]
        mutual = [guess for guess in fixed if codes[guess].max() == codes[owner].max()]
        if len(fixed) == len(others) > 1 and _names_recipes(owner, fixed, mutual):
            owner.take("note", "fixes every other setting: does it only name the recipe?", sure=False)
            continue
        for guess in fixed:
            if not guess.mixture and (guess not in mutual or guess not in ranked[:position]):
                shares = np.bincount(codes[guess]) / len(codes[guess])
                _judge(guess, owner, math.pow(shares @ shares, repeats), is_mutual=guess in mutual)
    _attach_formulas([g for g in ranked if g.role == "setting" and g.is_numeric and not g.mixture])


def _names_recipes(owner: Guess, fixed: Sequence[Guess], mutual: Sequence[Guess]) -> bool:
    """F1 to F9 stand for settings that each come in several of them. A solvent's properties are mostly its own."""
    if owner.is_numeric or words.names_a_setting(owner.words):
        return False
    return not mutual or any(guess.mixture or words.names_a_setting(guess.words) for guess in fixed)


def _move_together(one: Guess, other: Guess) -> bool:
    """In a design that was run twice, any two columns fix each other. Only a flow and its time keep their order."""
    pairs = sorted({pair for pair in zip(one.values, other.values, strict=True) if None not in pair})
    followers = [follower for _, follower in pairs]
    return other.is_numeric and sorted(followers) in (followers, followers[::-1])


def _precedence(guess: Guess) -> tuple[bool, bool, bool]:
    """Of two columns that say the same, the setting is the name, or the value in real units and not coded -1 to 1."""
    is_coded = guess.low is not None and guess.low < 0 and guess.low == -(guess.high or 0)
    return guess.is_numeric, is_coded, not words.names_a_setting(guess.words)


def _judge(guess: Guess, owner: Guess, chance: float, *, is_mutual: bool) -> None:
    is_named_after = _is_named_after(guess, owner) and not owner.is_numeric
    own_words = " ".join(word for word in guess.words.split() if not is_named_after or word not in owner.words.split())
    is_chosen = words.names_a_setting(own_words)
    reason = f"has one value for each {owner.name}"
    if owner.is_numeric:
        if is_mutual and chance < _LIKELY and _move_together(owner, guess):
            _attach(guess, owner, reason, sure=chance < _SURE and not is_chosen)
    elif not is_chosen and (chance < _SURE or (is_named_after and chance < 1)):
        _attach(guess, owner, reason)
    elif chance < (_SURE if is_chosen else _LIKELY):
        guess.take("setting", f"{reason}: can it be set apart from that?", sure=False)


def _attach_formulas(numeric: Sequence[Guess]) -> None:
    """A column that is a sum, a product or a ratio of those before it, such as mmol beside mg."""
    free: list[Guess] = []
    for guess in numeric[:MAX_PARAMETERS]:
        table = _matrix([*free, guess])
        table = np.unique(table[~np.isnan(table).any(axis=1)], axis=0)
        terms = _terms(table) or (_terms(np.log(table)) if (table > 0).all() else [])
        if terms:
            _attach(guess, free[terms[0]], f"calculated from {listing(free[term].name for term in terms)}")
        else:
            free.append(guess)


def say_the_same(one: Guess, other: Guess) -> bool:
    """As a yield in grams and in per cent do."""
    table = _matrix([one, other])
    return bool(_terms(table[~np.isnan(table).any(axis=1)]))


def _terms(table: NDArray[np.float64]) -> list[int]:
    """The columns of which the last is a linear function. Without rows to spare, any column would be."""
    if table.shape[1] < 2 or len(table) < table.shape[1] + 4 or not table.std(axis=0).all():
        return []
    scaled = (table - table.mean(axis=0)) / table.std(axis=0)
    weights = np.linalg.lstsq(scaled[:, :-1], scaled[:, -1], rcond=None)[0]
    is_exact = np.std(scaled[:, :-1] @ weights - scaled[:, -1]) < _RESIDUE
    return np.flatnonzero(np.abs(weights) > 10 * _RESIDUE).tolist() if is_exact else []


def _matrix(numeric: Sequence[Guess]) -> NDArray[np.float64]:
    """A sample of the rows from all through the table, with NaN for a blank."""
    stride = math.ceil(len(numeric[0].values) / _ROWS_SAMPLED)
    return np.array([guess.values[::stride] for guess in numeric], dtype=float).T
