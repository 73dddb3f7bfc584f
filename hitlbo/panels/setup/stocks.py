"""Stocks as people write them: "Mg = 100; amount of PEG = 40", and "Mg = A1; lysate = B1 B2"."""

import re
from dataclasses import replace
from typing import Any

from hitlbo.errors import HitlboError
from hitlbo.panels.setup.notation import NUMBER, Notation, Scope, read_pairs, write_list
from hitlbo.problem.names import find, listing
from hitlbo.problem.values import Level, show


def _read_concentrations(text: str, scope: Scope) -> dict[str, Any]:
    concentrations: dict[str, Any] = {}
    by_level: dict[str, dict[str, Any]] = {}
    for typed, written in read_pairs(text).items():
        amount, level = _amount_and_level(typed, scope)
        strength = NUMBER.read(written, replace(scope, unit=scope.unit_of(amount)))
        if level is None:
            concentrations[amount] = strength
        else:
            concentrations.setdefault(amount, None)
            by_level.setdefault(amount, {})[level] = strength
    if both := [amount for amount in by_level if concentrations[amount] is not None]:
        raise HitlboError(f"{both[0]} has one stock, and also one for each choice. Keep either.")
    return concentrations | {amount: _of_one_choice(amount, stocks, scope) for amount, stocks in by_level.items()}


def _amount_and_level(typed: str, scope: Scope) -> tuple[str, str | None]:
    """A parameter's own name may hold the word "of"."""
    for joint in re.finditer(r"\s+of\s+", typed, re.IGNORECASE) if find(typed, scope.parameters) is None else ():
        if amount := find(typed[: joint.start()], scope.parameters):
            return amount, typed[joint.end() :]
    return typed, None


def _of_one_choice(amount: str, stocks: dict[str, Any], scope: Scope) -> dict[str, dict[Level, Any]]:
    """The choice that has most of these levels. Its name before a level says which, as in "amount of salt NaCl"."""
    spelt = {
        name: [_level(typed, name, outline.levels) for typed in stocks]
        for name, outline in scope.parameters.items()
        if outline.is_choice
    }
    known = {name: sum(level is not None for level in levels) for name, levels in spelt.items()}
    likeliest = [name for name, count in known.items() if count and count == max(known.values())]
    first = next(iter(stocks))
    if not likeliest:
        raise HitlboError(f"No parameter has {first!r} among its choices.")
    if len(likeliest) > 1:
        example = f"{amount} of {likeliest[0]} {first}"
        raise HitlboError(f"{first} is a choice of each of {listing(likeliest)}. Say which, as in {example} = 40.")
    levels = (typed if level is None else level for typed, level in zip(stocks, spelt[likeliest[0]], strict=True))
    return {likeliest[0]: dict(zip(levels, stocks.values(), strict=True))}


def _level(typed: str, choice: str, levels: tuple[Level, ...]) -> Level | None:
    found = find(typed, levels)
    return find(re.sub(rf"(?i)^{re.escape(choice)}\s+", "", typed), levels) if found is None else found


def _write_concentrations(concentrations: dict[str, Any]) -> str:
    entries = []
    for amount, given in concentrations.items():
        if isinstance(given, dict):
            (by_level,) = given.values()
            entries += [f"{amount} of {show(level)} = {show(strength)}" for level, strength in by_level.items()]
        else:
            entries.append(f"{amount} = {show(given)}")
    return write_list(entries)


def _read_wells(text: str, _: Scope) -> dict[str, list[str]]:
    return {source: re.findall(r"[^\s,]+", wells) for source, wells in read_pairs(text).items()}


def _write_wells(wells: dict[str, Any]) -> str:
    return write_list([f"{source} = {at if isinstance(at, str) else ' '.join(at)}" for source, at in wells.items()])


CONCENTRATIONS = Notation(_read_concentrations, _write_concentrations)
WELLS = Notation(_read_wells, _write_wells)
