"""Fields that keep what was typed over a reload."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import page
from hitlbo.panels.banner import Banner
from hitlbo.panels.draft_store import DraftStore
from hitlbo.panels.session import Session
from hitlbo.panels.wording import worded

Input = TypeVar("Input", bound=w.ValueWidget)


class Owner(Protocol):
    """A session, or the form of a campaign that has none yet."""

    draft_store: DraftStore
    banner: Banner


class Drafts:
    """The drafts of one form. A field that is as it was when bound has none.

    `on_edit` gets the name of each field that the person changes. By default, that takes away the last refusal.
    """

    def __init__(self, owner: Owner, form: str, on_edit: Callable[[str], None] | None = None) -> None:
        self._banner, self._store, self._form = owner.banner, owner.draft_store, form
        self._on_edit = on_edit or (lambda _: self._banner.clear_errors())

    @property
    def typed(self) -> dict[str, Any]:
        return dict(self._store.forms.get(self._form, {}))

    def bind(self, name: str, field: Input) -> Input:
        """Put the draft in a text field, tick box or dropdown, and keep whatever is entered there."""
        untouched, place, is_showing = field.value, (self._form, name), False

        def show() -> None:
            nonlocal is_showing
            value = self.typed.get(name, untouched)
            if not isinstance(field, w.Dropdown) or value in [offered for _, offered in field.options]:
                is_showing = True
                field.value = value
                is_showing = False

        def keep(value: Any) -> None:
            if self._store.watchers.get(place) is show:  # or another field has taken this one's place
                is_untouched = (value.strip() if isinstance(value, str) else value) == untouched
                self._put({name: None if is_untouched else value}, is_unfinished=value != field.value)

        def left(change: dict[str, Any]) -> None:
            if not is_showing:
                with Session.lock:
                    self._on_edit(name)
                    keep(change["new"])

        self._store.watchers[place] = show
        show()
        field.observe(left, "value")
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

    def _put(self, values: Mapping[str, Any], *, is_unfinished: bool = False) -> None:
        with Session.lock:
            try:
                self._store.put(self._form, values, is_unfinished=is_unfinished)
            except HitlboError as refusal:
                self._banner.add(
                    f"What you type stays on this page, but a reload would lose it. {worded(refusal)}", "error"
                )
