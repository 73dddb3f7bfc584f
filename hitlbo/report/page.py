"""The report: one HTML file that needs no script, no network and no other file."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from functools import cache
from importlib.metadata import version
from itertools import combinations
from typing import TYPE_CHECKING

from markupsafe import Markup

from hitlbo.report import answers, best
from hitlbo.report.charts.chart import Chart
from hitlbo.report.charts.checks import source_chart, validation_chart
from hitlbo.report.charts.effects import can_be_mapped, effect_charts, held_as_in, map_chart, results_chart
from hitlbo.report.charts.parallel import parallel_chart
from hitlbo.report.charts.regret import regret_chart
from hitlbo.report.charts.svg import figures_html
from hitlbo.report.charts.tradeoffs import best_so_far_chart, limit_chart, pareto_chart
from hitlbo.report.charts.window import window_chart
from hitlbo.report.controls import controls_html
from hitlbo.report.definition import definition_html
from hitlbo.report.effects import effects_html, ranked, ranked_settings
from hitlbo.report.estimates import Estimates, held_run, recommendations, summary_of, unbelievable
from hitlbo.report.generality import generality_html, judging_html, recipes_html
from hitlbo.report.markup import TEMPLATES, caution, fragment, joined, paragraph, style_sheet, verdict
from hitlbo.report.methods import methods_text
from hitlbo.report.paper import printable, printable_parts
from hitlbo.report.plates import heat_map_html, plates_of
from hitlbo.report.recommended import ranking_html
from hitlbo.report.snapshot import Measure, Snapshot
from hitlbo.report.tables import history_html, runs_table
from hitlbo.report.text import listed, number
from hitlbo.report.window import USUAL_CHANCE, confirming_html, is_window_sought, specification, window_html

if TYPE_CHECKING:
    from hitlbo.optimizer import Optimizer

EFFECTS_PER_OBJECTIVE = 3
RECIPES_RANKED = 3
# If another window keeps writing, the last attempt stands.
ATTEMPTS = 3


def render(optimizer: Optimizer) -> str:
    """The whole report. It is written again if the campaign changes meanwhile, so that its parts agree."""
    for _ in range(ATTEMPTS):
        report = _Report(optimizer)
        page = report.page()
        if optimizer.snapshot().version == report.snapshot.version:
            break
    return page


class _Report:
    def __init__(self, optimizer: Optimizer) -> None:
        self.optimizer, self.snapshot, self.estimates = optimizer, Snapshot.of(optimizer), Estimates.of(optimizer)
        self.summary = summary_of(optimizer)
        self.suspects, self.unbelievable = self.estimates.suspects, unbelievable(optimizer)
        self._effects = cache(lambda *names: optimizer.effects(names))

    def page(self) -> str:
        snapshot, path, window = self.snapshot, self.optimizer.path, self._window()
        sections = {
            "Recommended recipe": self._recommended(),
            "Best runs": self._best(),
            answers.GENERAL: self._generality(),
            **({answers.WINDOW: window} if is_window_sought(snapshot) else {}),
            answers.GO_ON: self._outlook() if snapshot.measured else "",
            "Progress": figures_html(self._progress()),
            **(self._questions() if snapshot.measured else {}),
            answers.WINDOW: window,  # A key that is there already keeps its place.
            **self._other_knowledge(),
            "Plates": self._plates(),
            "Definition": definition_html(snapshot),
            "Methods": paragraph(methods_text(snapshot, len(self.suspects), version("hitlbo"), bool(window))),
            "Results": self._results(),
            "Pending runs": printable(runs_table(snapshot, snapshot.waiting)) if snapshot.waiting else "",
            "History": history_html(snapshot.history),
        }
        return TEMPLATES.get_template("page.html.j2").render(
            title=f"Campaign report: {path.stem}" if path else "Campaign report",
            style=style_sheet("shared.css") + style_sheet("page.css"),
            summary=self._summary(),
            sections=sections,
        )

    def _summary(self) -> str:
        snapshot, budget = self.snapshot, self.snapshot.definition.budget
        statuses = Counter(run.status for run in snapshot.runs).most_common()
        parts = listed([f"{count} {status}" for status, count in statuses])
        runs = f"Runs: {parts}" if statuses else "No runs yet"
        cost = number(snapshot.spent, 6) + ("" if budget is None else f" of a budget of {number(budget)}")
        priced = budget is not None or len(snapshot.sources) > 1
        return f"Written on {datetime.now():%Y-%m-%d at %H:%M}. {runs}." + (f" Cost spent: {cost}." if priced else "")

    def _recommended(self) -> Markup:
        ranking = recommendations(self.optimizer, RECIPES_RANKED)
        return ranking_html(self.snapshot, ranking, self.suspects) if ranking else Markup()

    def _best(self) -> Markup:
        snapshot, recipes = self.snapshot, self.estimates.best
        if not recipes:
            return verdict(best.why_no_best(snapshot))
        lead = "The best recipe tried" if len(snapshot.objectives) == 1 else "The recipes that no other beats"
        within = " within the limits" if snapshot.limits and not best.limits_note(recipes) else ""
        words = f"{lead}{within}, judged by the model so that one lucky reading does not win."
        return (
            paragraph(f"{words} {best.likely_note(snapshot, self.summary.shifts())}".strip())
            + caution(best.limits_note(recipes))
            + caution(best.disbelief(self.unbelievable))
            + printable_parts(*best.best_columns(snapshot, recipes, self.suspects))
            + best.molecules_html(snapshot, recipes)
        )

    def _progress(self) -> list[Chart]:
        snapshot, estimates, objectives = self.snapshot, self.estimates, self.snapshot.objectives
        if not objectives:
            return [limit_chart(snapshot, estimates, limit) for limit in snapshot.limits]
        charts = [best_so_far_chart(snapshot, estimates)] if len(objectives) == 1 else []
        charts += [parallel_chart(snapshot, estimates)] if len(objectives) > 2 else []
        pairs = [pareto_chart(snapshot, estimates, x, y) for x, y in combinations(objectives, 2)]
        first, *rest = charts + pairs
        return [first, regret_chart(snapshot, self.optimizer.progress(), self.unbelievable), *rest]

    def _outlook(self) -> Markup:
        runs = answers.USUAL_BATCH
        return answers.outlook_html(self.snapshot, self.summary.outlook(runs), runs, self.unbelievable)

    def _questions(self) -> dict[str, Markup]:
        optimizer, snapshot = self.optimizer, self.snapshot
        checks = optimizer.cross_validate()
        return {
            answers.BELIEVE: answers.reliability_html(self.summary.reliability())
            + answers.suspects_html(snapshot, self.suspects)
            + answers.shifts_html(snapshot, self.summary.shifts())
            + figures_html(validation_chart(snapshot, checks, m, self.suspects) for m in snapshot.told),
            answers.MATTERS: self._what_matters(),
        }

    def _what_matters(self) -> Markup:
        snapshot, importance = self.snapshot, self.summary.effects()
        known = [m for m in snapshot.by_rank if not m.known and ranked(snapshot, importance, m)]
        parts = (
            fragment("subtitle", m.name) + effects_html(self.optimizer, m) + figures_html(self._effect_charts(m))
            for m in known
        )
        return joined(parts) or effects_html(self.optimizer, snapshot.measures[0])

    def _effect_charts(self, measure: Measure) -> list[Chart]:
        snapshot = self.snapshot
        settings = ranked_settings(snapshot, self.summary.effects(), measure)
        curves = {setting.name: self._effects(setting.name) for setting in settings[:EFFECTS_PER_OBJECTIVE]}
        drawn = zip(effect_charts(snapshot, curves, measure), curves, strict=True)
        charts = [self._held(chart, name) for chart, name in drawn]
        if len(mapped := list(filter(can_be_mapped, settings))) > 1:
            x, y = mapped[:2]
            if chart := map_chart(snapshot, self._effects(x.name, y.name), x, y, measure):
                charts.append(self._held(chart, x.name, y.name))
        unsettable = snapshot.unsettable[:EFFECTS_PER_OBJECTIVE]
        return charts + [results_chart(snapshot, against, measure, self.suspects) for against in unsettable]

    def _held(self, chart: Chart, *shown: str) -> Chart:
        return held_as_in(chart, self.snapshot, held_run(self.optimizer, shown), shown)

    def _window(self) -> Markup:
        """That there is none is said only to someone who has sought one."""
        snapshot = self.snapshot
        if not (snapshot.measured and specification(snapshot)):
            return Markup()
        window = self.summary.window(USUAL_CHANCE)
        if not (window.ranges or is_window_sought(snapshot)):
            return Markup()
        words = fragment("box", "", window_html(snapshot, window, USUAL_CHANCE))
        chart = figures_html(filter(None, [window_chart(self.optimizer, window)]))
        return fragment("box", "figures", words + chart) + confirming_html(snapshot, window)

    def _generality(self) -> Markup:
        snapshot, table = self.snapshot, self.summary.generality()
        if table is None:
            return Markup()
        measures = [m for m in (*snapshot.objectives, *snapshot.limits) if not m.known]
        maps = joined(generality_html(snapshot, table, self.estimates.recipes, measure) for measure in measures)
        return judging_html(snapshot) + maps + recipes_html(snapshot, table, self.summary.standings())

    def _other_knowledge(self) -> dict[str, Markup]:
        """Cheap sources, beliefs and earlier campaigns."""
        snapshot, sections = self.snapshot, {}
        if len(snapshot.sources) > 1 and snapshot.measured:
            pairs = self.optimizer.compare_sources()
            charts = [source_chart(snapshot, pairs, *reading, self.suspects) for reading in snapshot.cheap_readings]
            sections[answers.WORTH_IT] = answers.trust_html(snapshot, self.summary.trust()) + figures_html(charts)
        if snapshot.record.earlier:
            sections[answers.BORNE_OUT] = answers.beliefs_html(snapshot, self.summary.trust())
            sections[answers.CARRIED_OVER] = answers.earlier_html(snapshot, self.summary.trust())
        return sections

    def _plates(self) -> Markup:
        maps = [
            heat_map_html(self.snapshot, title, runs, measure, self.suspects)
            for title, runs in plates_of(self.snapshot).items()
            for measure in self.snapshot.modelled
            if any(self.snapshot.reading(run, measure.name) for run in runs)
        ]
        return (fragment("box", "figures", joined(maps)) if maps else Markup()) + controls_html(self.snapshot)

    def _results(self) -> Markup:
        runs = self.snapshot.finished
        if not runs:
            return paragraph("There are no results yet.")
        return printable(runs_table(self.snapshot, runs, suspects=self.suspects), [run.status for run in runs])
