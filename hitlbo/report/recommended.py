"""The one recipe that the priorities favour, and the priorities in words."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from hitlbo.insight import Recommendation
from hitlbo.report.best import best_columns, limits_note
from hitlbo.report.estimates import Suspects
from hitlbo.report.markup import caption, caution, fragment, pairs_html, paragraph, verdict
from hitlbo.report.paper import printable_parts
from hitlbo.report.snapshot import Goal, Snapshot
from hitlbo.report.text import cell, chance, listed, number, unit_of, with_unit

DIGITS = 6
DESIRABILITY = (
    "Desirability runs from 0, for a recipe that is of no use in some objective, to 1, for one that is good enough in "
    "all. An end that was not given is taken from the range of the best recipes."
)


def priorities_in_words(snapshot: Snapshot) -> str:
    """Such as "yield (weight 2, good enough at 90 %) and impurity (weight 1)"."""
    return listed([f"{goal.name} ({', '.join(_priority(goal))})" for goal in snapshot.objectives])


def why_recommended(recommendation: Recommendation) -> str:
    sure = f"Its chance of being the best of those tried is {chance(recommendation.chance_best)}."
    return f"{recommendation.why} {sure}"


def recommendation_html(snapshot: Snapshot, recommendation: Recommendation) -> Markup:
    """On a card: the recipe, its likely results, and what it gives up."""
    recipe, conditions = recommendation.recipe, recommendation.recipe.run.conditions
    settings = [snapshot.definition.parameter[name] for name in snapshot.definition.optimised]
    estimated = {goal.name: snapshot.estimated(goal) for goal in snapshot.objectives}
    likely = {
        own.name if own.is_chance else f"likely {own.heading}": own.likely(*recipe.likely[name])
        for name, own in estimated.items()
    }
    return (
        fragment("lead", f"Recommended: run {recipe.run.id}")
        + pairs_html({p.name: with_unit(cell(conditions.get(p.name), DIGITS), unit_of(p)) for p in settings})
        + pairs_html(likely)
        + caption(why_recommended(recommendation))
        + caution(limits_note([recipe]))
    )


def ranking_html(snapshot: Snapshot, ranking: Sequence[Recommendation], suspects: Suspects) -> Markup:
    """For the report: the recommended recipe and its runners-up."""
    first = ranking[0]
    names, conditions, outcome = best_columns(snapshot, [one.recipe for one in ranking], suspects)
    outcome += [
        ("desirability", [f"{one.desirability:.2f}" for one in ranking]),
        ("chance of being best", [chance(one.chance_best) for one in ranking]),
    ]
    return (
        verdict(why_recommended(first), f"Run {first.recipe.run.id}")
        + caution(limits_note([first.recipe]))
        + paragraph(f"The recipes tried were ranked by {priorities_in_words(snapshot)}.")
        + printable_parts(names, conditions, outcome)
        + caption(DESIRABILITY)
    )


def _priority(goal: Goal) -> list[str]:
    ends = {"of no use at": goal.reference, "good enough at": goal.good}
    declared = [f"{words} {with_unit(number(end), goal.unit)}" for words, end in ends.items() if end is not None]
    return [f"weight {number(goal.weight or 1)}", *declared]
