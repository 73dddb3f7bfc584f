"""The Suggest button and its options. The search runs in the background, and can be cancelled."""

import threading
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls, notation
from hitlbo.panels.bench.recording import Offers, runs_named
from hitlbo.panels.session import Session, in_background


class Cancelled(Exception):
    """Raised inside the search, which then records nothing."""


class Suggesting(w.HBox):
    """The toolbar. `options` is a further row, which the caller places below it."""

    def __init__(self, session: Session, offers: Offers) -> None:
        self._session, self._offers = session, offers
        self._stop: threading.Event | None = None
        self._latest: tuple[dict[str, Any], list[int]] = ({}, [])
        self.button = controls.button("Suggest", session.guard(self._suggest), primary=True)
        self.count = controls.styled(controls.text_field("Runs", "4"), "hl-inline", "hl-count")
        self.source = controls.styled(controls.choice("Source", []), "hl-inline")
        self.batch = controls.text_field("Batch name", placeholder="optional")
        self.fixed = controls.text_field("Keep fixed", placeholder="e.g. temperature = 60; solvent = THF")
        self.shared = controls.text_field("One value for the whole batch", placeholder="e.g. temperature")
        self.options = controls.row(
            [controls.styled(field, "hl-wide") for field in (self.batch, self.fixed, self.shared)]
        )
        self.progress = w.FloatProgress(max=1)
        self._busy = controls.row([self.progress, controls.button("Cancel", self._cancel)])
        controls.show(self._busy, False)
        super().__init__(
            [self.button, self.count, self.source, controls.disclosure("Options", self.options), self._busy]
        )
        controls.styled(self, "hl-row", "hl-grow", "hl-centred")
        session.on_change(self._follow)

    def _follow(self) -> None:
        sources = self._session.optimizer.sources
        controls.set_options(self.source, [("best value for the cost", ""), *((s.name, s.name) for s in sources)])
        controls.show(self.source, len(sources) > 1)

    def _request(self) -> dict[str, Any]:
        return {
            "n": notation.counting_number(self.count.value, "The number of runs"),
            "source": self.source.value or None,
            "batch": self.batch.value.strip() or None,
            "fixed": notation.NAMED_TEXTS.read(self.fixed.value) if self.fixed.value.strip() else None,
            "shared": notation.split(self.shared.value),
        }

    def _suggest(self) -> None:
        if self._stop is not None:
            return
        request, (earlier, ids) = self._request(), self._latest
        # The second click of two, or a deliberate one: only the person can tell.
        if request == earlier and set(ids) <= set(self._session.optimizer.pending["id"]):
            self._session.banner.add(f"Waiting for the results of {runs_named(ids)}.", "info")
            self._offers.make({f"Add {request['n']} more": lambda: self._start(request)})
        else:
            self._start(request)

    def _start(self, request: dict[str, Any]) -> None:
        if self._stop is None:
            self._stop = stop = threading.Event()
            self._session.banner.clear()
            self._offers.make({})
            self.progress.value = 0
            controls.show(self._busy, True)
            in_background(lambda: self._search(request, stop))

    def _search(self, request: dict[str, Any], stop: threading.Event) -> None:
        def report(fraction: float) -> None:
            if stop.is_set():
                raise Cancelled
            if abs(fraction - self.progress.value) >= 0.02:  # each change is a message to the page
                self.progress.value = fraction

        banner = self._session.banner
        with banner.catching():
            try:
                ids = self._session.optimizer.ask(**request, progress=report)["id"].tolist()
                self._announce(request, ids)
            except Cancelled:
                banner.say("Cancelled. No run was added.", "info")
            finally:
                self._stop = None
                controls.show(self._busy, False)

    def _announce(self, request: dict[str, Any], ids: list[int]) -> None:
        if not set(ids) & set(self._session.optimizer.pending["id"]):
            raise HitlboError(f"The batch {request['batch']!r} is finished. Give a new name under Options, or none.")
        self._latest = (request, ids)
        self._session.banner.say(f"Suggested {runs_named(ids)}. Type what you measure, then press Save.", "info")

    def _cancel(self) -> None:
        if stop := self._stop:
            stop.set()
