"""Typing that has not been saved yet."""

import json
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels.session import Session


class Drafts:
    """The text in each field of each form, in memory and in the campaign's file, so that a reload finds it again."""

    def __init__(self, session: Session, prefix: str) -> None:
        self._session, self._prefix = session, prefix
        stored = session.optimizer.drafts
        self._typed = {key: json.loads(text) for key, text in stored.items() if key.startswith(prefix)}

    def of(self, form: object) -> dict[str, str]:
        return dict(self._typed.get(f"{self._prefix}{form}", {}))

    def bind(self, form: object, name: str, field: w.Text) -> w.Text:
        """Put the draft in the field, and keep whatever is typed there."""
        field.value = self.of(form).get(name, "")

        def keep(change: dict[str, Any]) -> None:
            with self._session.lock:
                self.update(form, {name: change["new"]})

        field.observe(keep, "value")
        return field

    def update(self, form: object, texts: dict[str, str]) -> None:
        typed = {name: text for name, text in (self.of(form) | texts).items() if text.strip()}
        if typed == self.of(form):
            return
        key = f"{self._prefix}{form}"
        self._typed[key] = typed
        try:
            self._session.optimizer.save_draft(key, json.dumps(typed) if typed else "")
        except HitlboError as refusal:
            self._session.banner.add(
                f"What you type stays on this page, but a reload would lose it. {refusal}", "error"
            )

    def clear(self, form: object) -> None:
        self.update(form, dict.fromkeys(self.of(form), ""))
