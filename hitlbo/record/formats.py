"""The oldest file format that can hold an event. A file stays in format 1, which every version reads, while it can."""

from collections.abc import Iterator

from hitlbo.problem.encoding import features_of
from hitlbo.record.events import Event

# What each format added. Whatever an earlier release would refuse or misread gets a line under the newest: a kind of
# "event", a key of a "payload", a field of a "run", a kind of declaration, or one argument of a declaration.
ADDED_IN = {
    2: {
        "event.learned",
        *("payload.layout", "payload.rename_levels", "payload.skips_ids"),
        *("run.well", "run.control", "run.blank"),
        *("Derived", "Stocks", "Categorical.smiles"),
        *("Objective.known", "Objective.log", "Limit.known", "Limit.log"),
        *(f"{kind}.only_if" for kind in ("Continuous", "Integer", "Discrete", "Categorical", "Context")),
    },
    3: {
        *("event.finished", "run.finished"),
        "run.beside",
        *("event.believed", "event.forgot"),
        *("payload.control_recipes", "payload.aim"),
        *("Grade", "Measured", "Across", "no Objective"),
        *("Objective.good", "Objective.weight", "Objective.formula", "Limit.formula"),
        *(f"{kind}.tolerance" for kind in ("Continuous", "Integer", "Discrete")),
        *(f"Stocks.{key}" for key in ("by_level", "always", "smallest", "wells", "well_holds", "source_plate")),
    },
}
NEWEST_FORMAT = max(ADDED_IN)


def format_of(event: Event) -> int:
    used = set(features_in(event))
    return max((number for number, added in ADDED_IN.items() if used & added), default=1)


def features_in(event: Event) -> Iterator[str]:
    yield f"event.{event.kind}"
    yield from (f"payload.{key}" for key in event.payload)
    yield from (f"run.{field}" for change in event.changes for field in change)
    if "definition" in event.payload:
        yield from features_of(event.payload["definition"])
