"""The commands and their options."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from hitlbo import __version__
from hitlbo.asking.order import AIMS
from hitlbo.cli import commands
from hitlbo.errors import HitlboError
from hitlbo.plates import HANDLERS, USUAL_EXCESS
from hitlbo.plates.reader.reducing import REDUCTIONS
from hitlbo.sheets import SIZES, parse_number

_MOST_EXCESS = 200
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
    _add_learn_options(command("learn", commands.learn, "learn from earlier campaigns, as far as they carry over"))
    _add_believe_options(command("believe", commands.believe, "say where you expect the best, to guide the first runs"))
    forget = command("forget", commands.forget, "stop using a belief or an earlier campaign")
    forget.add_argument("name", metavar="NAME", help='its name, as "hitlbo believe" or "hitlbo learn" gave it')
    finish = command("finish", commands.finish, "stop waiting for the missing values of partly measured runs")
    finish.add_argument("ids", metavar="ID", nargs="*", help="the runs (default: all that are partly measured)")
    finish.add_argument("--reason", default="", help="why, for the history")
    command("status", commands.status, "show the best recipes, doubted values, trust, the budget and the pending runs")
    export = command("export", commands.export, "write the results and pending runs as a sheet, or a report")
    export.add_argument("out", metavar="OUT", type=Path, help="the file to write: .xlsx, .csv, or .html for a report")
    _add_shuffle(export)
    _add_excess(export)
    export.add_argument("--batch", metavar="NAME", help="write only the runs of this batch")
    export.add_argument("--pick-list", action="store_true", help="write the transfers for a liquid handler, as .csv")
    _add_handler(export.add_argument)
    return parser


def _add_server_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--port", type=int, help="the port on this computer (default: the same each day, if it is free)"
    )
    command.add_argument("--no-browser", action="store_true", help="only print the address")


def _add_shuffle(command: argparse.ArgumentParser) -> None:
    command.add_argument("--shuffle", action="store_true", help="list the runs to do in random order")


def _add_excess(command: argparse.ArgumentParser) -> None:
    about = "how much more of each stock a workbook says to prepare (default: 10)"
    command.add_argument("--excess", metavar="PERCENT", type=_share, default=USUAL_EXCESS, help=about)


def _add_ask_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-n", type=int, help="how many recipes (default: 1)")
    add("--out", metavar="SHEET", type=Path, help="also write them to an .xlsx or .csv sheet to fill in")
    add("--batch", metavar="NAME", help="name the batch: asking for that name again gives the same runs")
    add("--aim", type=str.lower, choices=AIMS, help="what the runs are for (default: best, or with only limits window)")
    add("--source", metavar="NAME", help='measure with this source, or "any" to mix them (default: hitlbo picks one)')
    _add_repeatable(add, "--fixed", "NAME=VALUE", _pair, 'pin a setting, or allow only some values: "base=DBU;K3PO4"')
    _add_repeatable(add, "--shared", "NAME[=N]", _cap, "use one value of this setting for all, or at most N")
    add("--replicates", metavar="N", type=int, default=1, help="do each recipe and each control N times")
    _add_repeatable(add, "--control", "ID", str, 'also repeat this earlier run, or a recipe: "Mg=10;crowder=none"')
    _add_shuffle(command)
    _add_excess(command)
    add = command.add_argument_group("plates").add_argument
    add("--plate", metavar="WELLS", type=int, choices=SIZES, help="give each run a well on plates of %(choices)s wells")
    add("--blanks", metavar="N", type=int, default=0, help="keep N wells of each plate as blanks")
    add("--in-order", action="store_true", help="fill the rows in order, and do not scatter the replicates")
    add("--empty-edge", action="store_true", help="leave the outer wells empty")
    add("--pick-list", metavar="CSV", type=Path, help="also write the transfers for a liquid handler")
    _add_handler(add)


def _add_handler(add: Callable[..., object]) -> None:
    add("--handler", type=str.lower, choices=list(HANDLERS), help="write the pick list in this liquid handler's format")


def _add_tell_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("results", metavar="SHEET", type=Path, help="an .xlsx, .csv, .tsv or .txt file with a row for each run")
    add("--replicate", action="store_true", help="the rows are new measurements of runs that have results")
    add("--prior", action="store_true", help="the rows are old results, which cost no budget")
    add("--as-run", action="store_true", help="the conditions are right, however far from the plan")
    add("--again", action="store_true", help="record a sheet that was told before, and undone")
    add("--preview", action="store_true", help="show how each row is understood, and record nothing")
    _add_reading_options(command)
    add = command.add_argument_group("a plate reader's export").add_argument
    add("--reading", metavar="NAME", help="SHEET is a grid or a list of wells, with readings of this objective")
    add("--grid", metavar="NAME", help="which grid to read, by its title or its number")
    add("--reduce", choices=list(REDUCTIONS), help="what to take from each curve: slope is the steepest, per minute")
    add("--between", nargs=2, metavar="MINUTE", type=_minutes, help="consider only the times between these two")
    add("--less-blanks", action="store_true", help="first take off the mean of the plate's blank wells")
    add("--batch", metavar="NAME", help="which plate it is, if several are waiting")


def _add_learn_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "earlier", metavar="EARLIER", type=Path, nargs="+", help="a campaign's file, or a sheet with a row for each run"
    )
    add("--name", help="what to call it (default: the file's name)")
    add("--again", action="store_true", help="learn from one that was undone")
    _add_reading_options(command)


def _add_believe_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    about = 'as in "temperature=50 to 70" "ligand=XPhos or SPhos" time=more (with none, list what is believed)'
    add("expected", metavar="NAME=VALUES", nargs="*", help=about)
    add("--name", help="what to call it: the same name replaces it (default: after its parameters)")
    add("--objective", metavar="NAME", help="the one objective that it is about (default: all)")


def _add_reading_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("reading a sheet").add_argument
    add("--sheet", metavar="NAME", help="which sheet of the workbook to read")
    _add_repeatable(add, "--column", "HEADING=NAME", _pair, "read a column under another name, or with none ignore it")
    _add_repeatable(add, "--level", "NAME:TEXT=VALUE", _spelling, 'read a cell as something else: "temperature:rt=22"')
    _add_repeatable(add, "--fill", "NAME=VALUE", _pair, "the value of a setting that the sheet lacks")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the sheet's decimal mark, . or , where it is unclear")


def _add_repeatable(
    add: Callable[..., object], flag: str, metavar: str, read: Callable[..., object], about: str
) -> None:
    add(flag, metavar=metavar, type=read, action="append", default=[], help=f"{about} (can be repeated)")


def _pair(text: str) -> tuple[str, str | None]:
    name, equals, value = text.rpartition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f'{text!r} needs an = sign, as in "temperature=80"')
    return name.strip(), value.strip() or None


def _share(text: str) -> float:
    try:
        percent = parse_number(text, unit="%")
    except HitlboError:
        percent = -1
    if not 0 <= percent <= _MOST_EXCESS:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 0 to {_MOST_EXCESS}")
    return percent / 100


def _minutes(text: str) -> float:
    try:
        return parse_number(text, unit="min")
    except HitlboError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of minutes") from None


def _cap(text: str) -> tuple[str, int]:
    name, equals, most = text.rpartition("=")
    return (name.strip(), int(most)) if equals and most.strip().isdecimal() else (text, 1)


def _spelling(text: str) -> tuple[str, str, str]:
    match = re.fullmatch(r"(.+?):(.+)=(.+)", text)
    if match is None:
        raise argparse.ArgumentTypeError(f'{text!r} is not written as in "solvent:DMSO (4)=DMSO"')
    return match[1].strip(), match[2].strip(), match[3].strip()
