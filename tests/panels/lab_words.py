"""Telling lab words from Python, and finding every message in the package."""

import ast
import re
from functools import cache
from pathlib import Path

import hitlbo as h

PACKAGE = Path(h.__file__).parent
METHODS = "|".join(name for name in dir(h.Optimizer) if not name.startswith("_"))
PYTHON = re.compile(
    rf"\b[a-z_]+=|\b(?:{METHODS}|read_plate|propose)\(|\b(?:use|with|call|by) (?:revise|correct|exclude|tell|ask)\b"
    r"|\b(?:Optimizer|DataFrame|dict|None|True|False|[A-Z]\w+Error)\b|\{'"
)
# The set-up form has advice of its own for these.
OF_THE_FORM = ("problem", "space", "learning", "amending/revising.py", "sheets/proposal")


@cache
def messages_in_the_source():
    """The statement, cause and advice of every Message, as far as they are written out where it is made."""
    return list(_messages())


def _messages():
    for path in sorted(PACKAGE.rglob("*.py")):
        functions = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.FunctionDef)]
        for function in functions:
            nodes = sorted((node for node in ast.walk(function) if hasattr(node, "lineno")), key=lambda n: n.lineno)
            assigned = {}
            for node in nodes:
                match node:
                    case ast.Assign(targets=[ast.Name(name)]):
                        assigned[name] = node.value
                    case ast.Call(ast.Name("Message" | "refusal"), [statement, ast.Constant(str(cause)), *advice]):
                        if re.fullmatch(r"[a-z0-9-]+", cause):
                            statement = assigned.get(getattr(statement, "id", None), statement)
                            yield path.relative_to(PACKAGE).as_posix(), literal_text(statement), cause, bool(advice)


def literal_text(node):
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "…".join(map(literal_text, parts))
    return ""


def causes_with_advice(*folders):
    """The causes whose advice is for Python, in these parts of the package or in all of it."""
    return {cause for path, _, cause, advised in messages_in_the_source() if advised and path.startswith(folders or "")}
