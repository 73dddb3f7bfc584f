"""A button for each level of a grade."""

from functools import partial

import ipywidgets as w

from hitlbo.panels import controls
from hitlbo.problem import Grade, Response
from hitlbo.problem.declarations.grades import level_meant
from hitlbo.problem.values import show

KEYS = "For a grade, click it, or type its first letters."
# In pixels: a letter, what a button takes beside its letters, and the field and the cross after the buttons.
_LETTER, _BUTTON, _TRAILING, _WIDEST = 7.2, 22, 66, 420


def with_buttons(field: w.Text, response: Response, context: str = "") -> w.DOMWidget:
    """What to show for a field that takes a result. It must be bound to its draft already."""
    return GradeButtons(field, response, context) if isinstance(response, Grade) else field


def width_of(grade: Grade) -> float:
    return min(sum(_LETTER * len(show(level)) + _BUTTON for level in grade.levels) + _TRAILING, _WIDEST)


class GradeButtons(w.HBox):
    """The buttons write into a text field, which Enter reaches in its turn and which shows only while it is typed in.

    Each is a button of its own because clicks reach a busy kernel in order, and a choice's later values do not.
    A disabled field shows what is recorded as its placeholder.
    """

    def __init__(self, field: w.Text, grade: Grade, context: str) -> None:
        self._field, self._grade = field, grade
        about = f"{context}, {grade.name}" if context else grade.name
        self._buttons = {
            text: controls.button(text, partial(self._choose, text), tooltip=f"{about}: {text}")
            for text in map(show, grade.levels)
        }
        self._clear = controls.button("×", partial(self._choose, ""), tooltip=f"{about}: take it back")
        levels = controls.styled(w.HBox(list(self._buttons.values())), "hl-levels")
        super().__init__([field, levels, controls.styled(self._clear, "hl-quiet")])
        self.add_class("hl-grade")
        field.observe(lambda _: self._follow(), ["value", "disabled", "placeholder"])
        self._follow()

    def _choose(self, text: str) -> None:
        if not self._field.disabled:
            self._field.value = text

    def _meant(self, typed: str) -> str:
        """The level that was typed or begun. Anything else stays, for the campaign to refuse."""
        begun = [text for text in self._buttons if text.casefold().startswith(typed.strip().casefold())]
        begun = begun if any(map(str.isalpha, typed)) else []  # 1 is not the start of 10
        level = level_meant(self._grade, typed)
        return show(level) if level is not None else begun[0] if len(begun) == 1 else typed

    def _follow(self) -> None:
        field = self._field
        field.value = self._meant(field.value)
        chosen = field.value or field.placeholder
        for text, button in self._buttons.items():
            button.disabled = field.disabled
            (button.add_class if text == chosen else button.remove_class)("hl-picked")
        self._clear.layout.visibility = None if field.value and not field.disabled else "hidden"
        (self.remove_class if field.value in ("", *self._buttons) else self.add_class)("hl-unknown")
