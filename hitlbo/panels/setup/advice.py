"""For each cause of a refusal, the field or button of the set-up form that mends it."""

from hitlbo.panels import wording
from hitlbo.rewording import Advice

_ROLE = "Give that column its role above."

ADVICE: Advice = {
    **wording.ADVICE,
    "nothing-to-vary": "Add a parameter that can be set.",
    "nothing-to-optimise": "Add an objective to maximise, to minimise, to hit a target or to keep within limits.",
    "values-not-numbers": "For names, change its Kind to “Choice from a list”.",
    "log-needs-positive": "Change that, or turn its log scale off.",
    "goal-outside-valid": "Change “Target”, or “Possible values”.",
    "range-as-target": "Aim for its middle. Or change the Kind to “Keep within limits”.",
    "range-as-end": "Type its ends under “From” and “To”.",
    "range-as-limit": "Type its ends under “At least” and “At most”.",
    "not-a-number": "",
    "needs-a-bound": "Fill in “At least” or “At most”.",
    "list-for-range": "For the range between them, write “to” in place of “or”. For just those two, give it a Step.",
    "level-without-descriptors": "Add its row under More, in “Properties”.",
    "needs-rdkit": 'To install it, run this in a terminal: pip install "hitlbo[chem]"',
    "one-primary": "Make the Kind of one source, and no other, “The one that counts”.",
    "needs-fidelity": "Fill in its “Fidelity”, under More.",
    "method-one-objective": "Keep to one objective.",
    "needs-fill": "Fill in its “Value in earlier runs”. To rename a parameter, change the Name in its own row.",
    "too-many-levels": "If it only names the rows, give it the role “Shown beside each run”.",
    "blank-candidate": "If the column is not a setting, give it another role.",
    "ambiguous-decimal": "For a sheet, choose its “Decimal mark”.",
    "plate-grid": "Create the campaign first. A grid is then recorded on the Bench tab.",
    "outside-valid": "Say above what it means, or widen “Possible values”.",
    "not-whole": "Say above what it means, or change the Kind to “Number in a range”.",
    "unknown-level": "Say above what it means, or add it to “Choices”.",
    "unknown-grade": "Say above what it means, or add it to “Grades, worst first”.",
    "grade-in-use": "To respell it, or merge it with another, answer the question under its row with Yes.",
    "weighed-limit": "Empty its “Weight”, under More, or “Must be at least”.",
    "bad-belief": "",
    "unknown-source": "Add it under Sources, or give the column another role.",
    "unknown-status": "Say above what it means, or give the column another role.",
    "columns-not-understood": _ROLE,
    "surprise": "Correct it in the file, or later under Results.",
    "column-ignored": "",
    "several-columns": _ROLE,
    "no-result-column": _ROLE,
    "context-missing": "",
}

_SAY = "Say below what each holds."

LEARNING_ADVICE: Advice = {
    **ADVICE,
    "columns-not-understood": _SAY,
    "no-result-column": _SAY,
    "several-columns": "Or say below which to read.",
    "column-ignored": "Or say below what it holds.",
    "other-unit": "Or say below that there is nothing to read in it.",
    "not-whole": "Say below what it means.",
    "unknown-grade": "Say below what it means.",
    "unknown-status": "Say below what it means.",
    "plate-grid": "",
}

CANDIDATES_ADVICE: Advice = {
    **LEARNING_ADVICE,
    "no-candidate-column": "If it has another heading, say below which column holds it.",
    "other-level": "If it is another spelling of one, say so below.",
    "blank-candidate": "",
}
