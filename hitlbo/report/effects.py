"""What matters: each parameter's effect on a result, with its size, its range and its direction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from hitlbo.insight import Effect
from hitlbo.problem import Numeric
from hitlbo.report.estimated import Estimated
from hitlbo.report.estimates import predicted, summary_of, unbelievable
from hitlbo.report.markup import caption, caution, fragment, paragraph, verdict
from hitlbo.report.screen import aliases_note, held_already, was_screened
from hitlbo.report.snapshot import Measure, Setting, Snapshot
from hitlbo.report.text import cell, number_to_scale, with_unit

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

MOST_BARS = 12
TRENDS = {"rises": "it rises with more", "falls": "it falls with more", "peaks": "it peaks within the range"}


class Bar(NamedTuple):
    """One parameter's effect and its likely range, as shares of the longest."""

    name: str
    share: float
    low: float
    high: float
    text: str
    verdict: str


def ranked(snapshot: Snapshot, effects: Sequence[Effect], measure: Measure) -> list[Effect]:
    """Those on one result, the largest first. A parameter that is held at one value has none."""
    names = {one.name for one in (*snapshot.varied, *snapshot.contexts)}
    own = [effect for effect in effects if effect.objective == measure.name and effect.parameter in names]
    return sorted(own, key=lambda effect: -max(effect.effect, effect.average_effect))


def ranked_settings(snapshot: Snapshot, effects: Sequence[Effect], measure: Measure) -> list[Setting]:
    places = {effect.parameter: place for place, effect in enumerate(ranked(snapshot, effects, measure))}
    return sorted(snapshot.varied, key=lambda setting: places.get(setting.name, len(places)))


def effects_html(optimizer: Optimizer, measure: Measure) -> Markup:
    """A bar and a verdict for each parameter's effect on one result. After a screen, none is left out."""
    snapshot = Snapshot.of(optimizer)
    if not (own := ranked(snapshot, summary_of(optimizer).effects(), measure)):
        return verdict("There are too few results yet to say what matters.")
    doubt = f"The model cannot predict {measure.name} yet, so a pattern in its curves and map may be only chance."
    warning = caution(doubt if unbelievable(optimizer, [measure]) else "")
    if not any(effect.importance for effect in own):
        return verdict("Nothing seems to matter so far.") + warning
    shown = bars(optimizer, measure)[: None if was_screened(snapshot) else MOST_BARS]
    subject = snapshot.estimated(measure).subject
    recipe = "the best recipe" if snapshot.objectives else "the recipe furthest inside the limits"
    lead = f"What moves {subject} at {recipe}, as each parameter alone crosses its range:"
    smaller = f"The other {len(own) - len(shown)} have smaller effects." if len(own) > len(shown) else ""
    notes = " ".join(filter(None, [smaller, aliases_note(snapshot), held_already(snapshot)]))
    return paragraph(lead) + fragment("bars", shown) + caption(notes) + warning


def bars(optimizer: Optimizer, measure: Measure) -> list[Bar]:
    snapshot = Snapshot.of(optimizer)
    own = ranked(snapshot, summary_of(optimizer).effects(), measure)
    longest = max((effect.effect_high for effect in own), default=0) or 1
    return [
        Bar(
            name=effect.parameter,
            share=effect.effect / longest,
            low=effect.effect_low / longest,
            high=effect.effect_high / longest,
            text=_size(effect, snapshot.estimated(measure), longest) + _direction(optimizer, effect, measure),
            verdict=_judgement(effect),
        )
        for effect in own
    ]


def _size(effect: Effect, estimated: Estimated, longest: float) -> str:
    """Such as "About 24 points (19 to 29)"."""
    ends = (effect.effect_low, effect.effect, effect.effect_high)
    scale = estimated.factor * max(effect.effect_high, longest / 10)
    low, middle, high = (number_to_scale(estimated.factor * end, scale) for end in ends)
    size = "About " + with_unit(middle, "points" if estimated.unit == "%" else estimated.unit)
    return size + (f" ({low} to {high})" if low != high else "")


def _direction(optimizer: Optimizer, effect: Effect, measure: Measure) -> str:
    """The end of the sentence, such as "; DMF is best."."""
    snapshot = Snapshot.of(optimizer)
    parameter = snapshot.definition.parameter[effect.parameter]
    if effect.trend != "":
        return f"; {TRENDS[effect.trend] if isinstance(parameter, Numeric) else f'{cell(effect.trend)} is best'}."
    if effect.verdict != "Matters." or not isinstance(parameter, Numeric):
        return "."
    # Runs at the ends of a range, as in a screen, say which end is higher long before they say what lies between.
    ends = optimizer.effects(parameter.name).iloc[[0, -1]]
    low, _, high = predicted(snapshot, ends, measure)
    for higher, lower in ((0, 1), (1, 0)):
        if low[higher] > high[lower]:
            better, worse = (
                with_unit(cell(ends[parameter.name].iloc[end], 6), parameter.unit) for end in (higher, lower)
            )
            return f"; it is higher at {better} than at {worse}."
    return "."


def _judgement(effect: Effect) -> str:
    elsewhere = effect.verdict == "Matters." and effect.average_effect > 2 * effect.effect
    return "Matters, and more at other recipes." if elsewhere else effect.verdict
