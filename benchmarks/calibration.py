"""How often the 90% intervals hold the truth: those of `predict`, and those of the regret in `progress`.

Run as `python -m benchmarks.calibration --data FOLDER`. Each campaign is checked a third of the way, at two thirds and
at its end: predictions against new measurements at random conditions, and the present regret against the true one.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from benchmarks.problems import PROBLEMS, select
from hitlbo import Optimizer
from hitlbo.labs import Lab
from hitlbo.problem import define
from hitlbo.space import Region, Space

_Z_90 = 1.645
_NEW_RUNS = 100
# A regret below this share of the attainable value is no regret: nobody could measure it.
_NEGLIGIBLE = 1e-3


def prediction_coverage(lab: Lab, optimizer: Optimizer, rng: np.random.Generator) -> float:
    """The share of new measurements inside their predicted intervals."""
    space = Space(define(lab.parameters, lab.objectives, constraints=lab.constraints, candidates=lab.candidates))
    runs = pd.DataFrame(map(space.conditions, Region(space, {}).sample(_NEW_RUNS, rng)))
    measured, predicted = lab.measure(runs), optimizer.predict(runs, noise=True)
    names = [objective.name for objective in lab.objectives]
    inside = [(measured[n] - predicted[f"{n}_mean"]).abs() <= _Z_90 * predicted[f"{n}_sd"] for n in names]
    return float(np.mean(inside))


def regret_is_covered(lab: Lab, optimizer: Optimizer) -> bool:
    """Whether the true regret now lies in the estimated band."""
    band, true = optimizer.progress().iloc[-1], lab.regret(optimizer)["regret"].iloc[-1]
    slack = _NEGLIGIBLE * lab.best
    return bool(band["regret_low"] - slack <= true <= band["regret_high"] + slack)


def check(problem: str, data: Path, seed: int) -> dict[str, float | str]:
    """The mean coverage over one campaign."""
    lab, rng = PROBLEMS[problem].lab(data, seed), np.random.default_rng(seed)
    optimizer, scores = lab.optimizer(), []
    for share in (1 / 3, 2 / 3, 1):
        while optimizer.spent + lab.primary.cost <= share * lab.budget:
            optimizer.tell(lab.measure(optimizer.ask()))
        scores.append((prediction_coverage(lab, optimizer, rng), regret_is_covered(lab, optimizer)))
    predictions, regret = np.mean(scores, axis=0)
    return {"problem": problem, "predictions": predictions, "regret": regret}


def main() -> None:
    """Print the coverage of each problem, and of all together, with standard errors over campaigns."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of measured tables")
    parser.add_argument("--problems", nargs="+", default=["tables", "functions", "reaction", "lnp3", "pce10", "perera"])
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110), metavar=("FIRST", "END"))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    games = [(problem, seed) for problem in select(options.problems) for seed in range(*options.seeds)]
    table = pd.DataFrame(check(problem, options.data, seed) for problem, seed in tqdm(games, unit="campaign"))
    print("| Problem | Predictions | Regret |\n| --- | --- | --- |")
    for problem, own in [*table.groupby("problem", sort=False), ("all", table)]:
        cells = (f"{own[column].mean():.0%} ± {100 * own[column].sem():.0f}" for column in ("predictions", "regret"))
        print(f"| {problem} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
