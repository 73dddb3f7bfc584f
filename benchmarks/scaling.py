"""How do time and memory grow? Scales a campaign of 50 results, six parameters and two objectives, one way at a time.

Memory is the peak that an ask allocates, as tracemalloc sees it in a second, untimed run.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from tqdm.auto import tqdm

from benchmarks.markdown import against, table
from benchmarks.players.peer import Peer
from benchmarks.plots import panels
from benchmarks.workloads import random_results, workload
from hitlbo import Optimizer

SIZES = {
    "results": (20, 200, 2_000),
    "parameters": (3, 10, 30),
    "candidates": (1_000, 10_000, 100_000),
    "batch": (3, 38, 384),
}
LARGE, HUGE = 2_000, 9_000
TIME_IMPORT = """
import time, numpy, pandas, scipy.linalg, scipy.optimize, scipy.special, moocore, threadpoolctl
start = time.perf_counter()
import hitlbo
print(time.perf_counter() - start)
"""
Growth = dict[str, list[tuple[float, float]]]


def seconds(action: Callable[[], object]) -> float:
    """The wall time of one call."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure_ask(
    results: int = 50, parameters: int = 6, candidates: int = 0, batch: int = 1, cheap: bool = False
) -> tuple[float, float]:
    """The seconds and megabytes of the first ask after importing the results."""
    lab = workload(2, parameters=parameters, cheap=cheap)
    if candidates:
        lab = replace(lab, candidates=Peer(lab).propose(candidates))
    told = random_results(lab, results)
    timed, traced = lab.optimizer(), lab.optimizer()
    timed.tell(told)
    traced.tell(told)
    elapsed = seconds(partial(timed.ask, batch, progress=lambda _: None))
    tracemalloc.start()
    traced.ask(batch, progress=lambda _: None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return elapsed, peak / 1e6


def large_ask() -> list[tuple[str, float, float]]:
    """What, its figure and its target, for an ask with two objectives and two sources."""
    elapsed, megabytes = measure_ask(LARGE, cheap=True)
    what = f"Ask at {LARGE:,} results on two sources"
    return [(f"{what}, s", elapsed, 10), (f"{what}, MB", megabytes, 1000)]


def large_record() -> list[tuple[str, float, float]]:
    """The same for `tell` and `open`, on a file that has grown one result at a time."""
    lab = workload(2, cheap=True)
    rows = random_results(lab, HUGE + 20).to_dict("records")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.hitlbo"
        optimizer = lab.optimizer(path=path)
        tells = [seconds(partial(optimizer.tell, row)) for row in tqdm(rows[:LARGE], unit="result")]
        opening = median(seconds(lambda: Optimizer.open(path).spent) for _ in range(3))
        tells += [seconds(partial(optimizer.tell, row)) for row in tqdm(rows[LARGE:], unit="result")]
    early, middle, late = (median(tells[count : count + 20]) for count in (1_000, LARGE, HUGE))
    return [
        (f"Tell at {LARGE:,} results, ms", 1e3 * middle, 20),
        (f"Tell at {HUGE:,} results, over that at 1,000", late / early, 1.5),
        (f"Open at {LARGE:,} results, s", opening, 0.5),
    ]


def import_time() -> list[tuple[str, float, float]]:
    """The same for `import hitlbo`."""
    times = [float(subprocess.check_output([sys.executable, "-c", TIME_IMPORT])) for _ in range(3)]
    return [("Import, after its dependencies, s", median(times), 0.2)]


def plates() -> list[tuple[str, float, float]]:
    """The same for opening plates, and for a modelled plate with and without caps on its settings."""
    lab = workload(2)
    checks = [
        (f"Opening plate of {wells:,}, s", seconds(partial(_quiet_ask, lab.optimizer(), wells, plate=wells)), target)
        for wells, target in ((384, 1), (1536, 5))
    ]
    free, capped, told = lab.optimizer(), lab.optimizer(), random_results(lab, 96)
    free.tell(told)
    capped.tell(told)
    with_caps = seconds(partial(_quiet_ask, capped, 96, plate=96, shared={"x1": 2, "x2": 12}))
    return [
        *checks,
        ("Plate of 96 under caps, over one without", with_caps / seconds(partial(_quiet_ask, free, 96)), 2),
    ]


def earlier() -> list[tuple[str, float, float]]:
    """The same for each ask after the first, with twenty earlier campaigns."""
    lab, times = workload(1), []
    for campaigns in (0, 20):
        optimizer = lab.optimizer()
        for seed in range(campaigns):
            optimizer.learn_from(random_results(workload(1, seed=seed + 1), LARGE // campaigns), name=f"earlier {seed}")
        optimizer.tell(random_results(lab, 20))
        own = []
        for _ in range(12):
            own.append(seconds(partial(_quiet_ask, optimizer, 1)))
            optimizer.tell(lab.measure(optimizer.pending))
        times.append(median(own[1:]))
    return [(f"Ask with {LARGE:,} earlier results, over one with none", times[1] / times[0], 2)]


def _quiet_ask(optimizer: Optimizer, n: int, **options: object) -> None:
    optimizer.ask(n, progress=lambda _: None, **options)


CHECKS = {"large": large_ask, "record": large_record, "plates": plates, "earlier": earlier, "import": import_time}


def growth_table(growth: Growth) -> str:
    """Each size's figures, and the power of the size by which they grew from the size before."""
    rows = []
    for axis, figures in growth.items():
        for step, (size, now) in enumerate(zip(SIZES[axis], figures, strict=True)):
            powers = [
                f"{math.log(value / before, size / SIZES[axis][step - 1]):.1f}" if step else ""
                for value, before in zip(now, figures[step - 1], strict=True)
            ]
            rows.append([axis, f"{size:,}", f"{now[0]:.3f}", powers[0], f"{now[1]:.1f}", powers[1]])
    return table(["What grows", "Size", "Seconds", "Power", "MB", "Power"], rows)


def plot_growth(growth: Growth, file: Path) -> None:
    """Time above memory, on log scales."""
    figure, charts = panels(2 * len(growth), columns=len(growth))
    for row, label in enumerate(("seconds", "peak MB")):
        for column, (axis, figures) in enumerate(growth.items()):
            chart = charts[row * len(growth) + column]
            chart.loglog(SIZES[axis], [pair[row] for pair in figures], marker="o")
            chart.set(xlabel=axis, ylabel=label)
            chart.set_xticks(SIZES[axis], [f"{size:,}" for size in SIZES[axis]])
            chart.set_xticks([], minor=True)
            if column:
                chart.sharey(charts[row * len(growth)])
                chart.autoscale(axis="y")
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=110)


def main() -> None:
    """Print the tables and draw the plot."""
    command = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parts = [*SIZES, *CHECKS]
    command.add_argument("--parts", nargs="+", choices=parts, default=parts, help="by default all")
    command.add_argument("--plot", type=Path, default=Path("benchmarks/runs/scaling.png"), help="the picture to write")
    options = command.parse_args()
    growth: Growth = {axis: [] for axis in options.parts if axis in SIZES}
    if growth:
        measure_ask()  # the first ask in a process also pays for imports
        steps = [(axis, size) for axis in growth for size in SIZES[axis]]
        for axis, size in tqdm(steps, unit="size"):
            growth[axis].append(measure_ask(**{axis: size}))
        print(growth_table(growth))
        plot_growth(growth, options.plot)
    if checks := [check for part in options.parts if part in CHECKS for check in CHECKS[part]()]:
        rows = [[what, f"{figure:.3g}", against(target, figure <= target)] for what, figure, target in checks]
        print(table(["What", "Measured", "Target"], rows))


if __name__ == "__main__":
    main()
