"""Two ways to hand over a table: a box to paste cells in, and a button to upload a file."""

import io
from collections.abc import Callable

import ipywidgets as w

from hitlbo.panels import controls, files
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session


class Inlet(w.VBox):
    """It holds whichever came last, and calls `on_change` when that changes. A paste is kept among the `drafts`."""

    def __init__(
        self, session: Session, drafts: Drafts, label: str, button: str, on_change: Callable[[], None]
    ) -> None:
        self._on_change = on_change
        self._uploaded: tuple[str, bytes] | None = None
        self.pasted = controls.labelled(w.Textarea(rows=3, continuous_update=False), label)
        drafts.bind("pasted", self.pasted).observe(session.guard(self._take_paste), "value")
        upload = files.upload_button(button, session.guard(self._take_upload), session.banner)
        self._tools = controls.row([upload, controls.hint(f"{files.UPLOAD_LIMIT}.")])
        super().__init__([controls.styled(self.pasted, "hl-paste"), self._tools])
        self.add_class("hl-column")

    @property
    def is_upload(self) -> bool:
        return self._uploaded is not None

    @property
    def is_filled(self) -> bool:
        return self.is_upload or bool(self.pasted.value.strip())

    @property
    def origin(self) -> str:
        return self._uploaded[0] if self._uploaded else "the pasted cells"

    def add(self, field: w.Widget) -> None:
        """Put a field beside the upload button."""
        self._tools.children += (field,)

    def contents(self) -> io.BytesIO | io.StringIO:
        return io.BytesIO(self._uploaded[1]) if self._uploaded else io.StringIO(self.pasted.value)

    def clear(self) -> None:
        self._uploaded, self.pasted.value = None, ""
        self._on_change()

    def _take_paste(self, change: dict[str, str]) -> None:
        if change["new"].strip():
            self._uploaded = None
        if not self._uploaded:
            self._on_change()

    def _take_upload(self, name: str, content: bytes) -> None:
        self._uploaded, self.pasted.value = (name, content), ""
        self._on_change()
