"""A definition to JSON and back. Arguments at their default are left out."""

from collections.abc import Iterator, Mapping
from typing import Any

from hitlbo.problem.declarations.constraints import Forbidden, Linear, Mixture
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.grades import Grade
from hitlbo.problem.declarations.method import Method
from hitlbo.problem.declarations.objectives import Limit, Measured, Objective
from hitlbo.problem.declarations.parameters import Across, Categorical, Context, Continuous, Discrete, Integer
from hitlbo.problem.declarations.sources import Source
from hitlbo.problem.declarations.stocks import Stocks
from hitlbo.problem.definition import Definition
from hitlbo.problem.formulas.derived import Derived

# The key of each list in the file, and its attribute in a definition.
_LISTS = {"parameters": "declared", "objectives": "objectives", "sources": "sources", "constraints": "constraints"}
_PARAMETERS = (Continuous, Integer, Discrete, Categorical, Across, Context, Derived)
_RESPONSES = (Objective, Limit, Measured, Grade)
_KINDS = {kind.__name__: kind for kind in (*_PARAMETERS, *_RESPONSES, Source, Mixture, Linear, Forbidden, Stocks)}


def encode(definition: Definition) -> dict[str, Any]:
    return {
        **{key: [_encode(declaration) for declaration in getattr(definition, name)] for key, name in _LISTS.items()},
        "candidates": definition.table,
        "labels": definition.labels,
        "budget": definition.budget,
        "method": definition.method.arguments(),
        "seed": definition.seed,
    }


def features_of(data: dict[str, Any]) -> Iterator[str]:
    """Each kind of declaration and each argument that an encoded definition uses, as in "Stocks" and "Stocks.drop"."""
    for declaration in (*(item for key in _LISTS for item in data[key]), {"kind": "Method", **data["method"]}):
        yield declaration["kind"]
        yield from (f"{declaration['kind']}.{argument}" for argument in declaration)
    if all(item["kind"] != "Objective" for item in data["objectives"]):
        yield "no Objective"


def decode(data: dict[str, Any]) -> Definition:
    """The lists are not checked against each other again: a stricter later version must still open the file."""
    table = data["candidates"]
    lists: dict[str, Any] = {name: tuple(map(_decode, data[key])) for key, name in _LISTS.items()}
    return Definition(
        **lists,
        table=None if table is None else {name: tuple(cells) for name, cells in table.items()},
        labels=tuple(data["labels"]),
        budget=data["budget"],
        method=Method(**data["method"]),
        seed=data["seed"],
    )


def encode_choices(by_name: Mapping[str, Any]) -> dict[str, Any]:
    """A combination, or what a belief expects. A direction stays a word."""
    return {
        name: choices if isinstance(choices, str) else {"range" if isinstance(choices, tuple) else "among": choices}
        for name, choices in by_name.items()
    }


def decode_choices(data: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: held if isinstance(held, str) else tuple(held["range"]) if "range" in held else held["among"]
        for name, held in data.items()
    }


def _encode(declaration: Declaration) -> dict[str, Any]:
    data = {"kind": type(declaration).__name__, **declaration.arguments()}
    # JSON has only text keys, and does not tell a tuple from a list.
    for key, value in data.items():
        if key == "descriptors":
            data[key] = list(value.values())
        elif key == "smiles":
            data[key] = list(value.items())
        elif key in ("conditions", "only_if"):
            data[key] = encode_choices(value)
        elif key in ("formula", "known") and isinstance(value, dict):
            data[key] = {name: list(values.items()) for name, values in value.items()}
    if isinstance(declaration, Stocks):
        data |= _encode_stocks(declaration.concentrations)
    if isinstance(declaration, Categorical) and declaration.computed:
        data["computed"] = declaration.computed
    return data


def _encode_stocks(concentrations: dict[str, Any]) -> dict[str, Any]:
    """An amount with a stock for each level has the name of its choice in place of a number."""
    chosen = {name: next(iter(given.items())) for name, given in concentrations.items() if isinstance(given, dict)}
    choices = {name: choice for name, (choice, _) in chosen.items()}
    by_level = {name: list(stocks.items()) for name, (_, stocks) in chosen.items()}
    return {"concentrations": concentrations | choices, "by_level": by_level} if chosen else {}


def _decode(data: dict[str, Any]) -> Any:
    arguments = {name: value for name, value in data.items() if name not in ("kind", "by_level")}
    for key, value in data.items():
        if key == "by_level":
            plain = data["concentrations"]
            arguments["concentrations"] = plain | {name: {plain[name]: dict(pairs)} for name, pairs in value.items()}
        elif key == "descriptors":
            arguments[key] = dict(zip(data["levels"], value, strict=True))
        elif key == "smiles":
            arguments[key] = dict(value)
        elif key in ("conditions", "only_if"):
            arguments[key] = decode_choices(value)
        elif key in ("formula", "known") and isinstance(value, dict):
            arguments[key] = {name: dict(values) for name, values in value.items()}
    return _KINDS[data["kind"]](**arguments)
