"""The method, in a paragraph."""

from __future__ import annotations

from collections import Counter

from hitlbo import tuning
from hitlbo.problem import Categorical
from hitlbo.report.origins import Origin, origin_of, purpose_of
from hitlbo.report.plates import plates_of
from hitlbo.report.recommended import priorities_in_words
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import counted, listed


def methods_text(snapshot: Snapshot, suspects: int, version: str, has_window: bool) -> str:
    """A paragraph for a paper or thesis, which says only what applies to this campaign."""
    sentences = [
        f"The campaign was kept with hitlbo {version} (random seed {snapshot.definition.seed}).",
        *_origins(snapshot),
        *_model(snapshot, suspects),
        *_prior_knowledge(snapshot),
        *_search(snapshot),
        *_answers(snapshot, has_window),
    ]
    return " ".join(sentences)


def _origins(snapshot: Snapshot) -> list[str]:
    counts = Counter(origin_of(run, snapshot.definition.settings) for run in snapshot.finished)
    parts = [f"{counts[one]} {_singular(one) if counts[one] == 1 else one.value}" for one in Origin if counts[one]]
    return [f"Of {counted(counts.total(), 'run')} done, {listed(parts)}."] if parts else []


def _singular(origin: Origin) -> str:
    return "was a repeat, control or blank" if origin is Origin.REPEAT else origin.value.replace("were", "was")


def _model(snapshot: Snapshot, suspects: int) -> list[str]:
    if not (told := [measure.name for measure in snapshot.told]):
        return []
    sources = " across all sources" if len(snapshot.sources) > 1 else ""
    sentences = [
        f"An ensemble of Gaussian processes modelled {listed(told)}{sources}.",
        "Its kernel was a squared exponential plus an additive trend, and its hyperparameters were drawn from their "
        "posterior by sequential Monte Carlo (Del Moral, Doucet and Jasra, 2006).",
    ]
    goals = [goal for goal in snapshot.objectives if goal in snapshot.told]
    if len(goals) > 1 and snapshot.definition.method.objective_model != "independent":
        sentences.append("It allowed for correlation between the objectives.")
    if any(reading.bound for run in (*snapshot.measured, *snapshot.cheap) for reading in run.readings.values()):
        sentences.append("Readings given as bounds were treated as censored.")
    if suspects:
        sentences.append(f"It gave little weight to {counted(suspects, 'outlying value')}, marked as suspect.")
    if any(run.status == "infeasible" for run in snapshot.finished):
        sentences.append("A probit classifier learned from the infeasible runs which conditions can be run.")
    return sentences


def _prior_knowledge(snapshot: Snapshot) -> list[str]:
    """What the model was given besides this campaign's results."""
    earlier, numbers = snapshot.record.earlier, [m for m in snapshot.told if not snapshot.estimated(m).is_chance]
    sentences = {
        "The logarithm of {} was modelled.": [m.name for m in numbers if m.log],
        "The data decided how far to put {} on a log scale.": [m.name for m in numbers if m.log is None],
        "An ordinal probit likelihood was used for {}.": [m.name for m in snapshot.told if m not in numbers],
        "The values of {} were calculated, not measured.": [m.name for m in snapshot.measures if m.known or m.formula],
        "The levels of {} were described by molecular descriptors, computed from their SMILES with RDKit.": [
            p.name for p in snapshot.parameters if isinstance(p, Categorical) and p.smiles
        ],
        "The model allowed for differences by {}.": [context.name for context in snapshot.contexts],
        "The model allowed for differences between {}.": ["plates"] if len(plates_of(snapshot)) > 1 else [],
        "It also drew on earlier work ({}), as far as that agreed with this campaign's results.": [
            one.name for one in earlier if not one.expects
        ],
        "It also drew on prior beliefs ({}), as far as the results bore them out.": [
            one.name for one in earlier if one.expects
        ],
    }
    return [sentence.format(listed(names)) for sentence, names in sentences.items() if names]


def _search(snapshot: Snapshot) -> list[str]:
    """Only if the search has chosen a run, done or waiting."""
    purposes, sentences = {purpose_of(run) for run in snapshot.runs}, []
    if Origin.SOUGHT in purposes and snapshot.objectives:
        sentences.append(f"As the campaign is now set up, the search scores a recipe by {_score(snapshot)}.")
        if snapshot.limits:
            limits = listed([limit.name for limit in snapshot.limits])
            sentences.append(f"It takes into account the chance of meeting the limits on {limits}.")
    if len(snapshot.sources) > 1 and purposes & {Origin.SOUGHT, Origin.CHEAP}:
        sentences.append(_cheap_sources(snapshot))
    return sentences


def _score(snapshot: Snapshot) -> str:
    sampling = "Thompson sampling (Thompson, 1933)"
    if snapshot.definition.across or snapshot.banded:
        return f"its improvement in draws from the model, a form of {sampling}"
    if snapshot.has_priorities:
        score = "expected improvement in desirability"
    elif len(snapshot.objectives) == 1:
        score = "expected improvement"
    else:
        approximated = ", in its Gaussian approximation" if snapshot.definition.method.eipv == "gaussian" else ""
        score = f"expected improvement in Pareto volume{approximated} (Shah and Ghahramani, 2016)"
    return f"{score}, and fills a batch beyond its first {tuning.SCORED_RUNS} runs by {sampling}"


def _cheap_sources(snapshot: Snapshot) -> str:
    gate, cheap = snapshot.definition.method.gate, [source.name for source in snapshot.sources if not source.primary]
    choice = f"Where no source was named, the choice between {snapshot.primary.name} and the cheaper {listed(cheap)}"
    if gate == "off":
        return f"{choice} was made by multi-fidelity optimisation, as value for cost."
    changes = ["with an added probing step"] if gate == "probing" else []
    changes += ["extended to several objectives"] if len(snapshot.objectives) > 1 else []
    paper = "robust multi-fidelity optimisation (Mikkola, Martinelli, Filstroff and Kaski, 2023)"
    return f"{choice} was made by {paper}{', ' if changes else ''}{listed(changes)}."


def _answers(snapshot: Snapshot, has_window: bool) -> list[str]:
    sentences = [f"A recipe was judged by its {one.by} over every {one.name}." for one in snapshot.definition.across]
    if snapshot.banded:
        sentences.append(f"A recipe was judged over the tolerance of {listed([one.name for one in snapshot.banded])}.")
    if snapshot.objectives:
        sentences.append("The best recipes are those that the model rates highest, of those tried and still allowed.")
    if snapshot.has_priorities:
        sentences.append(
            "The recommended recipe has the highest expected desirability (Derringer and Suich, 1980), "
            f"by {priorities_in_words(snapshot)}."
        )
    if has_window:
        sentences.append(
            "The operating window is the largest box found that meets the specification throughout, in the stated "
            "share of joint draws from the model."
        )
    return [*sentences, "Likely ranges are the model's 90% intervals."]
