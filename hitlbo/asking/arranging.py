"""From the recipes that the policy chose to the runs of a batch: replicates, controls, blanks and wells."""

from collections.abc import Hashable, Sequence
from typing import Any

from hitlbo import limits
from hitlbo.asking.order import Order
from hitlbo.errors import HitlboError
from hitlbo.plates import Placement, lay_out
from hitlbo.record.events import Change

_BLANK = "A blank: this well gets no recipe. Its reading is recorded, and not modelled."

Block = tuple[Hashable, ...]


def count_plates(order: Order) -> int:
    """How many plates the order fills, or 1 if it has none. One that is too large, or cannot be made, is refused."""
    _check_size(order, 1)
    if order.plate is None:
        return 1
    plates = _lay_out(order, [()] * order.recipes, [()] * len(order.controls), "")[-1].plate
    _check_size(order, plates)
    return plates


def _check_size(order: Order, plates: int) -> None:
    runs = order.recipes * order.replicates + plates * (len(order.controls) * order.replicates + order.blanks)
    if runs > limits.MAX_BATCH:
        raise HitlboError(
            f"With its replicates, controls and blanks this is {runs:,} runs, over the limit of "
            f"{limits.MAX_BATCH:,} for one batch. Ask for fewer."
        )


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
