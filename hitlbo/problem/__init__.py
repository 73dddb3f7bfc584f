"""What the person declares: parameters, objectives, sources, constraints and the method."""

from hitlbo.problem.constraints import Constraint, Forbidden, Linear, Mixture
from hitlbo.problem.definition import Definition, define
from hitlbo.problem.method import Method
from hitlbo.problem.objectives import Limit, Objective
from hitlbo.problem.parameters import Categorical, Context, Continuous, Discrete, Integer, Numeric, Parameter
from hitlbo.problem.sources import Source

__all__ = [
    "Categorical",
    "Constraint",
    "Context",
    "Continuous",
    "Definition",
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
    "define",
]
