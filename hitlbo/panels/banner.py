"""The strip in which a panel confirms, warns and refuses. An exception in a widget's handler shows nowhere else."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from typing import Any, Literal

import ipywidgets as w

from hitlbo.errors import Fault, HitlboError, HitlboWarning
from hitlbo.panels.wording import ADVICE
from hitlbo.rewording import Advice, reworded

Tone = Literal["done", "info", "warning", "error"]


class Banner(w.HTML):
    """Messages as plain text in the page's words, each in a tone. It takes no room while it has none."""

    def __init__(self, advice: Advice = ADVICE) -> None:
        super().__init__()
        self.advice = advice
        self.messages: list[tuple[Tone, str]] = []
        self.faults: list[Fault] = []
        """Those of the refusal that is shown."""
        self.add_class("hl-banner")
        self.clear()

    def clear(self) -> None:
        self.faults = []
        self._draw([])

    def say(self, text: str | HitlboError, tone: Tone = "done") -> None:
        """Show this in place of the earlier messages."""
        self.faults = text.faults if isinstance(text, HitlboError) else []
        self._draw([(tone, reworded(text, self.advice))])

    def add(self, text: str | HitlboError, tone: Tone) -> None:
        """Show this below the earlier messages."""
        if (message := (tone, reworded(text, self.advice))) not in self.messages:
            self._draw([*self.messages, message])

    def clear_errors(self) -> None:
        self._drop("error")

    def clear_confirmations(self) -> None:
        self._drop("done")

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show what the block raises or warns of, and carry on after it."""
        with collecting_warnings() as warned:
            try:
                yield
            except HitlboError as refusal:
                self.say(refusal, "error")
            except Exception as fault:
                self.say(f"Something went wrong ({type(fault).__name__}: {fault}).", "error")
        for text in warned:
            self.add(text, "warning")

    def _drop(self, tone: Tone) -> None:
        self._draw([message for message in self.messages if message[0] != tone])

    def _draw(self, messages: list[tuple[Tone, str]]) -> None:
        self.messages = messages
        self.layout.display = None if messages else "none"
        self.value = "".join(
            f'<div class="hl-message hl-{tone}" role="{"alert" if tone == "error" else "status"}">{escape(text)}</div>'
            for tone, text in messages
        )


class _WarningRouter:
    """Hands each HitlboWarning to the thread that raised it.

    catch_warnings changes state that all threads share, so two that overlap would steal each other's warnings. Here
    the first collector to arrive enters it and the last to leave exits it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._collectors: list[tuple[int, list[str]]] = []
        self._catch = ExitStack()

    @contextmanager
    def collecting(self) -> Iterator[list[str]]:
        collector: tuple[int, list[str]] = (threading.get_ident(), [])
        with self._lock:
            if not self._collectors:
                self._install()
            self._collectors = [collector, *self._collectors]
        try:
            yield collector[1]
        finally:
            with self._lock:
                self._collectors = [other for other in self._collectors if other is not collector]
                if not self._collectors:
                    self._catch.close()

    def _install(self) -> None:
        self._catch.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", HitlboWarning)
        show_as_usual = warnings.showwarning

        def route(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
            mine = [texts for thread, texts in self._collectors if thread == threading.get_ident()]
            if mine and isinstance(message, HitlboWarning):
                mine[0].append(message.args[0])  # str() would drop the cause of a Message
            else:
                show_as_usual(message, category, *where, **more)

        warnings.showwarning = route


collecting_warnings = _WarningRouter().collecting
