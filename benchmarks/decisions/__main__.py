"""How good are the decisions? Prints a table in Markdown for each part."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
from tqdm.auto import tqdm

from benchmarks import harness
from benchmarks.chemistry import ratio_and_error
from benchmarks.decisions import designs, general, lengths, priorities
from benchmarks.markdown import mean_and_error, table
from benchmarks.regret import seed_range

PARTS = {
    "priorities": priorities.figures,
    "general": general.figures,
    "screen": designs.screen,
    "map": designs.mapping,
    "waiting": designs.waiting,
    "lengths": lengths.figures,
}


def summarise(figures: pd.DataFrame) -> str:
    """Of the figures named "problem: way", the first of each problem is compared with the others."""
    rows, firsts = [], dict[str, str]()
    for name, column in figures.astype(float).items():
        first, values = firsts.setdefault(name.partition(":")[0], name), column.dropna()
        ratio = "" if first == name else "{:.2f} ± {:.2f}".format(*ratio_and_error(values, figures[first].dropna()))
        rows.append([name, len(values), mean_and_error(values), *values.quantile([0.5, 0.8]).round(3), ratio])
    return table(["Figure", "Seeds", "Mean", "Median", "Four in five are under", "The first, over this"], rows)


def main() -> None:
    command = argparse.ArgumentParser(prog="python -m benchmarks.decisions", description=__doc__)
    add = command.add_argument
    add("--data", type=Path, default=Path(), help="the folder of measured tables")
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    add("--seeds", type=seed_range, default="100:120", help="FIRST:STOP")
    add("--workers", type=int, default=1, help="seeds played at once")
    options = command.parse_args()
    with ProcessPoolExecutor(options.workers, initializer=harness.quiet) as executor:
        for part in options.parts:
            seeds = tqdm(executor.map(partial(PARTS[part], data=options.data), options.seeds), total=len(options.seeds))
            print(f"## {part}\n\n{summarise(pd.DataFrame(seeds))}", flush=True)


if __name__ == "__main__":
    main()
