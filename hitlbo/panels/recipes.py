"""What the forms say of a run's conditions, and of the values that follow from them."""

from collections.abc import Mapping, Sequence
from html import escape

from hitlbo.problem import Categorical, Context, Parameter
from hitlbo.problem.names import listing
from hitlbo.problem.runs import Conditions, Run
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import VOLUME_DIGITS
from hitlbo.report.text import CALCULATED_DIGITS, cell, listed, with_unit

NOT_USED = "not used"
_USUAL_NUMBER, _LONGEST_ALIGNED = "0.1234", 40


def example(parameter: Parameter) -> str:
    """What may be typed for a parameter, for its placeholder."""
    if isinstance(parameter, Context):
        return "optional"
    if isinstance(parameter, Categorical):
        return listing(parameter.levels, most=4)
    return f"{cell(parameter.low)} to {cell(parameter.high)}"


def well_of(run: Run) -> str:
    return f"{run.well}, plate {run.plate}" if (run.plate or 1) > 1 else run.well or ""


def settings_html(state: Snapshot, run: Run) -> str:
    """What is set by hand. A parameter that the run does not use is left out."""
    chosen = {*state.labels, *state.definition.parameter}
    texts = {name: text for name, text in state.recipe(run).items() if name in chosen}
    return _pairs_html(texts, "hl-settings", {p.name: _letters(p) for p in state.definition.parameters})


def calculated_html(state: Snapshot, conditions: Conditions) -> str:
    """The derived values, known objectives and volumes, as far as they can be worked out."""
    units = state.definition.calculated_units
    titles = {column: f"volume of {stock}" for stock, column in state.definition.volume_columns.items()}
    texts = {
        titles.get(name, name): with_unit(
            cell(value, VOLUME_DIGITS if name in titles else CALCULATED_DIGITS), units[name]
        )
        for name, value in state.definition.calculated(conditions).items()
    }
    return _pairs_html(texts, "hl-settings hl-calculated", {})


def unused_html(names: Sequence[str]) -> str:
    return f"<div>Not used at these conditions, so left blank: {escape(listed(names))}.</div>" if names else ""


def _letters(parameter: Parameter) -> int:
    """The room for its name and its longest value."""
    if isinstance(parameter, Categorical):
        longest = max(map(cell, parameter.levels), key=len)
    else:
        longest = with_unit(_USUAL_NUMBER, parameter.unit)
    return min(len(f"{parameter.name} {longest}"), _LONGEST_ALIGNED)


def _pairs_html(texts: Mapping[str, str], look: str, letters: Mapping[str, int]) -> str:
    pairs = "".join(
        f'<span style="--letters: {letters.get(name, 0)}">{escape(name)} <b>{escape(text)}</b></span> '
        for name, text in texts.items()
        if text
    )
    return pairs and f'<div class="{look}">{pairs}</div>'
