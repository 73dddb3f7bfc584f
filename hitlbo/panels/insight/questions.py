"""Go on or stop? Can I believe the model? Is the cheap source worth it?"""

from __future__ import annotations

from collections.abc import Callable

import ipywidgets as w

from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.charts.recipe import RecipeCard
from hitlbo.panels.controls import choice, column, show
from hitlbo.panels.insight.common import awaited, following_choice, halves, measure_choice, rerun_on_choice
from hitlbo.panels.session import Session
from hitlbo.report import answers
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.learned import source_chart, validation_chart
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import counted

BATCH_SIZES = (1, 2, 4, 8, 12, 24)


def go_on_or_stop(session: Session) -> w.Widget:
    """The gain to expect from another batch, of a size to choose."""
    optimizer, answer = session.optimizer, awaited()
    size = choice("Another batch of", [(counted(runs, "run"), runs) for runs in BATCH_SIZES])
    size.value = answers.USUAL_BATCH

    def compute() -> str:
        runs = size.value
        return answers.outlook_html(Snapshot.of(optimizer), optimizer.outlook(runs), runs)

    rerun_on_choice(session.on_model(compute, lambda html: setattr(answer, "value", html)), size)
    return column([size, answer])


def believe_the_model(session: Session) -> w.Widget:
    """Each result against what the model predicts without it, and a verdict."""
    optimizer, measure = session.optimizer, measure_choice(session, "Check")

    def compute() -> tuple[str, Chart]:
        chart = validation_chart(optimizer.cross_validate(), measure.value)
        return answers.reliability_html(optimizer.reliability()), chart

    return _words_beside_chart(session, measure, compute)


def worth_the_cheap_source(session: Session) -> w.Widget:
    """How well each cheap source agrees with the primary, and a verdict."""
    optimizer = session.optimizer
    reading = following_choice(
        session, "Compare", lambda snapshot: [(f"{m.name} on {s}", (s, m)) for s, m in snapshot.cheap_readings]
    )

    def compute() -> tuple[str, Chart | None]:
        chosen, words = reading.value, answers.trust_html(optimizer.trust())
        return words, source_chart(Snapshot.of(optimizer), optimizer.compare_sources(), *chosen) if chosen else None

    return _words_beside_chart(session, reading, compute)


def _words_beside_chart(
    session: Session, dropdown: w.Dropdown, compute: Callable[[], tuple[str, Chart | None]]
) -> w.Widget:
    words, card = awaited(), RecipeCard(session)
    view = LiveChart(card.pick)
    both = halves([words], [dropdown, view, card])

    def present(answer: tuple[str, Chart | None]) -> None:
        words.value, chart = answer
        show(both.children[1], chart is not None)
        if chart:
            view.draw(chart)

    show(both.children[1], False)
    rerun_on_choice(session.on_model(compute, present), dropdown)
    return both
