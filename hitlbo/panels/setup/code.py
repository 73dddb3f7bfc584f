"""The Python that makes the campaign that a form shows."""

from collections.abc import Mapping
from typing import Any

from hitlbo.problem import Declaration


class Code(str):
    """Text that `python` writes as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def python(arguments: Mapping[str, Any]) -> str:
    lines = ["import hitlbo as h", "", "opt = h.Optimizer("]
    for name, value in arguments.items():
        if isinstance(value, list) and value:
            lines += [f"    {name}=[", *(f"        {_expression(item)}," for item in value), "    ],"]
        elif value not in (None, []):
            lines.append(f"    {name}={_expression(value)},")
    return "\n".join([*lines, ")"])


def _expression(value: Any) -> str:
    return f"h.{value!r}" if isinstance(value, Declaration) else repr(value)
