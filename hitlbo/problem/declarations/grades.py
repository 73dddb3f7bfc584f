"""An outcome that is judged and not measured, such as hazy or clear."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from hitlbo import limits
from hitlbo.errors import HitlboError, Message
from hitlbo.problem import values as check
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.names import find, resolve
from hitlbo.problem.values import Level

YES, NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_AFFIRMS = re.compile(r"(yes|y|true|present|positive)$")
_DENIES = re.compile(r"(no|not|none|n|false|absent|negative)\b")


@dataclass(frozen=True, repr=False)
class Grade(Declaration):
    """An outcome on a scale of named `levels`, worst first. List it among the objectives.

    The top level is sought, with a `weight` among several objectives. With `at_least`, it is a limit instead.
    A run is told by its level's name. With two levels, yes/no, true/false and 1/0 do too.
    """

    name: str
    levels: tuple[Level, ...]
    _: KW_ONLY
    at_least: Level | None = None
    weight: float | None = None

    # Its readings are the levels' positions, from 0. On that scale it answers as an Objective or a Limit does.
    goal: ClassVar[str] = "max"
    unit: ClassVar[None] = None
    valid: ClassVar[None] = None
    log: ClassVar[None] = None
    known: ClassVar[None] = None
    formula: ClassVar[None] = None
    reference: ClassVar[None] = None
    good: ClassVar[None] = None
    upper: ClassVar[None] = None

    def __post_init__(self) -> None:
        name = check.text(self.name, "A grade's name")
        what = f"The levels of {name!r}"
        given = check.items(self.levels, what, limits.MAX_GRADES)
        if isinstance(self.levels, set | frozenset):
            raise HitlboError(f"{what} have an order, and a set has none. List them in square brackets, worst first.")
        levels = tuple(check.level(level, f"A level of {name!r}") for level in given)
        check.distinct(levels, what)
        check.distinct([check.show(level) for level in levels], what)
        if len(levels) < 2:
            raise HitlboError(f"{name!r} needs at least two levels, worst first, such as no and yes.")
        weight = None if self.weight is None else check.positive(self.weight, f"The weight of {name!r}")
        self._set(name=name, levels=levels, weight=weight)
        if self.at_least is not None:
            self._set(at_least=resolve(check.plain(self.at_least), levels, f"a level of {name!r}"))
            self._check_limit()

    def _check_limit(self) -> None:
        if self.lower == 0:
            raise HitlboError(
                f"Every run is at least {self.at_least!r}, the first level of {self.name!r}. "
                "List the levels worst first, or ask for a better one."
            )
        if self.weight is not None:
            statement = f"{self.name!r} must reach {self.at_least!r}, so it is a limit, and is not weighed."
            raise HitlboError(Message(statement, "weighed-limit", "Drop weight=, or at_least=.", name=self.name))

    @property
    def lower(self) -> int | None:
        """The position of `at_least`, or None for a goal."""
        return None if self.at_least is None else self.levels.index(self.at_least)

    @property
    def wanted(self) -> int:
        """The position of the level that a run should reach: `at_least`, or else the top."""
        return self.lower or len(self.levels) - 1


def spellings_of(grade: Grade) -> dict[Any, Level]:
    """All that a level can be told by."""
    own: dict[Any, Level] = {level: level for level in grade.levels}
    texts = [check.show(level).casefold() for level in grade.levels]
    if len(texts) != 2:
        return own
    # Where the worse level is "yes" or the better is "no haze", yes means the worse.
    worse, better = texts
    is_reversed = _AFFIRMS.match(worse) or worse == grade.name.casefold() or _DENIES.match(better) or better == "0"
    no, yes = reversed(grade.levels) if is_reversed and not _DENIES.match(worse) else grade.levels
    words = dict.fromkeys(NO, no) | dict.fromkeys(YES, yes)
    # Beside the levels 1 and 2 a 0 is a slip, and beside yellow a y need not be yes.
    unclear = {"0", "1"} if any(text.isdigit() for text in texts) else set()
    unclear |= {text[0] for text, level in zip(texts, grade.levels, strict=True) if words.get(text[0], level) != level}
    return {word: level for word, level in words.items() if word not in (*texts, *unclear)} | own


def level_meant(grade: Grade, told: Any) -> Level | None:
    spellings = spellings_of(grade)
    word = find(told, spellings)
    word = find(check.show(told), spellings) if word is None else word
    return None if word is None else spellings[word]
