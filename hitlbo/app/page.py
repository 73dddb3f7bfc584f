"""What the app's one notebook shows: the campaign that the page's address names."""

import os
from html import escape
from pathlib import Path

import ipywidgets as w

from hitlbo import home, labs
from hitlbo.app.shelf import Shelf, form_in, near_misses, query_for
from hitlbo.optimizer import Optimizer
from hitlbo.panels import setup_form
from hitlbo.panels.banner import Banner


def page() -> w.Widget:
    shelf, banner = Shelf.published(), Banner()
    with banner.catching():
        query = os.environ["QUERY_STRING"]
        path = shelf.find(query) or shelf.folder
        if shelf.demo and path == shelf.named:
            return Optimizer.open(path).panel(lab=labs.reaction())
        return _campaign(path, form_in(query), shelf)
    banner.add("Reload this page to try again.", "info")
    return banner


def _campaign(path: Path, form: str, shelf: Shelf) -> w.Widget:
    panel, notice = setup_form(path, form), w.HTML().add_class("hl-app-notice")

    def follow(*_: object) -> None:
        """Once the form has made the campaign, a reload must open that, and the start page must list it."""
        opened = panel.optimizer.path if panel.optimizer else None
        if opened:
            for old in (old for old, places in shelf.missing().items() if places == [opened]):
                home.forget(old)
            home.remember(opened)
        question = "" if panel.optimizer or path.is_dir() else _question(path)
        address = f'data-query="{escape(query_for(opened))}" data-name="{escape(opened.stem)}"' if opened else ""
        notice.value = f"<div {address}>{question}</div>"

    panel.observe(follow, "children")
    follow()
    return w.VBox([notice, panel])


def _question(path: Path) -> str:
    links = [f'<a href="/?{escape(query_for(near))}">{escape(near.name)}</a>' for near in near_misses(path)]
    was_here = path in home.recent_campaigns()
    if not links and not was_here:
        return ""
    lack = f"There is no {escape(path.name)} in this folder."
    if was_here:
        lack = f"{escape(path.name)} was in this folder, and has been moved, renamed or deleted."
    way_out = f"Did you mean {' or '.join(links)}?" if links else "To go on with it, put it back and reload this page."
    return f'<p role="alert">{lack} {way_out} Or set up a new campaign below.</p>'
