"""Is what hitlbo says true? Plays random labs, and with --data the real tables, and marks every statement."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
from tqdm.auto import tqdm

from benchmarks import harness
from benchmarks.audit import campaign, graded, processes, tables
from benchmarks.audit.summary import summarise
from benchmarks.regret import seed_range

PARTS = {"labs": campaign.audit, "graded": graded.audit, "processes": processes.audit}


def main() -> None:
    command = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    add = command.add_argument
    add("--parts", nargs="*", choices=PARTS, default=list(PARTS), help="the families of simulated labs")
    add("--labs", type=seed_range, default="3000:3432", help="FIRST:STOP. Labs below 3000 are for tuning.")
    add("--data", type=Path, help="the folder of measured tables")
    add("--seeds", type=seed_range, default="100:105", help="FIRST:STOP, for each table")
    add("--workers", type=int, default=1, help="campaigns played at once")
    add("--out", type=Path, help="a .json file for the marks")
    options = command.parse_args()
    work = {part: (PARTS[part], options.labs) for part in options.parts}
    if options.data:
        games = [(table, seed) for seed in options.seeds for table in tables.TABLES]
        work["tables"] = partial(tables.audit, data=options.data), games
    everything = []
    with ProcessPoolExecutor(options.workers, initializer=harness.quiet) as executor:
        for part, (audit, cases) in work.items():
            marks = pd.DataFrame([row for rows in tqdm(executor.map(audit, cases), total=len(cases)) for row in rows])
            print(f"# {part}\n\n{summarise(marks)}", flush=True)
            everything.append(marks.assign(part=part))
    if options.out:
        pd.concat(everything, ignore_index=True).to_json(options.out)


if __name__ == "__main__":
    main()
