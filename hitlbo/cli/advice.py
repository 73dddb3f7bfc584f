"""For each cause of a refusal or a warning, the option or the page that mends it."""

from hitlbo.errors import Message
from hitlbo.rewording import Advice

_SET_UP = 'on the Set-up tab of "hitlbo open"'
_RESULTS = 'on the Results tab of "hitlbo open"'
_REDUCE = "Curves need --reduce with slope, last, max or area."


def _column(message: Message) -> str:
    headings = message.facts.get("headings") or ["HEADING"]
    name = message.facts.get("name") or next(iter(message.facts.get("names") or ["NAME"]))
    option = f'--column "{headings[0] if len(headings) == 1 else "HEADING"}={name}"'
    return f"To read a column as {name}, add {option}."


def _replicate_columns(message: Message) -> str:
    options = " ".join(f'--column "{heading}={message.facts["name"]}"' for heading in message.facts["headings"])
    return f"If they are replicates, add {options}." if len(message.facts["headings"]) > 1 else f"Or add {options}."


def _level(message: Message) -> str:
    option = f'--level "{message.facts["parameter"]}:{message.facts["typed"]}=..."'
    return f"A new choice is added {_SET_UP}. Another spelling in a sheet is read with {option}."


def _other_unit(message: Message) -> str:
    return f'To leave it out, add --column "{message.facts["name"]}=".' if "name" in message.facts else ""


def _plate(message: Message) -> str:
    batch, number = (message.facts["plates"] or [("NAME", 1)])[-1]
    return f'Say which plate was read, as in --batch "{batch}"{f" --fill plate={number}" if number > 1 else ""}.'


def _grid(message: Message) -> str:
    pick = f"Pick one by its number or its title, as in --grid {message.facts['number']}."
    return f"{pick} {_REDUCE}" if message.facts["is_curves"] else pick


def _other_run(message: Message) -> str:
    way_out = "If it was run this way, add --as-run." if message.facts["waits"] else f"Correct it {_RESULTS}."
    return f'{way_out} If the numbers are your own, add --column "id=label".'


def _reused_name(message: Message) -> str:
    name, newer = message.facts["name"], message.facts["newer"]
    return f'Or add --column "{name}={newer}". If they are truly the new {name}, add --again.'


ADVICE: Advice = {
    "several-sheets": lambda message: f'Pick one, as in --sheet "{message.facts["sheets"][0]}".',
    "no-result-column": _column,
    "column-ignored": _replicate_columns,
    "several-columns": _replicate_columns,
    "unknown-level": _level,
    "unknown-grade": _level,
    "no-goal": f"Leave out --aim, or add an objective {_SET_UP}.",
    "empty-window": 'That is "hitlbo ask" with --aim window.',
    "unknown-source": 'If the column means something else, ignore it with --column "HEADING=".',
    "unknown-status": 'If the column means something else, ignore it with --column "HEADING=".',
    "context-missing": lambda message: f'If it was the same throughout, add --fill "{message.facts["parameter"]}=...".',
    "ambiguous-decimal": 'Say which is the decimal mark, with --decimal "." or --decimal ",".',
    "plate-grid": "To record it for runs that have wells, add --reading and the name of what was measured.",
    "outside-valid": f"Correct it, or widen its possible values {_SET_UP}.",
    "not-whole": f"Correct it, or change the parameter's kind {_SET_UP}.",
    "already-recorded": "If you do mean it again, add --again.",
    "fixed-outside": f"Or widen the range {_SET_UP}.",
    "needs-plate": "Give its size, as in --plate 96.",
    "over-budget": f"Ask for fewer, or raise the budget {_SET_UP}.",
    "no-stocks": f'Add a constraint of the kind "Stock solutions" {_SET_UP}.',
    "tiny-volumes": f'That is "Least volume", among the stocks {_SET_UP}.',
    "echo-drops": f'Give the drop as "Smallest drop", among the stocks {_SET_UP}.',
    "no-source-well": f'Fill in "Source wells", among the stocks {_SET_UP}.',
    "source-plate": f'Confirm or change that as "Source plate", among the stocks {_SET_UP}.',
    "plate-read-before": (
        f"If this is another plate, name it with --batch. To replace the readings, first undo them {_RESULTS}. "
        "To keep both, add --replicate."
    ),
    "wells-not-assigned": "Give each row its run's id. Runs get wells when they are asked for with --plate.",
    "no-wells": "Ask with --plate, or choose the runs with --batch.",
    "several-grids": _grid,
    "needs-reduce": _REDUCE,
    "no-curves": "Leave out --reduce.",
    "which-plate": _plate,
    "columns-not-understood": _column,
    "other-unit": _other_unit,
    "fixed-range": 'List the values, as in --fixed "NAME=1;2".',
    "already-has": f"To keep both, add --replicate. To replace it, correct it {_RESULTS}.",
    "given-up": f"If the mark is wrong, correct it {_RESULTS}. For a new run, add --replicate.",
    "other-run": _other_run,
    "cancelled-result": "In the sheet, give it the status excluded or failed.",
    "not-reported": f"Or change what that source reports {_SET_UP}.",
    "mislabelled": f"If they are wrong, correct them {_RESULTS}.",
    "surprise": f"To change it, correct it {_RESULTS}.",
    "equals-recorded": "If it is a new measurement that came out the same, add --again.",
    "equal-replicate": f"If that is a slip, undo it {_RESULTS}.",
    "echoed-batch": f"If the sheet was told twice by mistake, undo that {_RESULTS}.",
    "reused-name": _reused_name,
    "grid-used-up": f"Widen the ranges {_SET_UP}, or repeat a run there.",
    "budget-spent": f"Raise the budget {_SET_UP}, or drop a waiting run on its Bench tab.",
    "no-results": 'Record one with "hitlbo tell" first.',
    "file-missing": "Or give the place where it is now.",
    "older-copy": f"Check which results are missing {_RESULTS}, before you go on.",
    "no-header": 'Add such a row, or name its columns with --column "HEADING=NAME".',
    "source-dropped": f"Add it again {_SET_UP}.",
}
