"""How long does an ask take? Times hitlbo and its peers on the same results, fit included, on six parameters.

Each player runs in a process of its own, one after another, on one thread unless OMP_NUM_THREADS says otherwise.
Figures are medians. Activate the environment first: BoTorch builds a faster EHVI if it finds ninja and a compiler.
"""

import argparse
import gc
import math
import multiprocessing
import time
from statistics import median
from typing import NamedTuple

import pandas as pd
from tqdm.auto import tqdm

from benchmarks.harness import one_thread_per_worker, quiet
from benchmarks.markdown import against, mean_and_error, table
from benchmarks.players import PEERS, make_player
from benchmarks.workloads import random_results, workload


class Case(NamedTuple):
    """A row of the table."""

    results: int
    objectives: int
    batch: int


class Timing(NamedTuple):
    """One ask, and the regret once its runs are done."""

    cpu: float
    wall: float
    regret: float


CASES = (Case(30, 1, 1), Case(50, 2, 1), Case(100, 3, 1), Case(500, 1, 1), Case(50, 2, 8), Case(100, 2, 96))
Timings = dict[str, list[Timing]]


def time_ask(name: str, case: Case, seed: int, warm: bool) -> Timing:
    """Time the ask that follows `case.results` results. If `warm`, the player itself asked for the last of them."""
    lab = workload(case.objectives, seed=seed)
    player = make_player(name, lab)
    runs = [random_results(lab, case.results - warm)]
    player.tell(runs[0])
    if warm:
        runs.append(lab.measure(player.ask(1)))
        player.tell(runs[1])
    gc.collect()  # so that no collection of earlier work lands in the timing
    cpu, wall = time.process_time(), time.perf_counter()
    runs.append(player.ask(case.batch))
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return Timing(cpu, wall, lab.regret(pd.concat(runs))["share"].iloc[-1])


def time_player(name: str, case: Case, repeats: int, cap: float, warm: bool) -> list[Timing]:
    """A timing per repeat, or none if a peer took over `cap` seconds on one."""
    with multiprocessing.get_context("spawn").Pool(1, initializer=quiet) as pool:
        # Imports, and whatever a library prepares on first use, are not part of an ask.
        pool.apply(time_ask, (name, case._replace(results=20, batch=min(case.batch, 2)), 0, False))
        try:
            limit = cap if name in PEERS else None
            return [pool.apply_async(time_ask, (name, case, seed, warm)).get(limit) for seed in range(repeats)]
        except multiprocessing.TimeoutError:
            return []


def seconds_table(measured: dict[Case, Timings], clock: str, cap: float) -> str:
    """Seconds by one clock, and hitlbo's lead. Against peers that all hit the cap, the lead is a lower bound."""
    rows = []
    for case, timings in measured.items():
        seconds = {name: median([getattr(t, clock) for t in runs] or [math.inf]) for name, runs in timings.items()}
        cells = [f"{value:.3g}" if value < math.inf else f"over {cap:g}" for value in seconds.values()]
        peers = [value for name, value in seconds.items() if name in ("optuna", "botorch")]
        verdict = ["", ""]
        if peers and seconds.get("hitlbo"):
            lead = min(*peers, cap) / seconds["hitlbo"]
            verdict = [f"{'over ' if min(peers) > cap else ''}{lead:.1f}", against(1, lead >= 1)]
        rows.append([*case, *cells, *verdict])
    return table(["Results", "Objectives", "Batch", *seconds, "Times faster", "Target"], rows)


def quality_table(measured: dict[Case, Timings]) -> str:
    """The regret that each player's runs leave."""
    rows = [
        [*case, *(mean_and_error([t.regret for t in runs]) if runs else "too slow" for runs in timings.values())]
        for case, timings in measured.items()
    ]
    return table(["Results", "Objectives", "Batch", *next(iter(measured.values()))], rows)


def main() -> None:
    """Print the tables."""
    command = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = command.add_argument
    rows, players = range(1, len(CASES) + 1), ["hitlbo", "optuna", "botorch"]
    add("--rows", nargs="+", type=int, choices=rows, default=rows, help="rows of the table, by default all")
    add("--players", nargs="+", choices=[*players, "random"], default=players)
    add("--repeats", type=int, default=3, help="sets of results per row")
    add("--cap", type=float, default=120, help="seconds after which a peer is stopped")
    add("--warm", action="store_true", help="time an ask that follows another, not the first after an import")
    options = command.parse_args()
    one_thread_per_worker()
    measured: dict[Case, Timings] = {CASES[row - 1]: {} for row in options.rows}
    for case, name in tqdm([(case, name) for case in measured for name in options.players], unit="timing"):
        measured[case][name] = time_player(name, case, options.repeats, options.cap, options.warm)
    print("## CPU seconds", seconds_table(measured, "cpu", options.cap), sep="\n\n")
    print("## Wall seconds", seconds_table(measured, "wall", options.cap), sep="\n\n")
    print("## Regret once the suggested runs are done (lower is better)", quality_table(measured), sep="\n\n")


if __name__ == "__main__":
    main()
