"""Who needs the fewest experiments? Plays the chosen games, then summarises every game in the output folder."""

import argparse
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import harness
from benchmarks.players import PEERS, method_of
from benchmarks.plots import plot_regret
from benchmarks.problems import GROUPS, PROBLEMS, select
from benchmarks.summary import summarise


def seed_range(text: str) -> range:
    """`100:110` is the ten seeds from 100."""
    first, stop = text.split(":")
    return range(int(first), int(stop))


def player_name(text: str) -> str:
    """The name, once it is known to be a player's."""
    if text not in PEERS:
        try:
            method_of(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(error) from error
    return text


def parser() -> argparse.ArgumentParser:
    """The command line."""
    command = argparse.ArgumentParser(prog="python -m benchmarks.regret", description=__doc__)
    add = command.add_argument
    names = [*GROUPS, *PROBLEMS]
    add("--data", type=Path, default=Path(), help="the folder of measured tables")
    add("--problems", nargs="*", default=GROUPS, choices=names, metavar="NAME", help=", ".join(dict.fromkeys(names)))
    add(
        "--players",
        nargs="*",
        default=["hitlbo", "random"],
        type=player_name,
        help=f"hitlbo, a variant such as hitlbo+miso+off, {', '.join(PEERS)}; name none to summarise only",
    )
    add("--seeds", type=seed_range, default="100:120", help="FIRST:STOP, by default 100:120")
    add("--out", type=Path, default=Path("benchmarks/runs"), help="where games, summary.md and regret.png are kept")
    add("--also", nargs="+", type=Path, default=[], metavar="FOLDER", help="earlier games to include in the summary")
    add("--against", nargs="+", type=Path, default=[], metavar="FOLDER", help="another version's games, to compare")
    add("--workers", type=int, default=1, help="games played at once")
    add("--no-plot", action="store_true", help="skip regret.png")
    return command


def main() -> int:
    """Run the benchmark. The exit status is 1 if a game failed."""
    command = parser()
    options = command.parse_args()
    try:
        games = harness.schedule(select(options.problems), options.players, options.seeds, options.data)
    except FileNotFoundError as error:
        command.error(f"{error.filename} is missing: give --data the folder that holds it")
    harness.one_thread_per_worker()
    with ProcessPoolExecutor(options.workers, initializer=harness.quiet) as executor:
        failures = harness.run(games, options.data, options.out, executor)
    if outcomes := harness.load([*options.also, options.out]):
        options.out.mkdir(parents=True, exist_ok=True)
        summary = summarise(outcomes, harness.load(options.against))
        (options.out / "summary.md").write_text(summary, encoding="utf-8")
        print(summary)
        if not options.no_plot:
            plot_regret(outcomes, options.out / "regret.png")
    for game, failure in failures.items():
        print(f"{game} failed:", *traceback.format_exception(failure), sep="\n", file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
