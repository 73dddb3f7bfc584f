"""The method, in a paragraph."""

from __future__ import annotations

from hitlbo.problem import Categorical, Method
from hitlbo.report.plates import plates_of
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.text import counted, listed


def methods_text(snapshot: Snapshot, suspects: int, version: str) -> str:
    """A paragraph for a paper or thesis, which says only what applies to this campaign."""
    method, seed = snapshot.definition.method, snapshot.definition.seed
    modelled = [measure.name for measure in snapshot.modelled]
    names = listed(modelled)
    cheap = [source.name for source in snapshot.sources if not source.primary]
    sentences = [f"The campaign was kept with hitlbo {version} (random seed {seed}) for Bayesian optimisation."]
    if len(modelled) > 1 and method.objective_model == "independent":
        sentences.append(f"A Gaussian process modelled each of {names} independently.")
    else:
        sentences.append(f"One Gaussian process modelled {names}{' across all sources' if cheap else ''}.")
    sentences += _prior_knowledge(snapshot)
    if suspects:
        sentences.append(f"It gave little weight to {counted(suspects, 'outlying value')}, marked as suspect.")
    sentences.append(f"After an opening design, its suggestions were chosen by {_score(snapshot, method)}.")
    if snapshot.limits:
        limits = listed([limit.name for limit in snapshot.limits])
        sentences.append(f"The choice took into account the chance of meeting the limits on {limits}.")
    if cheap:
        sentences.append(_cheap_sources(snapshot, method, cheap))
    if own := sum(run.planned is None for run in snapshot.finished):
        sentences.append(f"Runs chosen by other means: {own} of {len(snapshot.finished)}.")
    sentences.append("The best recipes are those that the model rates highest, of those tried that are still allowed.")
    sentences.append("Likely ranges are the model's 90% intervals.")
    return " ".join(sentences)


def _score(snapshot: Snapshot, method: Method) -> str:
    if len(snapshot.objectives) == 1:
        return "expected improvement"
    approximated = ", in its Gaussian approximation" if method.eipv == "gaussian" else ""
    return f"expected improvement in Pareto volume{approximated} (Shah and Ghahramani, 2016)"


def _cheap_sources(snapshot: Snapshot, method: Method, cheap: list[str]) -> str:
    choice = f"The choice between {snapshot.primary.name} and the cheaper {listed(cheap)} was made by"
    if method.gate == "off":
        return f"{choice} multi-fidelity optimisation, as value for cost."
    changes = ["with an added probing step"] if method.gate == "probing" else []
    changes += ["extended to several objectives"] if len(snapshot.objectives) > 1 else []
    paper = "robust multi-fidelity optimisation (Mikkola, Martinelli, Filstroff and Kaski, 2023)"
    return f"{choice} {paper}{', ' if changes else ''}{listed(changes)}."


def _prior_knowledge(snapshot: Snapshot) -> list[str]:
    """What the model was given besides this campaign's results."""
    sentences = {
        "The logarithm of {} was modelled.": [m.name for m in snapshot.modelled if m.log],
        "The data decided whether to model {} on a log scale.": [m.name for m in snapshot.modelled if m.log is None],
        "The values of {} were calculated, not measured.": [m.name for m in snapshot.measures if m.known],
        "The levels of {} were described by molecular descriptors, computed from their SMILES with RDKit.": [
            p.name for p in snapshot.parameters if isinstance(p, Categorical) and p.smiles
        ],
        "The model allowed for differences by {}.": [context.name for context in snapshot.contexts],
        "The model allowed for differences between {}.": ["plates"] if len(plates_of(snapshot)) > 1 else [],
        "It also drew on earlier work ({}), as far as that agreed with this campaign's results.": [
            earlier.name for earlier in snapshot.record.earlier
        ],
    }
    return [sentence.format(listed(names)) for sentence, names in sentences.items() if names]
