"""The `hitlbo` command, for people who live in spreadsheets."""

import io
import sys
import warnings
from collections.abc import Sequence

from hitlbo.cli.advice import ADVICE
from hitlbo.cli.options import build_parser
from hitlbo.errors import HitlboError, HitlboWarning
from hitlbo.rewording import reworded

_MOST_FAULTS = 100
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give the exit code: 0 for done, 1 for refused and 2 for a mistyped command."""
    for stream in (sys.stdout, sys.stderr):
        # A Windows code page lacks letters such as ≥ and α, which must not end the command.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = build_parser()
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        return 0
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", HitlboWarning)
            warnings.showwarning = lambda message, *_, **__: _complain("Warning", message)
            return options.run(options) or 0
    except (HitlboError, OSError) as error:
        _complain("Error", error)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return _INTERRUPTED


def _complain(kind: str, told: Exception | str) -> None:
    if isinstance(told, HitlboWarning):
        told = told.args[0]
    if isinstance(told, HitlboError) and len(told.faults) > 1:
        print(f"{kind}: {len(told.faults)} entries need correcting first, so nothing was recorded:", file=sys.stderr)
        print(reworded(told, ADVICE, _MOST_FAULTS), file=sys.stderr)
    else:
        print(f"{kind}: {reworded(told, ADVICE) if isinstance(told, HitlboError | str) else told}", file=sys.stderr)
