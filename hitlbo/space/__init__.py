"""Lab units to the unit cube and back, and the settings that obey the constraints.

A point is a row with one number for each parameter: its value in lab units, or the index of its level.
"""

from hitlbo.space.feasibility import check_feasible
from hitlbo.space.region import Region
from hitlbo.space.space import Space

__all__ = ["Region", "Space", "check_feasible"]
