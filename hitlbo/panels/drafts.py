"""Fields that keep what was typed over a reload."""

from collections.abc import Mapping
from typing import Any, TypeVar

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import page
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded

Input = TypeVar("Input", bound=w.ValueWidget)


class Drafts:
    """The drafts of one form. A field that is as it was when bound has none."""

    def __init__(self, session: Session, form: str) -> None:
        self._session, self._store, self._form = session, session.draft_store, form

    @property
    def typed(self) -> dict[str, Any]:
        return dict(self._store.forms.get(self._form, {}))

    def bind(self, name: str, field: Input) -> Input:
        """Put the draft in a text field, tick box or dropdown, and keep whatever is entered there."""
        untouched, place = field.value, (self._form, name)

        def show() -> None:
            value = self.typed.get(name, untouched)
            if not isinstance(field, w.Dropdown) or value in [offered for _, offered in field.options]:
                field.value = value

        def keep(value: Any) -> None:
            if self._store.watchers.get(place) is show:  # or another field has taken this one's place
                is_untouched = (value.strip() if isinstance(value, str) else value) == untouched
                self._put({name: None if is_untouched else value})

        self._store.watchers[place] = show
        show()
        field.observe(lambda change: keep(change["new"]), "value")
        if isinstance(field, w.Text | w.Textarea):
            page.while_typing(field, keep)
        return field

    def rebase(self, name: str, field: w.Text, text: str) -> None:
        """Drop a bound field's draft, and have it start from another text."""
        del self._store.watchers[self._form, name]
        self._put({name: None})
        field.value = text
        self.bind(name, field)

    def update(self, values: Mapping[str, Any]) -> None:
        """Set these drafts, and their fields if they are on the page. None puts a field back as it was."""
        self._put(values)
        for name in values:
            if show := self._store.watchers.get((self._form, name)):
                show()

    def clear(self) -> None:
        self.update(dict.fromkeys(self.typed))

    def _put(self, values: Mapping[str, Any]) -> None:
        with self._session.lock:
            try:
                self._store.put(self._form, values)
            except HitlboError as refusal:
                self._session.banner.add(
                    f"What you type stays on this page, but a reload would lose it. {worded(refusal)}", "error"
                )
