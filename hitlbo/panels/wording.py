"""Refusals and warnings as the page says them: the statement, then the field or button that mends the matter."""

import re

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.names import listing
from hitlbo.rewording import Advice, reworded

_UNDO = "undo it in the History, under Results"


def _edit(message: Message) -> str:
    return f"press Edit {message.facts['id']} under Results"


def _other_run(message: Message) -> str:
    way_out = "If it was run this way, tick “Run far from the plan”."
    way_out = way_out if message.facts["waits"] else f"To amend the run, {_edit(message)}."
    return f"{way_out} If the numbers are your own, say so below."


def _not_a_number(message: Message) -> str:
    """What became of a run is often typed in the place of its value."""
    typed = str(message.facts.get("cell", "")).casefold()
    if re.search(r"fail|exclu|cancel|drop|skip|lost|spil", typed):
        return "To give up a waiting run, press More beside it. To set a result aside, press Edit under Results."
    return "For a trace, give the detection limit, as in <0.5." if "trace" in typed else ""


ADVICE: Advice = {
    # Suggesting
    "budget-spent": "Raise the Budget under Set-up, or press More beside a waiting run, and then Drop run.",
    "over-budget": "Use fewer Controls or Replicates, or raise the Budget under Set-up.",
    "grid-used-up": "Widen the ranges under Set-up. Or, for a repeat, press Edit under Results and then Run it again.",
    "fixed-outside": "Or widen the range under Set-up.",
    "source-dropped": "Add that source again under Set-up.",
    "no-goal": "Choose another “Aim” under Options, or add an objective under Set-up.",
    "empty-window": "Choose “Find the operating window” as the “Aim”, under Options on the Bench.",
    "no-results": "Save one on the Bench first.",
    # Recording
    "already-has": "To replace it, press Edit beside its run under Results. To keep both, enter it as a repeat.",
    "given-up": "If the mark is wrong, take it back under Results: with Edit and “It did not fail”, or in the History.",
    "other-run": _other_run,
    "cancelled-result": "To set its result aside, press Edit beside the run under Results, and then Exclude.",
    "not-reported": "Or add it to what that source measures, under Set-up.",
    "not-a-number": _not_a_number,
    "outside-valid": "Correct it, or widen “Possible values” under Set-up.",
    "not-whole": "Correct it, or change its Kind under Set-up.",
    "unknown-level": "If it is a new one, first add it under Set-up.",
    "unknown-grade": "If it is a new one, first add it under Set-up.",
    "surprise": lambda message: f"To change it once saved, {_edit(message)}.",
    "mislabelled": "If they are wrong, press Edit beside the run under Results.",
    "echoed-batch": f"If they are old values, do not save them, or {_UNDO}.",
    "equal-replicate": f"If that is a slip, do not save it, or {_UNDO}.",
    "equals-recorded": "If it is a new measurement that came out the same, tick the box for a repeat.",
    "reused-name": "Check which of the two the column holds.",
    # Tables
    "column-ignored": "Or say below what it holds.",
    "columns-not-understood": "Say below what each holds. For a column that is missing, use “Same for every row”.",
    "no-header": "Add such a row, or say below what each column holds.",
    "no-result-column": "If it has another heading, say below which column holds it.",
    "several-columns": "Or say below which to read. Choose the same for each, if they are replicates.",
    "context-missing": "If it was the same throughout, give it under “Same for every row”.",
    "several-sheets": "Choose one under “Workbook tab”.",
    "several-grids": "Choose one under “Grid to read”.",
    "needs-reduce": "Say which under “Take from each curve”.",
    "no-curves": "Choose another file.",
    "ambiguous-decimal": "For a whole table, choose its “Decimal mark”.",
    "plate-grid": "Bring it to “Plate readings”.",
    "wells-not-assigned": "To have wells assigned, choose a “Plate” under Options before you press Suggest.",
    "which-plate": "Add a column headed batch, or bring the values to “Plate readings”.",
    "plate-read-before": lambda message: (
        "If this is another plate, choose that one. To replace the readings, first go to Results, choose "
        f"{listing(message.facts['events'], joint=' and then ')} under “Event to undo”, and press Undo."
    ),
    # Pick lists
    "level-without-stock": "That is “Applies only if”, under More in its row.",
    "tiny-volumes": "The field for that is “Least volume”, under More in the stocks of the Set-up.",
    "echo-drops": "Give the Echo's drop as “Smallest drop” in the stocks of the Set-up.",
    "no-source-well": "Fill in “Source wells”, under More in the stocks of the Set-up.",
    "source-plate": "Confirm or change that as “Source plate”, under More in the stocks of the Set-up.",
    # Amending
    "has-result": lambda message: f"To set it aside, {_edit(message)}, and then Exclude.",
    "nothing-to-exclude": "To drop it, press More beside it on the Bench, and then Drop run.",
    "nothing-to-finish": "Type its result on the Bench, or press More beside it, and then Drop run.",
    "nothing-to-correct": "Type its result on the Bench.",
    "was-cancelled": f"If it was run, {_UNDO}.",
    "first-event": "Change it under Set-up.",
    "rested-on": "Or press Edit beside the run, or change the Set-up.",
    "respelt-level": "If they are the same, undo this under Results, and answer the form's question with Yes.",
    "waiting-ruled-out": "They are marked on the Bench, which has a button to drop them.",
    # The file
    "file-missing": "Or open it from where it is now.",
    "older-copy": "Check under Results which are missing, before you go on.",
}


def worded(told: str | HitlboError) -> str:
    """The text of a message or a refusal, with the page's advice in place of the advice for Python."""
    return reworded(told, ADVICE)
