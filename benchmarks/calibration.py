"""Do the ranges and the verdicts hold? Campaigns are played in batches, and each claim is checked by playing on.

Before each batch: the regret's band against the true regret, the verdict of `outlook`, and the 90% range of each
suggested run against the reading that it then gives. The nickel plates are predicted each from those before it.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

import hitlbo as h
from benchmarks import harness
from benchmarks.markdown import table
from benchmarks.playing import Play
from benchmarks.problems import select
from benchmarks.regret import seed_range

CLEAN = ["tables", "functions", "reaction", "lnp3", "pce10", "perera"]
_FIRST_CHECKED = 4
# As shares of the attainable value: a regret that nobody could measure, one that is as good as none, and a clear gain.
_NEGLIGIBLE, _SOLVED, _CLEAR_GAIN = 1e-3, 0.01, 0.05


def inside(told: pd.DataFrame, predicted: pd.DataFrame, names: list[str]) -> float:
    """The share of readings within their ranges."""
    return float(np.mean([told[n].between(predicted[f"{n}_low"], predicted[f"{n}_high"]) for n in names]))


def play(game: tuple[str, int], data: Path, batch: int, budget: int) -> list[dict[str, object]]:
    """A row for each batch of one campaign."""
    problem, seed = game
    bench, rows = Play(problem, "hitlbo", seed, data, budget=budget), []
    lab, optimizer = bench.lab, bench.player
    bench.answer(bench.ask(_FIRST_CHECKED))
    while bench.affordable >= batch:
        before, band = lab.regret(bench.runs)["share"].iloc[-1], optimizer.progress().iloc[-1]
        verdict = optimizer.outlook(batch)["verdict"].iloc[0]
        runs = bench.ask(batch)
        predicted = optimizer.predict(runs, noise=True)
        told = bench.answer(runs)
        low, high = band[["regret_low", "regret_high"]] / lab.best + [-_NEGLIGIBLE, _NEGLIGIBLE]
        rows.append(
            {
                "problem": problem,
                "seed": seed,
                "suggested": inside(told, predicted, [objective.name for objective in lab.objectives]),
                # A skewed reading has other units than the truth.
                "band": np.nan if bench.problem.spoilt == "skew" else low <= before <= high,
                "stop": verdict.startswith("You could stop"),
                "regret": before,
                "gained": before - lab.regret(bench.runs)["share"].iloc[-1] >= _CLEAR_GAIN,
            }
        )
    return rows


def summarise(rows: pd.DataFrame) -> str:
    """Shares with their standard errors over campaigns."""
    lines = []
    for problem, own in [*rows.groupby("problem", sort=False), ("all", rows)]:
        campaigns = own.astype({"band": float}).groupby(["problem", "seed"])
        shares = (campaigns[column].mean() for column in ("suggested", "band"))
        solved = campaigns["regret"].last() < _SOLVED
        lines.append(
            [
                problem,
                *(f"{share.mean():.0%} ± {100 * share.sem():.0f}" if share.notna().any() else "" for share in shares),
                f"{(own['stop'] & own['gained']).sum()} of {own['stop'].sum()}",
                f"{(campaigns['stop'].any() & solved).sum()} of {solved.sum()}",
            ]
        )
    header = [
        "Suggested runs in range",
        "Regret in band",
        "Stop verdicts that were wrong",
        "Solved campaigns told to stop",
    ]
    return table(["Problem", *header], lines)


def nickel_plates(data: Path) -> str:
    """Each plate of a published campaign, predicted from the plates before it."""
    wells, names = pd.read_csv(data / "nickel_suzuki_plates.csv", encoding="utf-8"), ["product_area", "selectivity"]
    parameters = [h.Discrete("temperature_C", sorted(set(wells["temperature_C"])))]
    parameters += [h.Categorical(name, sorted(set(wells[name]))) for name in wells.columns[2:-2]]
    optimizer = h.Optimizer(parameters, [h.Objective(name, "max", valid=(0, 1)) for name in names], seed=0)
    shares = {}
    for number, plate in wells.groupby("plate"):
        if len(optimizer.results):
            shares[number] = inside(plate, optimizer.predict(plate.drop(columns="plate"), noise=True), names)
        optimizer.tell(plate.drop(columns="plate"))
    cells = [f"{share:.0%}" for share in (*shares.values(), np.mean(list(shares.values())))]
    return table(["Nickel plate", *map(str, shares), "All"], [["Wells in range", *cells]])


def main() -> None:
    """Print both tables."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of measured tables")
    parser.add_argument("--problems", nargs="+", default=[*CLEAN, "spoilt"])
    parser.add_argument("--seeds", type=seed_range, default="100:110", help="FIRST:STOP, by default 100:110")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--budget", type=int, default=48)
    parser.add_argument("--workers", type=int, default=1, help="campaigns played at once")
    options = parser.parse_args()
    harness.quiet()
    games = [(problem, seed) for problem in select(options.problems) for seed in options.seeds]
    with ProcessPoolExecutor(options.workers, initializer=harness.quiet) as executor:
        played = executor.map(partial(play, data=options.data, batch=options.batch, budget=options.budget), games)
        print(
            summarise(pd.DataFrame([row for rows in tqdm(played, total=len(games), unit="campaign") for row in rows]))
        )
    print(nickel_plates(options.data))


if __name__ == "__main__":
    main()
