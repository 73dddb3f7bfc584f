"""Choosing the earlier campaigns that this one learns from."""

import io
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as w

from hitlbo import home
from hitlbo.errors import HitlboError
from hitlbo.panels import controls, files
from hitlbo.panels.drafts import Drafts
from hitlbo.panels.session import Session
from hitlbo.panels.setup.advice import LEARNING_ADVICE
from hitlbo.panels.setup.notation import read_pairs
from hitlbo.panels.setup.uploads.table import DECIMAL, MARKS, TAB
from hitlbo.problem.earlier import Earlier
from hitlbo.report.text import counted

NAME, COLUMNS, FILL, SPELLINGS = "Call it", "Columns to rename", "Values that it lacks", "Other spellings"
IGNORE = "ignore"
_EXAMPLES = {
    NAME: "its file's name",
    TAB: "if it has several",
    COLUMNS: f"e.g. Crop = yield; T = {IGNORE}",
    FILL: "e.g. time = 60",
    SPELLINGS: "e.g. solvent: DMSO (4) = DMSO",
}
_PURPOSE = (
    "Optional. Results of the same reaction on another substrate, say. They guide the search as far as they prove "
    "right, which the Insight tab shows."
)


class EarlierCampaigns(w.VBox):
    def __init__(self, session: Session) -> None:
        self._session, self._optimizer = session, session.optimizer
        session.banner.advice = LEARNING_ADVICE
        self._drafts = Drafts(session, "earlier campaign")
        self._last: tuple[str, bytes] | Path | None = None
        self._fields = {
            label: self._drafts.bind(
                label, controls.styled(controls.text_field(label, placeholder=example), "hl-option")
            )
            for label, example in _EXAMPLES.items()
        }
        self._decimal = self._drafts.bind(DECIMAL, controls.choice(DECIMAL, MARKS))
        self._again = controls.button("Try again", session.guard(self._learn))
        controls.show(self._again, False)
        options = controls.row([*self._fields.values(), self._decimal], "hl-more")
        self._options = controls.disclosure("If it is written differently…", options)
        self._nearby = controls.choice("Your campaigns", [("Choose one of your campaigns…", None)], visible=False)
        self._nearby.observe(session.guard(self._pick), "value")
        upload = files.upload_button(
            "Learn from a file", session.guard(self._receive), session.banner, accept=".hitlbo,.csv,.tsv,.txt,.xlsx"
        )
        self._list = controls.column([])
        super().__init__(
            [
                controls.section_title("Earlier campaigns"),
                controls.hint(_PURPOSE),
                self._list,
                controls.row([controls.styled(self._nearby, "hl-nearby"), upload, self._options, self._again]),
                options,
                session.banner,
            ]
        )
        controls.styled(self, "hl-column", "hl-card")
        session.on_change(self._follow)

    def _follow(self) -> None:
        record = self._optimizer.snapshot()
        self._list.children = [self._line(earlier) for earlier in record.earlier]
        beside = sorted(record.path.parent.glob(f"*{home.ENDING}")) if record.path else []
        others = [path for path in dict.fromkeys([*beside, *home.recent_campaigns()]) if path != record.path]
        options = [(path.stem if path in beside else f"{path.stem}, in {path.parent}", path) for path in others]
        controls.set_options(self._nearby, [self._nearby.options[0], *options])
        controls.show(self._nearby, bool(others))

    def _line(self, earlier: Earlier) -> w.HBox:
        def forget() -> None:
            if any(held.event == earlier.event for held in self._optimizer.snapshot().earlier):
                self._session.banner.say(self._optimizer.undo(earlier.event, again=True))

        about = w.HTML(f"<b>{escape(earlier.name)}</b>: {counted(len(earlier.runs), 'result')}")
        button = controls.styled(controls.button("Stop using it", self._session.guard(forget)), "hl-quiet")
        return controls.row([about, button], "hl-centred")

    def _pick(self, change: dict[str, Any]) -> None:
        if change["new"]:
            self._last, self._nearby.index = change["new"], 0
            self._learn()

    def _receive(self, name: str, content: bytes) -> None:
        self._last = name, content
        self._learn()

    def _learn(self) -> None:
        if self._last is None:
            return
        typed = {label: field.value.strip() for label, field in self._fields.items()}
        source: Path | io.BytesIO
        if isinstance(self._last, Path):
            source = self._last
        else:
            source = io.BytesIO(self._last[1])
            source.name = self._last[0]
            # A mended sheet then replaces itself. A campaign's file is recognised by what it holds.
            typed[NAME] = typed[NAME] or ("" if source.name.endswith(home.ENDING) else Path(source.name).stem)
        controls.show(self._again, True)
        try:
            learned = self._optimizer.learn_from(
                source,
                name=typed[NAME] or None,
                sheet=typed[TAB] or None,
                columns={old: None if new == IGNORE else new for old, new in _pairs(typed, COLUMNS).items()},
                levels=_spellings(_pairs(typed, SPELLINGS)),
                fill=_pairs(typed, FILL),
                decimal=self._decimal.value or None,
                again=True,
            )
        except HitlboError:
            self._options.value = True
            raise
        controls.show(self._again, False)
        self._last = None
        self._drafts.clear()
        self._session.banner.say(learned)


def _pairs(typed: dict[str, str], label: str) -> dict[str, str]:
    try:
        return read_pairs(typed[label]) if typed[label] else {}
    except HitlboError as refusal:
        raise HitlboError(refusal.message.after(f"“{label}”: ")) from None


def _spellings(pairs: dict[str, str]) -> dict[str, dict[str, str]]:
    levels: dict[str, dict[str, str]] = {}
    for place, meaning in pairs.items():
        name, colon, text = place.partition(":")
        if not colon:
            raise HitlboError(f"“{SPELLINGS}”: start with the parameter, as in solvent: {place} = {meaning}.")
        levels.setdefault(name.strip(), {})[text.strip()] = meaning
    return levels
