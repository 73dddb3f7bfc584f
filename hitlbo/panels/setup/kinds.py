"""Every declaration that the form can make, and the fields that each needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hitlbo import problem
from hitlbo.errors import HitlboError
from hitlbo.panels.setup import notation, pasted, stocks
from hitlbo.panels.setup.conditions import COMBINATION
from hitlbo.panels.setup.notation import NUMBER, RANGE, TEXT, Notation, Scope
from hitlbo.problem.values import show


@dataclass(frozen=True, eq=False)
class Field:
    """One argument of a declaration: text in a `notation`, one of some `options`, or with neither a tick box.

    A `required` one cannot be blank. For another, `if_blank` may work out the value from the row's other arguments.
    """

    argument: str
    label: str
    notation: Notation | None = None
    example: str = ""
    required: bool = False
    width: str = "narrow"
    options: Mapping[str, Any] | None = None
    if_blank: Callable[[Mapping[str, Any], Scope], Any] | None = None

    def written(self, value: Any) -> str | bool:
        if self.options:
            return next(label for label, option in self.options.items() if option == value)
        if self.notation is None:
            return bool(value)
        return "" if value is None else self.notation.write(value)


@dataclass(frozen=True, eq=False)
class Kind:
    """The fields in `more` are seldom needed, and wait behind a button."""

    label: str
    declaration: type
    fields: tuple[Field, ...]
    more: tuple[Field, ...] = ()
    implied: dict[str, Any] = field(default_factory=dict)

    def describes(self, declared: Any) -> bool:
        return type(declared) is self.declaration and all(getattr(declared, k) == v for k, v in self.implied.items())


def _total_of(arguments: Mapping[str, Any], scope: Scope) -> float:
    units = {scope.unit_of(name) or "" for name in arguments["names"]}
    if all("%" in unit for unit in units):
        return 100
    if any(units):
        raise HitlboError("Say what the ingredients add up to.")
    return 1


NAME = Field("name", "Name", TEXT, required=True, width="medium")
UNIT = Field("unit", "Unit", TEXT, "optional")
LOG = Field("log", "Log scale")
SPAN = (
    NAME,
    Field("low", "From", NUMBER, required=True),
    Field("high", "To", NUMBER, required=True),
    Field("step", "Step", NUMBER, "optional"),
    UNIT,
    LOG,
)
VALUES = Field("values", "Values", notation.NUMBERS, "e.g. 0.05; 0.1; 0.2", required=True, width="wide")
LEVELS = Field("levels", "Choices", notation.LEVELS, "e.g. DMF; THF; water", required=True, width="wide")
ONLY_IF = Field("only_if", "Applies only if", COMBINATION, "always, or e.g. additive = LiCl or TBAB", width="wide")
STRUCTURES = Field("smiles", "Structures", pasted.STRUCTURES, "Paste two columns: names and SMILES", width="table")
PROPERTIES = Field("descriptors", "Properties", pasted.PROPERTIES, "Paste names and columns of numbers", width="table")
FORMULA = Field(
    "formula",
    "Formula, or a value for each choice",
    pasted.CALCULATION,
    "e.g. price * loading / 100, or XPhos = 120; PPh3 = 2",
    required=True,
    width="wide",
)
TOLERANCE = Field("tolerance", "Can be held to ±", notation.TOLERANCE, "e.g. 2, or 5% of it", width="medium")
BY = Field("by", "Judge a recipe by", options={"Its average": None, "Its worst case": "worst"})
PARAMETERS = (
    Kind("Number in a range", problem.Continuous, SPAN, (ONLY_IF, TOLERANCE)),
    Kind("Whole number", problem.Integer, SPAN, (ONLY_IF, TOLERANCE)),
    Kind("Number from a list", problem.Discrete, (NAME, VALUES, UNIT, LOG), (ONLY_IF, TOLERANCE)),
    Kind("Choice from a list", problem.Categorical, (NAME, LEVELS), (STRUCTURES, PROPERTIES, ONLY_IF)),
    Kind("One recipe for all of", problem.Across, (NAME, LEVELS, BY), (STRUCTURES, PROPERTIES)),
    Kind("Recorded, never set", problem.Context, (NAME, UNIT), (ONLY_IF,)),
    Kind("Calculated", problem.Derived, (NAME, FORMULA, UNIT)),
)

VALID = Field("valid", "Possible values", RANGE, "e.g. 0 to 100", width="medium")
GOAL = (UNIT, VALID, Field("reference", "Worst value still of use", NUMBER, "optional", width="medium"))
# The goal of the other kinds is a word, which does not belong in this field.
_AIM = Notation(NUMBER.read, lambda goal: "" if isinstance(goal, str) else show(goal))
BOUNDS = (Field("lower", "At least", notation.LOWER), Field("upper", "At most", notation.UPPER))
KNOWN = Field("known", "Known from the formula", pasted.CALCULATION, "measured, or e.g. price * loading", width="wide")
SCALE = Field("log", "Scale", options={"Let the data decide": None, "Logarithmic": True, "Linear": False})
FROM_RESULTS = Field("formula", "Worked out from results", pasted.CALCULATION, "e.g. conversion / time", width="wide")
TARGET = Field("goal", "Target", _AIM, required=True)
WEIGHT = Field("weight", "Weight", notation.PLAIN_NUMBER, "optional")
PRIORITIES = (Field("good", "Good enough at", NUMBER, "optional", width="short"), WEIGHT)
ORIGIN = (KNOWN, FROM_RESULTS, SCALE)
GRADES = Field("levels", "Grades, worst first", notation.LEVELS, "e.g. precipitate; hazy; clear", True, "wide")
AT_LEAST = Field("at_least", "Must be at least", notation.LEVEL, "or just seek the best", width="medium")
GRADE = Kind("Grade by eye", problem.Grade, (NAME, GRADES, AT_LEAST), (WEIGHT,))
MEASURED = Kind("Record, with no goal", problem.Measured, (NAME, UNIT, VALID), (SCALE,))
OBJECTIVES = (
    Kind("Maximise", problem.Objective, (NAME, *GOAL), (*PRIORITIES, *ORIGIN), {"goal": "max"}),
    Kind("Minimise", problem.Objective, (NAME, *GOAL), (*PRIORITIES, *ORIGIN), {"goal": "min"}),
    Kind("Hit a target", problem.Objective, (NAME, TARGET, *GOAL), (*PRIORITIES, *ORIGIN)),
    Kind("Keep within limits", problem.Limit, (NAME, *BOUNDS, UNIT, VALID), ORIGIN),
    GRADE,
    MEASURED,
)
LISTED = {VALUES, LEVELS, GRADES}

COST = Field("cost", "Cost of a run", NUMBER, "1")
CHEAP = (
    Field("measures", "Reports only", notation.TEXTS, "all objectives", width="medium"),
    Field("units", "Its own units", notation.NAMED_TEXTS, "e.g. yield = mAU", width="medium"),
    Field("valid", "Its possible values", notation.NAMED_RANGES, "e.g. yield = 1 to 10", width="medium"),
)
FIDELITY = Field("fidelity", "Fidelity", NUMBER, "not needed by default", width="medium")
STAND_IN, PRIMARY = SOURCES = (
    Kind("Cheap stand-in", problem.Source, (NAME, COST, *CHEAP), (FIDELITY,), {"primary": False}),
    Kind("The one that counts", problem.Source, (NAME, COST), (), {"primary": True}),
)

NEVER = Field(
    "conditions", "Never together", COMBINATION, "e.g. solvent = THF or DCM; temperature > 70", True, width="wide"
)
MIXTURE = (
    Field("names", "Ingredients", notation.TEXTS, "e.g. water; ethanol; glycerol", required=True, width="wide"),
    Field("total", "Add up to", NUMBER, "100 if in %, or else 1", width="medium", if_blank=_total_of),
    Field("at_most", "Most used at once", NUMBER, "all", width="medium"),
)
WEIGHTS = Field("weights", "Weights", notation.NAMED_NUMBERS, "e.g. acid = 1; base = 2", required=True, width="wide")
STOCKS = (
    Field(
        "concentrations",
        "Stock concentrations",
        stocks.CONCENTRATIONS,
        "e.g. Mg = 500; amount of PEG = 40",
        True,
        "wide",
    ),
    Field("volume", "Total volume", NUMBER, required=True),
    Field("unit", "Unit", TEXT, "µL", if_blank=lambda *_: "µL"),
    Field("top_up", "Top up with", TEXT, "optional"),
    Field("drop", "Smallest drop", NUMBER, "optional"),
)
DISPENSING = (
    Field("always", "In every well", notation.NAMED_NUMBERS, "volumes, e.g. lysate = 6.6; buffer = 4", width="wide"),
    Field("smallest", "Least volume", NUMBER, "optional"),
    Field("wells", "Source wells", stocks.WELLS, "e.g. Mg = A1; lysate = B1 B2; water = C1", width="wide"),
    Field("well_holds", "Most from a well", NUMBER, "optional", width="medium"),
    Field("source_plate", "Source plate", NUMBER, "wells, e.g. 384", width="medium"),
)
CONSTRAINTS = (
    Kind("Forbidden combination", problem.Forbidden, (NEVER,)),
    Kind("Mixture", problem.Mixture, MIXTURE),
    Kind("Weighted sum", problem.Linear, (WEIGHTS, *BOUNDS)),
    Kind("Stock solutions", problem.Stocks, STOCKS, DISPENSING),
)

ALL = {kind.label: kind for kind in (*PARAMETERS, *OBJECTIVES, *SOURCES, *CONSTRAINTS)}
