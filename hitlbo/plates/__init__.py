"""Plates: runs laid out in wells, what to pipette, and a reader's grid."""

from hitlbo.plates.layout import Placement, check_size, lay_out
from hitlbo.sheets import SIZES, parse_well, row_name, well_name

__all__ = ["SIZES", "Placement", "check_size", "lay_out", "parse_well", "row_name", "well_name"]
