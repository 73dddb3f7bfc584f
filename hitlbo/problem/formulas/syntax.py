"""Arithmetic typed by a person, read into steps that numpy carries out. Nothing else can be written in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any, NamedTuple, NoReturn

import numpy as np

from hitlbo import limits
from hitlbo.errors import HitlboError, Message

_FUNCTIONS = ("min", "max", "abs", "log", "log10", "exp", "sqrt")
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "negate": np.negative,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "abs": np.abs,
    "log": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
}
_BARE_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<function>{_BARE_NAME}(?=\s*\())"
    rf"|(?P<name>{_BARE_NAME}|`(?:[^`]|``)+`)|(?P<symbol>\*\*|\S)"
)
_TYPESET = {"−": "-", "×": "*", "÷": "/"}
_MOST_NESTED = 50
_ALLOWED = f"A formula holds only numbers, names, + - * / **, round brackets and {', '.join(_FUNCTIONS)}."

# Is shown the symbol, operands and result of each operation.
Watch = Callable[[str, list[Any], Any], None]


class Operation(NamedTuple):
    symbol: str
    operands: int


class _Token(NamedTuple):
    kind: str
    text: str


@dataclass(frozen=True)
class Expression:
    """`steps` are in postfix order: a number, a name, or an operation on the last few values."""

    steps: tuple[float | str | Operation, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    def evaluate(self, value_of: Callable[[str], Any], watch: Watch | None = None) -> Any:
        """NaN or infinite where the arithmetic fails."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, Operation):
                    operands = stack[-step.operands :]
                    stack[-step.operands :] = [_OPERATIONS[step.symbol](*operands)]
                    if watch:
                        watch(step.symbol, operands, stack[-1])
                else:
                    stack.append(value_of(step) if isinstance(step, str) else step)
        return stack[0]


@lru_cache(maxsize=1024)
def parse(text: str) -> Expression:
    if len(text) > limits.MAX_FORMULA_LENGTH:
        _refuse(f"It has {len(text):,} characters, over the limit of {limits.MAX_FORMULA_LENGTH:,}.")
    return _Parser(text).expression()


def with_names(text: str, names: Mapping[str, str]) -> str:
    """The formula as typed, but for the names that have new ones."""

    def rewrite(match: re.Match[str]) -> str:
        name = _unquoted(match[0])
        return quoted(names[name]) if match.lastgroup == "name" and names.get(name, name) != name else match[0]

    return _TOKEN.sub(rewrite, text)


def quoted(name: str) -> str:
    return name if re.fullmatch(_BARE_NAME, name) else "`" + name.replace("`", "``") + "`"


def _unquoted(token: str) -> str:
    return token[1:-1].replace("``", "`").strip() if token.startswith("`") else token


def _refuse(statement: str) -> NoReturn:
    raise HitlboError(Message(statement, "bad-formula"))


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        yield _Token(match.lastgroup or "", _TYPESET.get(match[0], match[0]))
    yield _Token("end", "")


class _Parser:
    """Recursive descent, with the usual order: -a ** 2 is -(a ** 2), and powers group from the right."""

    def __init__(self, text: str) -> None:
        self._tokens, self._at, self._depth = list(_tokens(text)), 0, 0
        self._steps: list[float | str | Operation] = []

    def expression(self) -> Expression:
        self._sum()
        self._expect("")
        return Expression(tuple(self._steps))

    def _sum(self) -> None:
        self._product()
        while symbol := self._take("+", "-"):
            self._product()
            self._apply(symbol, 2)

    def _product(self) -> None:
        self._signed()
        while symbol := self._take("*", "/"):
            self._signed()
            self._apply(symbol, 2)

    def _signed(self) -> None:
        self._depth += 1
        if self._depth > _MOST_NESTED:
            _refuse(f"It is nested more than {_MOST_NESTED} deep. Split it into several calculated values.")
        if sign := self._take("+", "-"):
            self._signed()
            if sign == "-":
                self._apply("negate", 1)
        else:
            self._atom()
            if self._take("**"):
                self._signed()
                self._apply("**", 2)
        self._depth -= 1

    def _atom(self) -> None:
        if self._take("("):
            self._sum()
            self._expect(")")
            return
        kind, text = self._tokens[self._at]
        if kind in ("symbol", "end"):
            self._unexpected()
        self._at += 1
        if kind == "function":
            self._call(text)
        elif kind == "name":
            self._steps.append(_unquoted(text))
        else:
            self._constant(float(text))

    def _call(self, typed: str) -> None:
        function = typed.lower()
        if function not in _FUNCTIONS:
            _refuse(f"{typed!r} is not a function. {_ALLOWED} Put a name with spaces or brackets between back-ticks.")
        self._expect("(")
        count = 0
        while not count or self._take(",", ";"):
            self._sum()
            count += 1
        self._expect(")")
        if (count > 1) != (function in ("min", "max")):
            _refuse(f"{function} takes {'one value' if count > 1 else 'two values or more'}.")
        self._apply(function, count)

    def _apply(self, symbol: str, count: int) -> None:
        """Parts made of numbers alone are worked out here, so a fault in them is found before any run is."""
        last = self._steps[-1]
        if symbol == "**" and isinstance(last, float) and abs(last) > limits.MAX_POWER:
            _refuse(f"The power {last:g} is too large: the limit is {limits.MAX_POWER}.")
        if symbol == "/" and last == 0:
            _refuse("It divides by zero.")
        self._steps.append(Operation(symbol, count))
        if all(isinstance(step, float) for step in self._steps[-count - 1 : -1]):
            value = Expression(tuple(self._steps[-count - 1 :])).evaluate(float)
            del self._steps[-count - 1 :]
            self._constant(float(value))

    def _constant(self, value: float) -> None:
        if not np.isfinite(value):
            _refuse("A number in it is too large, or cannot be worked out.")
        self._steps.append(value)

    def _take(self, *symbols: str) -> str | None:
        text = self._tokens[self._at].text
        self._at += text in symbols
        return text if text in symbols else None

    def _expect(self, symbol: str) -> None:
        if self._take(symbol) is None:
            self._unexpected()

    def _unexpected(self) -> NoReturn:
        kind, text = self._tokens[self._at]
        if kind == "end":
            _refuse("It ends too soon: a value or a closing bracket is missing.")
        if kind != "symbol":
            _refuse(
                f"Something is missing before {text!r}. Write * to multiply, "
                "and put a name with spaces between back-ticks, as in `ligand cost`."
            )
        hints = {"^": "Write ** for a power.", ",": "Write decimals with a point.", "`": "Back-ticks come in pairs."}
        _refuse(f"It is not plain arithmetic: {text!r} cannot stand there. {hints.get(text, _ALLOWED)}")
