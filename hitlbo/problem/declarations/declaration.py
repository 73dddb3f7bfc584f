"""What all declarations share: they are frozen, and print as the Python that makes them."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True, repr=False)
class Declaration:
    def arguments(self) -> dict[str, Any]:
        """The arguments that make this declaration, leaving out those at their default."""
        given = {f: getattr(self, f.name) for f in fields(self) if f.compare}
        return {f.name: value for f, value in given.items() if value != f.default}

    def __repr__(self) -> str:
        keywords = {f.name for f in fields(self) if f.kw_only}
        parts = [
            (f"{name}=" if name in keywords else "") + _literal(value, name in _LISTS)
            for name, value in self.arguments().items()
        ]
        return f"{type(self).__name__}({', '.join(parts)})"

    def _set(self, **checked: Any) -> None:
        """Replace arguments by their checked form. Only `__post_init__` calls this."""
        for name, value in checked.items():
            object.__setattr__(self, name, value)


# Held as tuples so that they cannot change, but people write them as lists.
_LISTS = ("values", "levels", "names", "measures")


def _literal(value: Any, as_list: bool = False) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple | list):
        inside = ", ".join(_literal(item) for item in value)
        return f"[{inside}]" if as_list or isinstance(value, list) else f"({inside})"
    return repr(value).removesuffix(".0") if isinstance(value, float) else repr(value)
