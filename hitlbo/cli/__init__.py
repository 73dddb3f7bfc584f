"""The `hitlbo` command, for people who live in spreadsheets."""

import io
import sys
import warnings
from collections.abc import Sequence

from hitlbo.cli.options import build_parser
from hitlbo.errors import HitlboError, HitlboWarning

# Messages name Python's arguments.
_OPTIONS = {
    "sheet=": "--sheet NAME",
    "columns=": '--column "HEADING=NAME"',
    "replicate=": "--replicate",
    "as_run=": "--as-run",
    "prior=": "--prior",
    "again=": "--again",
    "fixed=": "--fixed NAME=VALUE",
    "shared=": "--shared NAME",
}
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


def _complain(kind: str, message: object) -> None:
    hints = [f"{argument} is {option}" for argument, option in _OPTIONS.items() if argument in str(message)]
    translation = f"\n(On the command line, {' and '.join(hints)}.)" if hints else ""
    print(f"{kind}: {message}{translation}", file=sys.stderr)
