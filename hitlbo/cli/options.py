"""The commands and their options."""

import argparse
from collections.abc import Callable
from pathlib import Path

from hitlbo import __version__
from hitlbo.cli import commands

_EXAMPLE = """\
a round at the bench:
  hitlbo open suzuki.hitlbo                       set the campaign up, once
  hitlbo ask suzuki.hitlbo -n 8 --out runs.xlsx   then do the runs, and fill in the sheet
  hitlbo tell suzuki.hitlbo runs.xlsx
  hitlbo status suzuki.hitlbo

"hitlbo COMMAND --help" explains a command."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hitlbo",
        description="Suggests which experiments to run next, and keeps their results.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hitlbo {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int | None], summary: str) -> argparse.ArgumentParser:
        added = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(run=run)
        if name != "demo":
            about = "the campaign's file, with or without its ending .hitlbo"
            added.add_argument("file", metavar="FILE", type=Path, nargs="?" if name == "open" else None, help=about)
        return added

    _add_server_options(command("demo", commands.demo, "try a campaign with a simulated lab, in the browser"))
    _add_server_options(command("open", commands.open_, "list your campaigns in the browser, open one, or set one up"))
    _add_ask_options(command("ask", commands.ask, "suggest the next runs, and record them as pending"))
    _add_tell_options(command("tell", commands.tell, "record the results in a sheet: all of its rows, or none"))
    command("status", commands.status, "show the results so far, the budget, the pending runs and the best runs")
    export = command("export", commands.export, "write the results and pending runs as a sheet, or a report")
    export.add_argument("out", metavar="OUT", type=Path, help="the file to write: .xlsx, .csv, or .html for a report")
    _add_shuffle(export)
    return parser


def _add_server_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--port", type=int, help="the port on this computer (default: a free one)")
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
