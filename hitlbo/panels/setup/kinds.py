"""Every declaration that the form can make, and the fields that each needs."""

from dataclasses import dataclass, field
from typing import Any

from hitlbo import problem
from hitlbo.panels import notation
from hitlbo.panels.notation import NUMBER, RANGE, TEXT, Notation


@dataclass(frozen=True)
class Field:
    """One argument of a declaration. With no notation it is a tick box."""

    argument: str
    label: str
    notation: Notation | None
    example: str = ""
    required: bool = False
    width: str = "narrow"


@dataclass(frozen=True, eq=False)
class Kind:
    label: str
    declaration: type
    fields: tuple[Field, ...]
    implied: dict[str, Any] = field(default_factory=dict)

    def describes(self, declared: Any) -> bool:
        return type(declared) is self.declaration and all(getattr(declared, k) == v for k, v in self.implied.items())


NAME = Field("name", "Name", TEXT, required=True, width="medium")
UNIT = Field("unit", "Unit", TEXT, "optional")
LOG = Field("log", "Log scale", None)
SPAN = (
    NAME,
    Field("low", "From", NUMBER, required=True),
    Field("high", "To", NUMBER, required=True),
    Field("step", "Step", NUMBER, "optional"),
    UNIT,
    LOG,
)
VALID = Field("valid", "Possible values", RANGE, "e.g. 0 to 100", width="medium")
GOAL = (UNIT, VALID, Field("reference", "Worst value still of use", NUMBER, "optional", width="medium"))
BOUNDS = (Field("lower", "At least", NUMBER), Field("upper", "At most", NUMBER))
COST = Field("cost", "Cost of a run", NUMBER, "1")

VALUES = Field("values", "Values", notation.NUMBERS, "e.g. 0.05; 0.1; 0.2", required=True, width="wide")
LEVELS = Field("levels", "Choices", notation.TEXTS, "e.g. DMF; THF; water", required=True, width="wide")
PARAMETERS = (
    Kind("Number in a range", problem.Continuous, SPAN),
    Kind("Whole number", problem.Integer, SPAN),
    Kind("Number from a list", problem.Discrete, (NAME, VALUES, UNIT, LOG)),
    Kind("Choice from a list", problem.Categorical, (NAME, LEVELS)),
    Kind("Recorded, never set", problem.Context, (NAME, UNIT)),
)

OBJECTIVES = (
    Kind("Maximise", problem.Objective, (NAME, *GOAL), {"goal": "max"}),
    Kind("Minimise", problem.Objective, (NAME, *GOAL), {"goal": "min"}),
    Kind("Hit a target", problem.Objective, (NAME, Field("goal", "Target", NUMBER, required=True), *GOAL)),
    Kind("Keep within limits", problem.Limit, (NAME, *BOUNDS, UNIT, VALID)),
)

CHEAP = (
    Field("measures", "Reports only", notation.TEXTS, "all objectives", width="medium"),
    Field("units", "Its own units", notation.NAMED_TEXTS, "e.g. yield = mAU", width="medium"),
    Field("valid", "Its possible values", notation.NAMED_RANGES, "e.g. yield = 1 to 10", width="medium"),
)
SOURCES = (
    Kind("Cheap stand-in", problem.Source, (NAME, COST, *CHEAP), {"primary": False}),
    Kind("The one that counts", problem.Source, (NAME, COST), {"primary": True}),
)

MIXTURE = (
    Field("names", "Ingredients", notation.TEXTS, "e.g. water; ethanol; glycerol", required=True, width="wide"),
    Field("total", "Add up to", NUMBER, "1"),
    Field("at_most", "Most used at once", NUMBER, "all", width="medium"),
)
WEIGHTS = Field("weights", "Weights", notation.NAMED_NUMBERS, "e.g. acid = 1; base = 2", required=True, width="wide")
NEVER = Field(
    "conditions",
    "Never together",
    notation.NAMED_CHOICES,
    "e.g. solvent = THF or DCM; temperature = 70 to 120",
    required=True,
    width="wide",
)
CONSTRAINTS = (
    Kind("Forbidden combination", problem.Forbidden, (NEVER,)),
    Kind("Mixture", problem.Mixture, MIXTURE),
    Kind("Weighted sum", problem.Linear, (WEIGHTS, *BOUNDS)),
)
