"""Plates: runs laid out in wells, what to pipette, and a reader's grid."""

from hitlbo.plates.layout import Placement, check_size, lay_out
from hitlbo.plates.pick_lists import HANDLERS, PLAIN, check_pick_list_name, handler_called, pick_list, suffix_for
from hitlbo.plates.reader.reading import read_plate
from hitlbo.plates.tabs import bench_tabs
from hitlbo.plates.volumes import (
    USUAL_EXCESS,
    check_excess,
    plate_title,
    stock_totals,
    strengths_of,
    tiny_volumes,
    well_volumes,
)
from hitlbo.sheets import SIZES, parse_well, row_name, well_name

__all__ = [
    "HANDLERS",
    "PLAIN",
    "SIZES",
    "USUAL_EXCESS",
    "Placement",
    "bench_tabs",
    "check_excess",
    "check_pick_list_name",
    "check_size",
    "handler_called",
    "lay_out",
    "parse_well",
    "pick_list",
    "plate_title",
    "read_plate",
    "row_name",
    "stock_totals",
    "strengths_of",
    "suffix_for",
    "tiny_volumes",
    "well_name",
    "well_volumes",
]
