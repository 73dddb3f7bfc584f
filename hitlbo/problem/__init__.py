"""What the person declares: parameters, objectives, sources, constraints and the method."""

from hitlbo.problem.declarations.constraints import Constraint, Forbidden, Linear, Mixture, Rule
from hitlbo.problem.declarations.declaration import Declaration
from hitlbo.problem.declarations.grades import Grade
from hitlbo.problem.declarations.method import CHOICES, Method
from hitlbo.problem.declarations.objectives import Interval, Limit, Measured, Objective, Response
from hitlbo.problem.declarations.parameters import (
    Across,
    Categorical,
    Context,
    Continuous,
    Discrete,
    Integer,
    Numeric,
    Parameter,
    covers,
)
from hitlbo.problem.declarations.sources import Source
from hitlbo.problem.declarations.stocks import Stocks
from hitlbo.problem.defining import define
from hitlbo.problem.definition import Definition
from hitlbo.problem.formulas.derived import Derived

__all__ = [
    "CHOICES",
    "Across",
    "Categorical",
    "Constraint",
    "Context",
    "Continuous",
    "Declaration",
    "Definition",
    "Derived",
    "Discrete",
    "Forbidden",
    "Grade",
    "Integer",
    "Interval",
    "Limit",
    "Linear",
    "Measured",
    "Method",
    "Mixture",
    "Numeric",
    "Objective",
    "Parameter",
    "Response",
    "Rule",
    "Source",
    "Stocks",
    "covers",
    "define",
]
