"""Typing that was never saved, and whose field has gone: its run was answered in another way, or the set-up changed."""

from contextlib import suppress
from functools import partial
from html import escape

import ipywidgets as w

from hitlbo.errors import HitlboError
from hitlbo.panels import controls
from hitlbo.panels.bench.recording import Offers
from hitlbo.panels.bench.typed_runs import RUN_FORM, TypedRuns, details, field_names
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.problem.runs import Run
from hitlbo.report.text import cell, counted, typed
from hitlbo.sheets import parse_number, unit_typed
from hitlbo.sheets.cells.text import says_no_value

MOST_SHOWN = 3


class Leftovers(w.VBox):
    """Each stays in view, over any reload, until it is saved or discarded."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._left: dict[int, dict[str, str]] = {}
        self._shown: object = None
        self.add_class("hl-column")
        session.on_change(self._follow)
        session.draft_store.listeners.append(self._follow)

    def _drafts(self, run_id: int) -> Drafts:
        return Drafts(self._session, f"{RUN_FORM}{run_id}")

    def _follow(self) -> None:
        forms = [form for form, held in self._session.draft_store.forms.items() if held and form.startswith(RUN_FORM)]
        ids = sorted(int(number) for form in forms if (number := form.removeprefix(RUN_FORM)).isdecimal())
        self._left = {run_id: texts for run_id in ids if (texts := self._left_of(run_id))}
        shown = (self._left, list(map(self._can_be_saved, self._left)))
        if shown != self._shown:
            self._shown = shown
            notices = [self._notice(run_id) for run_id in list(self._left)[:MOST_SHOWN]]
            self.children = [*notices, *([self._rest()] if len(self._left) > MOST_SHOWN else [])]
        controls.show(self, bool(self._left))

    def _waits(self, run_id: int) -> bool:
        run = self._session.state.by_id.get(run_id)
        return run is not None and run.status in ("pending", "partial")

    def _left_of(self, run_id: int) -> dict[str, str]:
        """What the record holds anyway is let go."""
        state, drafts = self._session.state, self._drafts(run_id)
        if self._waits(run_id):
            return {name: text for name, text in drafts.typed.items() if name not in field_names(state)}
        if run := state.record.run(run_id):
            drafts.update({name: None for name, text in drafts.typed.items() if _adds_nothing(run, name, text)})
        return drafts.typed

    def _can_be_saved(self, run_id: int) -> bool:
        state = self._session.state
        has_values = run_id in state.by_id and bool(state.by_id[run_id].readings)
        return has_values and not self._waits(run_id) and self._left[run_id].keys() <= field_names(state)

    def _notice(self, run_id: int) -> w.Widget:
        cause = "has other fields since the set-up changed" if self._waits(run_id) else "is no longer waiting"
        texts = ", ".join(f"{name} {text}" for name, text in self._left[run_id].items())
        words = f"Run {run_id} {cause}. Compare Results with what was typed here: {texts}."
        saving = {f"Correct run {run_id} to this": partial(self._save, run_id)} if self._can_be_saved(run_id) else {}
        offers = Offers(self._session)
        offers.make(saving | {"Discard it": partial(self._discard, [run_id])})
        message = w.HTML(f'<div class="hl-message hl-warning" role="status">{escape(words)}</div>')
        return controls.row([controls.styled(message, "hl-grow"), offers], "hl-centred")

    def _rest(self) -> w.Widget:
        offers = Offers(self._session)
        offers.make({f"Discard it for all {len(self._left)} runs": partial(self._discard, list(self._left))})
        more = controls.hint(f"There is such typing for {counted(len(self._left) - MOST_SHOWN, 'more run')}.")
        return controls.row([more, offers], "hl-centred")

    def _save(self, run_id: int) -> None:
        state, optimizer, texts = self._session.state, self._session.optimizer, self._left[run_id]
        values = {name: texts[name] for name in state.definition.measured if name in texts}
        own = details(state, texts) | values
        if "note" in own and (note := state.by_id[run_id].note):
            own["note"] = f"{note}; {own['note']}"
        if own:
            errors = {f"{name}_error": None for name in values if name in state.definition.numbers}
            optimizer.correct(run_id, own | errors, "typed beside the run", again=True, seen=state.version)
        cheap = TypedRuns(state, {run_id: texts}).rows
        cheap.pop(f"run {run_id}", None)
        if cheap:
            optimizer.tell(cheap, again=True, seen=optimizer.snapshot().version)
        self._discard([run_id])
        self._session.banner.say(f"Corrected run {run_id}. History keeps the old.")

    def _discard(self, ids: list[int]) -> None:
        for run_id in ids:
            self._drafts(run_id).update(dict.fromkeys(self._left.get(run_id, ())))
        self._session.banner.clear()
        self._follow()


def _adds_nothing(run: Run, name: str, text: str) -> bool:
    text = text.strip()
    if name == "note":
        return text in run.note
    if name not in run.conditions and says_no_value(text):
        return True
    recorded = cell(run.conditions[name]) if name in run.conditions else typed(run.readings.get(name))
    with suppress(HitlboError):
        return parse_number(text) == parse_number(recorded) and not unit_typed(text)
    return text.casefold() == recorded.casefold()
