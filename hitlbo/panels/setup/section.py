"""A list of declarations being edited, one row each."""

import time
from collections.abc import Callable, Mapping, Sequence

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.panels.setup.inputs import Edits
from hitlbo.panels.setup.kinds import Kind
from hitlbo.panels.setup.rows import KIND, REMOVED, FormRow, RowBasis

# The key of a row that a person added starts with a space, as no name does.
ADDED = " added "


class Section(w.VBox):
    """All the parameters, say, with a button that adds one."""

    def __init__(
        self, noun: str, purpose: str, kinds: Sequence[Kind], changed: Callable[[], None], typed: Callable[[], None]
    ) -> None:
        self.noun, self._kinds, self._handlers = noun, kinds, (changed, typed)
        self._list = controls.column([], "hl-declarations")
        self.remark = controls.hint("")
        add = controls.row([controls.button(f"Add {noun}", self._add_blank), self.remark], "hl-centred")
        super().__init__([controls.section_title(f"{noun.capitalize()}s"), controls.hint(purpose), self._list, add])
        controls.styled(self, "hl-column", "hl-card")

    @property
    def every_row(self) -> list[FormRow]:
        return list(self._list.children)

    @property
    def rows(self) -> list[FormRow]:
        """The rows in which anything is typed, less those removed."""
        return [row for row in self.every_row if not row.is_blank and not row.is_removed]

    def edits(self) -> dict[str, Edits]:
        """By the key of each row."""
        edits = {row.basis.key: row.inputs.edits() for row in self.every_row}
        return {key: row for key, row in edits.items() if row}

    def load(self, bases: Sequence[RowBasis], edits: Mapping[str, Edits]) -> list[str]:
        """Start afresh from the bases, with these edits laid over them. Gives what `rebase` does."""
        self._list.children = ()
        rows = {basis.key: self._row(basis, number) for number, basis in enumerate(bases, start=1)}
        for key in sorted(edits.keys() - rows.keys()):
            rows[key] = self._row(RowBasis(key, self._kinds[0]), len(rows) + 1)
        self._list.children = list(rows.values())
        for key, row in rows.items():
            row.inputs.restore(edits.get(key, {}))
            row.open_if_used()
        return self.rebase(bases)

    def discard(self) -> None:
        self._list.children = [row for row in self.every_row if not row.basis.key.startswith(ADDED)]
        for row in self.every_row:
            row.inputs.discard()

    def rebase(self, bases: Sequence[RowBasis], *, moved: Sequence[str] = ()) -> list[str]:
        """Start from other bases, and keep the edits. Gives a phrase for each edit that stands against a change.

        An edited row whose basis has gone stays, struck out, unless it has `moved` to another list.
        """
        keys, kept, clashes = {basis.key for basis in bases}, {}, []
        for row in self.every_row:
            key = row.basis.key
            if key in keys or key.startswith(ADDED):
                kept[key] = row
            elif row.inputs.edits() and not row.is_removed and key not in moved:
                clashes.append(f"{key} has gone, so your change to it is struck out")
                kept[key] = self._orphaned(row)
        for number, basis in enumerate(bases, start=1):
            if basis.key in kept:
                clashes += kept[basis.key].rebase(basis)
            else:
                kept[basis.key] = self._row(basis, number, taken=list(kept.values()))
        self._list.children = [*(kept.pop(basis.key) for basis in bases), *kept.values()]
        return clashes

    def _orphaned(self, row: FormRow) -> FormRow:
        """It stands alone from now on, so all that it shows counts as typed."""
        shown = {
            label: row.inputs[label].value for label in (KIND, *(f.label for f in row.kind.fields + row.kind.more))
        }
        alone = FormRow(row.title, RowBasis(f"{ADDED}{time.time_ns()}", self._kinds[0]), self._kinds, *self._handlers)
        for label, value in (shown | {REMOVED: True}).items():
            alone.inputs[label].value = value
        return alone

    def _add_blank(self) -> None:
        # Windows' clock is coarse, so the count tells apart two rows of one moment.
        basis = RowBasis(f"{ADDED}{time.time_ns() + len(self.every_row)}", self._kinds[0])
        self._list.children += (self._row(basis, len(self.every_row) + 1, taken=self.every_row),)
        self._handlers[0]()

    def _row(self, basis: RowBasis, number: int, taken: Sequence[FormRow] = ()) -> FormRow:
        titles = {row.title for row in taken}
        while (title := f"{self.noun.capitalize()} {number}") in titles:
            number += 1
        return FormRow(title, basis, self._kinds, *self._handlers)
