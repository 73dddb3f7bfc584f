"""The questions of the Insight part whose answers are words, with at most one chart."""

from __future__ import annotations

from collections.abc import Callable

import ipywidgets as w

from hitlbo.insight import Trust
from hitlbo.panels.charts.figure import LiveChart
from hitlbo.panels.charts.recipe import RecipeCard
from hitlbo.panels.controls import choice, column, show
from hitlbo.panels.insight.common import awaited, following_choice, halves, measure_choice, rerun_on_choice
from hitlbo.panels.session import Session
from hitlbo.report import answers
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.checks import source_chart, validation_chart
from hitlbo.report.estimates import recipes_of, summary_of, suspects_of, unbelievable
from hitlbo.report.generality import generality_html, judging_html, recipes_html
from hitlbo.report.markup import verdict
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import counted

BATCH_SIZES = (1, 2, 4, 8, 12, 24, 48)


def go_on_or_stop(session: Session) -> w.Widget:
    """The gain to expect from another batch, of a size to choose."""
    optimizer, answer = session.optimizer, awaited()
    size = choice("Another batch of", [(counted(runs, "run"), runs) for runs in BATCH_SIZES])
    size.value = answers.USUAL_BATCH
    session.on_change(lambda: show(size, bool(session.state.objectives)))

    def compute() -> str:
        runs = size.value
        return answers.outlook_html(
            Snapshot.of(optimizer), summary_of(optimizer).outlook(runs), runs, unbelievable(optimizer)
        )

    rerun_on_choice(session.on_model(compute, lambda html: setattr(answer, "value", html)), size)
    return column([size, answer])


def believe_the_model(session: Session) -> w.Widget:
    """Each result against what the model predicts without it, and a verdict."""
    optimizer = session.optimizer
    measure = following_choice(session, "Check", lambda snapshot: [(m.name, m) for m in snapshot.told])

    def compute() -> tuple[str, Chart | None]:
        snapshot, suspects = Snapshot.of(optimizer), suspects_of(optimizer)
        summary = summary_of(optimizer)
        words = answers.reliability_html(summary.reliability()) + answers.suspects_html(snapshot, suspects)
        words += answers.shifts_html(snapshot, summary.shifts())
        if measure.value is None:
            return words, None
        return words, validation_chart(snapshot, optimizer.cross_validate(), measure.value, suspects)

    return _words_beside_chart(session, measure, compute)


def worth_the_cheap_source(session: Session) -> w.Widget:
    """How well each cheap source agrees with the primary, and a verdict."""
    optimizer = session.optimizer
    reading = following_choice(
        session, "Compare", lambda snapshot: [(f"{m.name} on {s}", (s, m)) for s, m in snapshot.cheap_readings]
    )

    def compute() -> tuple[str, Chart | None]:
        snapshot, chosen = Snapshot.of(optimizer), reading.value
        words = answers.trust_html(snapshot, summary_of(optimizer).trust())
        if chosen is None:
            return words, None
        source, measure = chosen
        return words, source_chart(snapshot, optimizer.compare_sources(), source, measure, suspects_of(optimizer))

    return _words_beside_chart(session, reading, compute)


def carried_over(session: Session) -> w.Widget:
    """How well each earlier campaign agrees with this one, and a verdict."""
    return _of_earlier(session, answers.earlier_html)


def borne_out(session: Session) -> w.Widget:
    """What was believed, and how well the results agree."""
    return _of_earlier(session, answers.beliefs_html)


def how_general(session: Session) -> w.Widget:
    """The leading recipes on each level of an `Across`."""
    optimizer, answer, measure = session.optimizer, awaited(), measure_choice(session, "Show")

    def compute() -> str:
        snapshot, table = Snapshot.of(optimizer), summary_of(optimizer).generality()
        maps = table and generality_html(snapshot, table, recipes_of(optimizer), measure.value)
        if table is None or not maps:
            return verdict("There are too few results yet to compare recipes.")
        return judging_html(snapshot) + maps + recipes_html(snapshot, table, summary_of(optimizer).standings())

    rerun_on_choice(session.on_model(compute, lambda html: setattr(answer, "value", html)), measure)
    return column([measure, answer])


def _of_earlier(session: Session, html_of: Callable[[Snapshot, list[Trust]], str]) -> w.Widget:
    optimizer, answer = session.optimizer, awaited()

    def compute() -> str:
        snapshot = Snapshot.of(optimizer)
        return html_of(snapshot, summary_of(optimizer).trust()) if snapshot.record.earlier else ""

    session.on_model(compute, lambda html: setattr(answer, "value", html))
    return answer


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
