"""The few kinds of widget that every part is made of, set up so that they keep what was typed."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, TypeVar

import ipywidgets as w

W = TypeVar("W", bound=w.DOMWidget)


def styled(widget: W, *classes: str) -> W:
    for name in classes:
        widget.add_class(name)
    return widget


def row(children: Iterable[w.Widget], *classes: str) -> w.HBox:
    """Widgets side by side, wrapping when the page is narrow."""
    return styled(w.HBox(list(children)), "hl-row", *classes)


def column(children: Iterable[w.Widget], *classes: str) -> w.VBox:
    return styled(w.VBox(list(children)), "hl-column", *classes)


def section_title(text: str) -> w.HTML:
    return w.HTML(f'<h3 class="hl-heading">{escape(text)}</h3>')


def hint(text: str) -> w.HTML:
    return styled(w.HTML(escape(text)), "hl-hint")


def button(text: str, handler: Callable[[], object], *, primary: bool = False, tooltip: str = "") -> w.Button:
    widget = w.Button(description=text, tooltip=tooltip, button_style="primary" if primary else "")
    widget.on_click(lambda _: handler())
    return widget


def labelled(widget: W, label: str, *, visible: bool = True, context: str = "") -> W:
    """Name a field, literally. Only screen readers get the `context`, and a label that is not `visible`."""
    # A description is typeset as mathematics after a dollar sign or a backslash, except inside <code>.
    widget.description_allow_html = bool(context) or "$" in label or "\\" in label
    hidden = f"<i>{escape(context)}: </i>" if context else ""
    widget.description = f"<code>{hidden}{escape(label)}</code>" if widget.description_allow_html else label
    return styled(widget, "hl-field" if visible else "hl-bare")


def text_field(label: str, value: str = "", *, placeholder: str = "", **labelling: Any) -> w.Text:
    """A field for text or a number. Number widgets misread "12,5", and continuous updates drop keystrokes."""
    field = w.Text(value, placeholder=placeholder, continuous_update=False, tooltip=label)
    return labelled(field, label, **labelling)


def choice(label: str, options: Iterable[Any], **labelling: Any) -> w.Dropdown:
    return labelled(w.Dropdown(options=list(options), tooltip=label), label, **labelling)


def tick_box(label: str, value: bool = False) -> w.Checkbox:
    return styled(w.Checkbox(value, description=label, indent=False), "hl-tick")


def on_enter(field: w.Text, handler: Callable[[], object]) -> None:
    """Observing the value would not do: it also changes when the field is left for another."""
    field.on_msg(lambda _, content, __: handler() if content.get("event") == "submit" else None)


def entry_field(label: str, value: str = "", **settings: Any) -> w.Text:
    """A field from which Enter goes to the next in its `form`, and from the last to the `submit` button."""
    return styled(text_field(label, value, **settings), "hl-entry")


def form(box: W, submit: w.Button) -> W:
    submit.add_class("hl-submit")
    return styled(box, "hl-form", "hl-column")


def set_options(dropdown: w.Dropdown, options: list[tuple[str, Any]]) -> None:
    """Replace the (text, value) options, and keep the selection if it is still among them."""
    if list(dropdown.options) != options:
        chosen, values = dropdown.value, [value for _, value in options]
        dropdown.options = options
        # By index, since a value of None would select nothing.
        dropdown.index = values.index(chosen) if chosen in values else 0 if values else None


def show(widget: w.DOMWidget, visible: bool) -> None:
    widget.layout.display = None if visible else "none"


def disclosure(text: str, content: w.DOMWidget) -> w.ToggleButton:
    """A button that shows and hides `content`, which starts hidden."""
    toggle = styled(w.ToggleButton(description=text), "hl-quiet")
    toggle.observe(lambda change: show(content, change["new"]), "value")
    show(content, False)
    return toggle
