"""A definition to JSON and back. Arguments at their default are left out."""

from typing import Any

from hitlbo.problem.constraints import Forbidden, Linear, Mixture
from hitlbo.problem.declaration import Declaration
from hitlbo.problem.definition import Definition
from hitlbo.problem.method import Method
from hitlbo.problem.objectives import Limit, Objective
from hitlbo.problem.parameters import Categorical, Context, Continuous, Discrete, Integer
from hitlbo.problem.sources import Source

LISTS = ("parameters", "objectives", "sources", "constraints")

_KINDS = {
    kind.__name__: kind
    for kind in (
        Continuous,
        Integer,
        Discrete,
        Categorical,
        Context,
        Objective,
        Limit,
        Source,
        Mixture,
        Linear,
        Forbidden,
    )
}


def encode(definition: Definition) -> dict[str, Any]:
    return {
        **{name: [_encode(declaration) for declaration in getattr(definition, name)] for name in LISTS},
        "candidates": definition.table,
        "labels": definition.labels,
        "budget": definition.budget,
        "method": definition.method.arguments(),
        "seed": definition.seed,
    }


def needs_format_2(definition: Definition) -> bool:
    """Whether the first release would refuse or misread this definition."""
    return any(objective.log is not None for objective in definition.objectives)


def decode(data: dict[str, Any]) -> Definition:
    """The lists are not checked against each other again: a stricter later version must still open the file."""
    table = data["candidates"]
    parameters, objectives, sources, constraints = (tuple(map(_decode, data[name])) for name in LISTS)
    return Definition(
        parameters,
        objectives,
        sources,
        constraints,
        table=None if table is None else {name: tuple(cells) for name, cells in table.items()},
        labels=tuple(data["labels"]),
        budget=data["budget"],
        method=Method(**data["method"]),
        seed=data["seed"],
    )


def _encode(declaration: Declaration) -> dict[str, Any]:
    data = {"kind": type(declaration).__name__, **declaration.arguments()}
    # JSON has only text keys, and does not tell a tuple from a list.
    if "descriptors" in data:
        data["descriptors"] = list(data["descriptors"].values())
    if "conditions" in data:
        data["conditions"] = {
            name: {"range" if isinstance(entry, tuple) else "among": entry}
            for name, entry in data["conditions"].items()
        }
    return data


def _decode(data: dict[str, Any]) -> Any:
    arguments = {name: value for name, value in data.items() if name != "kind"}
    if "descriptors" in data:
        arguments["descriptors"] = dict(zip(data["levels"], data["descriptors"], strict=True))
    if "conditions" in data:
        arguments["conditions"] = {
            name: tuple(entry["range"]) if "range" in entry else list(entry["among"])
            for name, entry in data["conditions"].items()
        }
    return _KINDS[data["kind"]](**arguments)
