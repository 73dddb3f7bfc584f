"""Plates: runs laid out in wells, what to pipette, and a reader's grid."""

from hitlbo.plates.layout import Placement, check_size, lay_out
from hitlbo.plates.reader.reading import read_plate
from hitlbo.plates.tabs import bench_tabs
from hitlbo.plates.volumes import USUAL_EXCESS, check_excess, pick_list, stock_totals, well_volumes
from hitlbo.sheets import SIZES, parse_well, row_name, well_name

__all__ = [
    "SIZES",
    "USUAL_EXCESS",
    "Placement",
    "bench_tabs",
    "check_excess",
    "check_size",
    "lay_out",
    "parse_well",
    "pick_list",
    "read_plate",
    "row_name",
    "stock_totals",
    "well_name",
    "well_volumes",
]
