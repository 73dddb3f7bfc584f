"""What the app's one notebook shows: the campaign that the page's address names."""

import os
from html import escape
from pathlib import Path

import ipywidgets as w

from hitlbo import home, labs
from hitlbo.app.shelf import Shelf, near_misses, query_for
from hitlbo.optimizer import Optimizer
from hitlbo.panels import setup_form
from hitlbo.panels.banner import Banner


def page() -> w.Widget:
    shelf, banner = Shelf.published(), Banner()
    with banner.catching():
        path = shelf.find(os.environ["QUERY_STRING"]) or shelf.folder
        if shelf.demo and path == shelf.named:
            return Optimizer.open(path).panel(lab=labs.reaction())
        return _campaign(path)
    banner.add("Reload this page to try again.", "info")
    return banner


def _campaign(path: Path) -> w.Widget:
    panel, notice = setup_form(path), w.HTML().add_class("hl-app-notice")

    def follow(*_: object) -> None:
        """Once the form has made the campaign, a reload must open that, and the start page must list it."""
        opened = panel.optimizer.path if panel.optimizer else None
        if opened:
            home.remember(opened)
        question = "" if panel.optimizer or path.is_dir() else _question(path)
        address = f'data-query="{escape(query_for(opened))}" data-name="{escape(opened.stem)}"' if opened else ""
        notice.value = f"<div {address}>{question}</div>"

    panel.observe(follow, "children")
    follow()
    return w.VBox([notice, panel])


def _question(path: Path) -> str:
    links = [f'<a href="/?{escape(query_for(near))}">{escape(near.name)}</a>' for near in near_misses(path)]
    if not links:
        return ""
    return (
        f'<p role="alert">There is no {escape(path.name)} in this folder. Did you mean {" or ".join(links)}? '
        "If not, set up the new campaign below.</p>"
    )
