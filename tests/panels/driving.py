"""Working a panel as a person would: by the words on its buttons and labels, and only where they can be seen."""

import base64
import json
import re
from datetime import datetime, timezone
from html import unescape
from itertools import count

import ipywidgets as w

import hitlbo as h
from hitlbo.panels.banner import Banner

_CLOCK = count()


def campaign(**overrides):
    arguments = {
        "parameters": [
            h.Continuous("temperature", 20, 120, step=5, unit="°C"),
            h.Categorical("solvent", ["DMF", "THF"]),
        ],
        "objectives": [h.Objective("yield", "max", unit="%"), h.Objective("impurity", "min", valid=(0, 100))],
        "seed": 0,
    }
    return h.Optimizer(**arguments | overrides)


def visible(widget):
    if widget.layout.display != "none" and "hl-style" not in widget._dom_classes:
        yield widget
        children = getattr(widget, "children", ())
        for child in [children[widget.selected_index]] if isinstance(widget, w.Tab) else children:
            yield from visible(child)


def plain(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


def words(panel):
    return "\n".join(plain(widget.value) for widget in visible(panel) if isinstance(widget, w.HTML))


def messages(panel, *tones):
    banners = [widget for widget in visible(panel) if isinstance(widget, Banner)]
    return [text for banner in banners for tone, text in banner.messages if not tones or tone in tones]


def named(panel, label):
    def label_of(widget):
        text = getattr(widget, "description", None)
        return plain(text) if getattr(widget, "description_allow_html", False) else text

    return [widget for widget in visible(panel) if label_of(widget) == label]


def field(panel, label):
    (widget,) = named(panel, label)
    return widget


def click(panel, label, index=0, times=1):
    button = named(panel, label)[index]
    for _ in range(times):
        if isinstance(button, w.ToggleButton):
            button.value = not button.value
        else:
            button.click()


def fill(panel, texts):
    for label, text in texts.items():
        widget = field(panel, label)
        assert not widget.disabled
        setattr(widget, "label" if isinstance(widget, w.Dropdown) else "value", text)


def report(panel, widget, event, content):
    """What page.js sends when something happens that widgets do not report."""
    panel.children[0].reports.value = json.dumps([f"hl-{event}-{widget.model_id}", content, next(_CLOCK)])


def pulse(*panels):
    """Two seconds go by."""
    for panel in panels:
        panel.children[0].pulse.value = str(next(_CLOCK))


def window(opt, part="bench"):
    """A second window on the campaign's file, or the first after a reload."""
    return h.Optimizer.open(opt.path).panel(part)


def open_tab(panel, title):
    (tabs,) = (widget for widget in visible(panel) if isinstance(widget, w.Tab) and title in widget.titles)
    tabs.selected_index = tabs.titles.index(title)


def upload(panel, label, name, content):
    about = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now(timezone.utc)}
    field(panel, label).value = [w.widgets.widget_upload.Bunch(**about, content=memoryview(content))]


def download(panel, text):
    pages = "".join(widget.value for widget in visible(panel) if isinstance(widget, w.HTML))
    return base64.b64decode(re.search(rf'base64,([^"]*)">{text}</a>', pages)[1])
