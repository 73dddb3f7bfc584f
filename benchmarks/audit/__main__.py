"""Is what hitlbo says true? Plays random labs, and with --data the real tables, and marks every statement."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
from tqdm.auto import tqdm

from benchmarks import harness
from benchmarks.audit import campaign, tables
from benchmarks.audit.summary import summarise
from benchmarks.regret import seed_range


def main() -> None:
    command = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    add = command.add_argument
    add("--labs", type=seed_range, default="1000:1270", help="FIRST:STOP. Labs below 1000 are for tuning.")
    add("--data", type=Path, help="the folder of measured tables")
    add("--seeds", type=seed_range, default="100:110", help="FIRST:STOP, for each table")
    add("--workers", type=int, default=1, help="campaigns played at once")
    add("--out", type=Path, help="a .json file for the marks")
    options = command.parse_args()
    games = [(table, seed) for seed in options.seeds for table in tables.TABLES] if options.data else []
    everything = []
    with ProcessPoolExecutor(options.workers, initializer=harness.quiet) as executor:
        for audit, cases in ((campaign.audit, options.labs), (partial(tables.audit, data=options.data), games)):
            if marks := [row for rows in tqdm(executor.map(audit, cases), total=len(cases)) for row in rows]:
                print(summarise(pd.DataFrame(marks)))
                everything += marks
    if options.out:
        pd.DataFrame(everything).to_json(options.out)


if __name__ == "__main__":
    main()
