"""A parameter's choices, or a grade's, as the form understood them: with their structures, respelt or dropped."""

import difflib
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from html import escape

import ipywidgets as w

from hitlbo import limits
from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.setup import kinds
from hitlbo.panels.setup.notation import Scope, write_list
from hitlbo.panels.setup.rows import FormRow
from hitlbo.problem.molecules import drawing
from hitlbo.problem.names import listing, respelling
from hitlbo.problem.values import Level, show

MOST_SHOWN = 60
MOST_DRAWN = 200
# When a whole list is replaced, only the choices that have been run are asked about.
MOST_QUESTIONS = 8
_UNANSWERED, _DROPPED = "", " dropped"
_PASTED = (kinds.STRUCTURES, kinds.PROPERTIES)


class Choices:
    """Belongs to one row."""

    def __init__(self, row: FormRow) -> None:
        self._row = row
        self._tables = {field: self._read(field) for field in _PASTED}
        self._asked: dict[Level, w.Dropdown] = {}
        self._mended: dict[Level, Level] = {}

    @property
    def _pasted(self) -> list[Level]:
        return list(dict.fromkeys(name for field in _PASTED for name in self._read(field)))

    def take_pasted_names(self) -> None:
        """Names pasted with structures or properties become choices. A first paste beside typed ones is a library."""
        levels, before = self._row.levels(), {name for table in self._tables.values() for name in table}
        mended: dict[Level, Level] = {}
        for field, old in self._tables.items():
            if table := self._read(field):  # an emptied field is about to be pasted into
                mended |= _mended_names(old, table)
                self._tables[field] = table
        self._mended |= mended
        new = [name for name in self._pasted if name not in before] if before or not levels else []
        choices = tuple(dict.fromkeys([*(mended.get(level, level) for level in levels), *new]))
        if choices != levels:
            self._row.inputs[kinds.LEVELS.label].value = write_list([*map(show, choices)])

    def questions(self, used: Collection[Level]) -> list[w.Dropdown]:
        """One for each choice that has left the list. It waits for an answer if it may live on in another spelling."""
        row, levels = self._row, self._row.levels()
        is_named = kinds.VALUES not in row.kind.fields
        before = row.basis.arguments.get("levels", ()) if is_named and levels else ()
        gone, new = [level for level in before if level not in levels], [x for x in levels if x not in before]
        self._asked = {}
        for level in gone if len(gone) <= MOST_QUESTIONS else [level for level in gone if level in used]:
            alike = difflib.get_close_matches(show(level).casefold(), [show(x).casefold() for x in levels], cutoff=0.8)
            options = [("Choose…", _UNANSWERED), ("No, drop it", _DROPPED)]
            options += [(f"Yes, it is {show(x)}", show(x)) for x in dict.fromkeys([*new, *levels])]
            label = f"Is “{show(level)}” still there, under another spelling?"
            if label not in row.inputs:
                question = controls.styled(controls.choice(label, options, context=row.title), "hl-question")
                row.inputs.add(label, question)
            controls.set_options(row.inputs[label], options)
            meant = self._mended.get(level)
            row.inputs.rebase(label, _UNANSWERED if new or alike else _DROPPED)
            if meant in levels and row.inputs[label].value == _UNANSWERED:
                row.inputs[label].value = show(meant)
            self._asked[level] = row.inputs[label]
        return list(self._asked.values())

    def respelt(self) -> dict[Level, Level]:
        written = {show(level): level for level in self._row.levels()}
        return {level: written[asked.value] for level, asked in self._asked.items() if asked.value in written}

    def check_answered(self) -> None:
        for level, asked in self._asked.items():
            if asked.value == _UNANSWERED:
                question = "Say beside it whether that is only a new spelling."
                raise HitlboError(f"{self._row.name} no longer has “{show(level)}”. {question}")

    def html(self) -> str:
        levels, smiles = self._row.levels(), self._read(kinds.STRUCTURES)
        smiles = {self.respelt().get(level, level): text for level, text in smiles.items()}
        most = MOST_DRAWN if smiles else MOST_SHOWN
        items = [
            _figure(show(level), smiles.get(level)) if smiles else f"<li>{escape(show(level))}</li>"
            for level in levels[:most]
        ]
        notes = [f"and {len(levels) - most:,} more"] if len(levels) > most else []
        if spare := [show(name) for name in self._pasted if self.respelt().get(name, name) not in levels]:
            notes.append(f"Not among the choices: {listing(spare, 6)}")
        note = f'<div class="hl-hint">{escape(". ".join(notes))}</div>' if notes else ""
        return f'<ul class="hl-items">{"".join(items)}</ul>{note}' if items else ""

    def _read(self, field: kinds.Field) -> dict[Level, str]:
        if field.notation and self._row.text(field):
            with suppress(HitlboError):
                table: Mapping[Level, str] = field.notation.read(
                    self._row.inputs[field.label].value, Scope(levels=self._row.levels())
                )
                return dict(table)
        return {}


def _mended_names(old: Mapping[Level, object], new: Mapping[Level, object]) -> dict[Level, Level]:
    """The new name of each that has left a table: the one with its structure or its numbers, or else one like it."""
    arrived, mended = [name for name in new if name not in old], {}
    for name in (name for name in old if name not in new):
        twins = [other for other in arrived if old[name] and new[other] == old[name]]
        meant = twins[0] if len(twins) == 1 else respelling(name, arrived)
        if meant is not None:
            mended[name] = meant
    return mended


@lru_cache(maxsize=limits.MAX_LEVELS)
def _figure(name: str, smiles: str | None) -> str:
    picture = smiles and drawing(smiles, 150, 110)
    missing = '<span class="hl-caution">not drawn</span>' if smiles else '<span class="hl-hint">no structure</span>'
    return f'<li class="hl-structure"><div>{picture or missing}</div>{escape(name)}</li>'
