"""The Suggest button and its options. The search runs in the background, and can be cancelled."""

import threading
from typing import Any

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.bench.batch_options import BatchOptions
from hitlbo.panels.bench.recording import Offers, runs_named
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session, in_background
from hitlbo.panels.typed import counting_number

LISTED = "Type what you measure, then press Save."
PLATED = "The map is under Print and plate map. Bring the reader's grid to Plate readings."


class Cancelled(Exception):
    """Raised inside the search, which then records nothing."""


class Suggesting(w.HBox):
    """The toolbar. `options` is a further row, which the caller places below it."""

    def __init__(self, session: Session, offers: Offers) -> None:
        self._session, self._offers = session, offers
        self._stop: threading.Event | None = None
        self._latest: tuple[dict[str, Any], list[int]] = ({}, [])
        self.button = controls.button("Suggest", session.guard(self._suggest), primary=True)
        self._drafts = Drafts(session, "suggest")
        count = controls.styled(controls.text_field("Runs", "4"), "hl-inline", "hl-count")
        self.count = self._drafts.bind("runs", count)
        self.source = controls.styled(controls.choice("Source", []), "hl-inline")
        self.options = BatchOptions(session, self.count)
        self._toggle = controls.disclosure("Options", self.options)
        self.progress = w.FloatProgress(max=1)
        self._busy = controls.row([self.progress, controls.button("Cancel", self._cancel)])
        controls.show(self._busy, False)
        super().__init__([self.button, self.count, self.source, self._toggle, self._busy])
        controls.styled(self, "hl-row", "hl-grow", "hl-centred")
        session.on_change(self._follow)
        self._drafts.bind("source", self.source)
        self._toggle.observe(session.guard(lambda _: self._name_options()), "value")
        self._toggle.value = bool(self.options.drafts.typed)

    def _name_options(self) -> None:
        """Options that are folded away still hold, so the button says that there are some."""
        self.options.make_fields()
        count = 0 if self._toggle.value else len(self.options.drafts.typed)
        self._toggle.description = f"Options ({count} set)" if count else "Options"

    def _follow(self) -> None:
        sources = self._session.state.sources
        controls.set_options(self.source, [("best value for the cost", ""), *((s.name, s.name) for s in sources)])
        controls.show(self.source, len(sources) > 1)

    def _request(self) -> dict[str, Any]:
        n = counting_number(self.count.value, "The number of runs")
        return {"n": n, "source": self.source.value or None, **self.options.request()}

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
        name = request.get("batch")
        if name and any(run.batch == name for run in self._session.optimizer.snapshot().runs):
            raise HitlboError(f"There is a batch {name!r} already. Under Options, give another Batch name, or none.")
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
        self._latest = (request, ids)
        self._session.banner.say(f"Suggested {runs_named(ids)}. {PLATED if 'plate' in request else LISTED}", "info")

    def _cancel(self) -> None:
        if stop := self._stop:
            stop.set()
