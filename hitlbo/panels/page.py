"""What a panel needs of the browser that widgets do not offer. The other half is page.js."""

import json
from collections.abc import Callable
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import ipywidgets as w

from hitlbo.report.markup import style_sheet

_FOLDER = Path(str(files("hitlbo.panels")))
# The frame's own rules come first, so that those of a part can overrule them.
_SHEETS = sorted(_FOLDER.rglob("*.css"), key=lambda sheet: (len(sheet.parts), sheet))
STYLE = str(style_sheet("shared.css")) + "".join(sheet.read_text(encoding="utf-8") for sheet in _SHEETS)
SCRIPT = (_FOLDER / "page.js").read_text(encoding="utf-8")

_handlers: dict[str, Callable[[Any], object]] = {}


class PageLink(w.Box):
    """Unseen. It carries the style and the script to the page, and brings back what the script reports.

    `on_pulse` is called every two seconds while the panel is on a page that is in view.
    """

    def __init__(self, on_pulse: Callable[[], object]) -> None:
        # A script element would not run, since the widget's text becomes innerHTML.
        loader = w.HTML(f'<style onload="{escape(SCRIPT)}">{STYLE}</style>')
        self.reports, self.pulse = w.Text().add_class("hl-reports"), w.Text().add_class("hl-pulse")
        self.reports.observe(_deliver, "value")
        self.pulse.observe(lambda _: on_pulse(), "value")
        super().__init__([loader, self.reports, self.pulse])
        self.add_class("hl-style")


def while_typing(field: w.Text | w.Textarea, handler: Callable[[str], object]) -> None:
    """Call `handler(text)` with what is in a field that has not been left yet. Its `value` stays as it was.

    Sending the value itself would not do. While the kernel is busy, a widget's later values are held back and clicks
    are not, so Save could overtake the last keys.
    """
    _listen(field, "typing", lambda text: handler(field.value if text is None else text))


def on_pick(html: w.HTML, handler: Callable[[str], object]) -> None:
    """Call `handler(text)` when an element with `data-pick="text"` is clicked."""
    _listen(html, "pick", handler)


def on_too_large(upload: w.FileUpload, most: int, handler: Callable[[str], object]) -> None:
    """Keep a file of over `most` bytes from being sent, and call `handler(name)`. It would cut the connection."""
    upload.add_class(f"hl-most-{most}")
    _listen(upload, "large", handler)


def _listen(widget: w.DOMWidget, event: str, handler: Callable[[Any], object]) -> None:
    address = f"hl-{event}-{widget.model_id}"
    _handlers[address] = handler
    widget.add_class(address)


def _deliver(change: dict[str, str]) -> None:
    address, content, _ = json.loads(change["new"])
    if handler := _handlers.get(address):
        handler(content)
