"""From the recipes that the policy chose to the runs of a batch: replicates, controls, blanks and wells."""

from collections.abc import Hashable, Sequence
from typing import Any

from hitlbo.asking.order import Order
from hitlbo.plates import Placement, lay_out
from hitlbo.record.events import Change

_BLANK = "A blank: this well gets no recipe. Its reading is recorded, and not modelled."

Block = tuple[Hashable, ...]


def count_plates(order: Order) -> int:
    """How many plates the order fills, or 1 if it has none. A layout that cannot be made is refused."""
    if order.plate is None:
        return 1
    return _lay_out(order, [()] * order.recipes, [()] * len(order.controls), "")[-1].plate


def arrange(
    order: Order, recipes: Sequence[Change], controls: Sequence[Change], shared: Sequence[str], seed: str
) -> list[Change]:
    """The runs in the order of their wells. With no plate, each recipe's replicates follow one another."""
    if order.plate is None:
        return [run for run in (*recipes, *controls) for _ in range(order.replicates)]

    def blocks(runs: Sequence[Change]) -> list[Block]:
        return [tuple(run["conditions"].get(name) for name in shared) for run in runs]

    nothing: dict[str, Any] = dict.fromkeys(recipes[0]["conditions"])
    blank = {"source": recipes[0]["source"], "conditions": nothing, "why": _BLANK, "blank": True}
    contents = {"recipe": recipes, "control": controls, "blank": [blank] * order.blanks}
    return [
        contents[place.kind][place.index] | {"well": place.well, "plate": place.plate, "plate_size": order.plate}
        for place in _lay_out(order, blocks(recipes), blocks(controls), seed)
    ]


def _lay_out(order: Order, recipes: list[Block], controls: list[Block], seed: str) -> list[Placement]:
    return lay_out(
        recipes,
        order.plate or 0,
        replicates=order.replicates,
        controls=controls,
        blanks=order.blanks,
        in_order=order.in_order,
        empty_edge=order.empty_edge,
        seed=seed,
    )
