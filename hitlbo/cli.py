"""The `hitlbo` command, for people who live in spreadsheets."""

import argparse
import io
import math
import random
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from hitlbo import __version__
from hitlbo.errors import HitlboError, HitlboWarning
from hitlbo.optimizer import Optimizer
from hitlbo.problem.names import listing
from hitlbo.problem.values import plain
from hitlbo.sheets import check_sheet_path

_EXAMPLE = """\
a round at the bench:
  hitlbo open suzuki.hitlbo                       set the campaign up, once
  hitlbo ask suzuki.hitlbo -n 8 --out runs.xlsx   then do the runs, and fill in the sheet
  hitlbo tell suzuki.hitlbo runs.xlsx
  hitlbo status suzuki.hitlbo

"hitlbo COMMAND --help" explains a command."""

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
    parser = _parser()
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hitlbo",
        description="Suggests which experiments to run next, and keeps their results.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hitlbo {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int | None], summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=run, file=None)
        if name != "demo":
            added.add_argument("file", metavar="FILE", type=Path, help="the campaign's file, such as suzuki.hitlbo")
        return added

    _add_server_options(command("demo", _serve, "try a campaign with a simulated lab, in the browser"))
    _add_server_options(command("open", _serve, "open a campaign in the browser, or set one up if the file is new"))
    _add_ask_options(command("ask", _ask, "suggest the next runs, and record them as pending"))
    _add_tell_options(command("tell", _tell, "record the results in a sheet: all of its rows, or none"))
    command("status", _status, "show the results so far, the budget, the pending runs and the best runs")
    export = command("export", _export, "write the results and pending runs as a sheet, or a report")
    export.add_argument("out", metavar="OUT", type=Path, help="the file to write: .xlsx, .csv, or .html for a report")
    _add_shuffle(export)
    return parser


def _add_server_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--port", type=int, help="the port on this computer (default: any free one)")
    command.add_argument("--no-browser", action="store_true", help="only print the address")


def _add_shuffle(command: argparse.ArgumentParser) -> None:
    command.add_argument("--shuffle", action="store_true", help="list the runs to do in random order")


def _add_ask_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-n", type=int, default=1, help="how many runs (default: 1)")
    add("--out", metavar="SHEET", type=Path, help="also write them to an .xlsx or .csv sheet to fill in")
    add("--batch", metavar="NAME", help="name the batch: asking for that name again gives the same runs")
    add("--source", metavar="NAME", help='measure with this source, or "any" to mix them (default: hitlbo picks one)')
    add("--fixed", metavar="NAME=VALUE", type=_pair, action="append", help="pin a setting (can be repeated)")
    add("--shared", metavar="NAME", action="append", help="use one value of this setting for all (can be repeated)")
    _add_shuffle(command)


def _add_tell_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("results", metavar="SHEET", type=Path, help="an .xlsx, .csv, .tsv or .txt file with a row for each run")
    add("--sheet", metavar="NAME", help="which sheet of the workbook to read")
    add(
        "--column",
        metavar="HEADING=NAME",
        type=_pair,
        action="append",
        help="read a column under another name, or ignore it if NAME is left out (can be repeated)",
    )
    add("--replicate", action="store_true", help="the rows are new measurements of runs that have results")
    add("--prior", action="store_true", help="the rows are old results, which cost no budget")
    add("--as-run", action="store_true", help="the conditions are right, however far from the plan")
    add("--again", action="store_true", help="record a sheet that was told before, and undone")
    add("--preview", action="store_true", help="show how each row is understood, and record nothing")


def _pair(text: str) -> tuple[str, str | None]:
    name, equals, value = text.rpartition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f'{text!r} needs an = sign, as in "temperature=80"')
    return name.strip(), value.strip() or None


def _serve(options: argparse.Namespace) -> int:
    from hitlbo.app import serve

    return serve(options.file, port=options.port, browser=not options.no_browser)


def _ask(options: argparse.Namespace) -> None:
    optimizer = Optimizer.open(options.file)
    if options.out:
        check_sheet_path(options.out)
    fixed = dict(options.fixed) if options.fixed else None
    runs = optimizer.ask(
        options.n, batch=options.batch, source=options.source, fixed=fixed, shared=options.shared or ()
    )
    if options.shuffle:
        runs = runs.iloc[random.sample(range(len(runs)), len(runs))]
    print(_table(runs))
    if options.out:
        _write_work_sheet(optimizer, runs, options.out)
        print(f'\nWrote {options.out}. Fill it in, then run: hitlbo tell "{options.file}" "{options.out}"')


def _write_work_sheet(optimizer: Optimizer, runs: pd.DataFrame, out: Path) -> None:
    try:
        optimizer.export(out, ids=runs["id"])
    except HitlboError as error:
        raise HitlboError(f"{error}\nThe runs are saved as pending: write them with export, not another ask.") from None


def _tell(options: argparse.Namespace) -> None:
    optimizer = Optimizer.open(options.file)
    receipt = (optimizer.preview if options.preview else optimizer.tell)(
        options.results,
        replicate=options.replicate,
        prior=options.prior,
        as_run=options.as_run,
        again=options.again,
        sheet=options.sheet,
        columns=dict(options.column or ()),
    )
    if options.preview:
        print(_table(receipt.table), end="\n\n")
    print(f"{'Would record' if options.preview else 'Recorded'} {_runs(receipt.recorded)}.")
    if receipt.skipped:
        print(f"Skipped {_runs(receipt.skipped)}, with nothing new.")
    if receipt.ignored:
        print(f"Ignored columns: {listing(receipt.ignored, most=30)}.")


def _status(options: argparse.Namespace) -> None:
    optimizer = Optimizer.open(options.file)
    results, pending = optimizer.results, optimizer.pending
    counts = ", ".join(f"{count} {status}" for status, count in results["status"].value_counts().items())
    left = "no budget set" if math.isinf(optimizer.remaining) else f"{optimizer.remaining:g} left after pending runs"
    print(f"Results: {len(results)}{f' ({counts})' if counts else ''}\nPending: {len(pending)}")
    print(f"Spent: {optimizer.spent:g} ({left})")
    if len(best := optimizer.best()):
        print(f"\nBest so far:\n{_table(best)}")
    if len(pending):
        print(f"\nPending runs:\n{_table(pending.drop(columns='why'))}")


def _export(options: argparse.Namespace) -> None:
    Optimizer.open(options.file).export(options.out, shuffle=options.shuffle)
    print(f"Wrote {options.out}.")


def _runs(ids: Sequence[int]) -> str:
    return f"{len(ids)} run{'' if len(ids) == 1 else 's'}" + (f" (id {listing(ids)})" if ids else "")


def _table(frame: pd.DataFrame) -> str:
    """The frame as aligned text, without its empty columns and with nothing cut short."""
    columns = [[str(name), *map(_cell, frame[name])] for name in frame.columns]
    padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns if any(column[1:])]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _cell(value: object) -> str:
    value = plain(value)
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).split())
