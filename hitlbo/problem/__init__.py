"""What the person declares: parameters, objectives, sources, constraints and the method."""

from hitlbo.problem.constraints import Constraint, Forbidden, Linear, Mixture
from hitlbo.problem.defining import define
from hitlbo.problem.definition import Definition
from hitlbo.problem.formulas.derived import Derived
from hitlbo.problem.method import Method
from hitlbo.problem.objectives import Limit, Objective
from hitlbo.problem.parameters import Categorical, Context, Continuous, Discrete, Integer, Numeric, Parameter
from hitlbo.problem.sources import Source
from hitlbo.problem.stocks import Stocks

__all__ = [
    "Categorical",
    "Constraint",
    "Context",
    "Continuous",
    "Definition",
    "Derived",
    "Discrete",
    "Forbidden",
    "Integer",
    "Limit",
    "Linear",
    "Method",
    "Mixture",
    "Numeric",
    "Objective",
    "Parameter",
    "Source",
    "Stocks",
    "define",
]
