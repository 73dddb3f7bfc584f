"""What structures and a known cost are worth, on published screens. Prints a table in Markdown.

Run as `python -m benchmarks.chemistry --data FOLDER`. The encoding of structures was chosen on seeds below 100.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from benchmarks.markdown import against, mean_and_error, standard_error, table
from hitlbo import Categorical, Objective, labs
from hitlbo.arrays import Floats

YIELD = Objective("yield_pct", "max")
LEAST_BEST_YIELD = 96
MOST_AMIDATION_RATIO = 1.03
MOST_KNOWN_COST_RATIO = 0.7

Row = Sequence[object]


def shares(lab: labs.Lab, batch: int = 1, **overrides: Any) -> Floats:
    """The regret after each run of one campaign, as a share of what can be attained."""
    return lab.regret(labs.simulate(lab, batch=batch, progress=False, **overrides))["share"].to_numpy()


def with_smiles(lab: labs.Lab, file: Path) -> labs.Lab:
    smiles = {name: own.set_index("level")["smiles"] for name, own in _read(file).groupby("parameter")}
    parameters = [replace(p, smiles=smiles[p.name]) if isinstance(p, Categorical) else p for p in lab.parameters]
    return replace(lab, parameters=parameters)


def arylation(data: Path, seeds: Sequence[int]) -> Iterator[Row]:
    """25 runs in batches of five, as the chemists and EDBO played it."""
    screen = _read(data / "arylation_yield_cost.csv").drop(columns="cost")
    plain = labs.replay(screen, [YIELD], budget=25)
    without, described = _paired(plain, with_smiles(plain, data / "arylation_smiles.csv"), seeds, batch=5)
    best = [screen[YIELD.name].max() - plain.best * curves[:, -1] for curves in (without, described)]
    target = against(LEAST_BEST_YIELD, best[1].mean() >= LEAST_BEST_YIELD)
    yield "Arylation, SMILES: best yield after 25 runs", len(seeds), *(mean_and_error(b, 1) for b in best), "", target
    yield _areas("Arylation, SMILES", without, described)


def amidation(data: Path, seeds: Sequence[int]) -> Iterator[Row]:
    """15 single runs among the 96 conditions of one substrate. The seeds take the substrates in turn."""
    substrates = [own.drop(columns="nucleophile") for _, own in _read(data / "amidation.csv").groupby("nucleophile")]
    curves = []
    for first, screen in enumerate(substrates):
        plain = labs.replay(screen, [YIELD], budget=15)
        if own := seeds[first :: len(substrates)]:
            curves.append(_paired(plain, with_smiles(plain, data / "amidation_smiles.csv"), own))
    yield _areas("Amidation, SMILES", *np.concatenate(curves, axis=1), MOST_AMIDATION_RATIO)


def known_cost(data: Path, seeds: Sequence[int]) -> Iterator[Row]:
    """30 single runs on the arylation's yield against its cost, without structures."""
    screen = _read(data / "arylation_yield_cost.csv")
    measured = labs.replay(screen, [YIELD, Objective("cost", "min")], budget=30)
    objectives = [measured.objectives[0], replace(measured.objectives[1], known="cost")]
    known = replace(measured, objectives=objectives, candidates=screen.drop(columns=YIELD.name))
    yield _areas("Yield against cost, cost known", *_paired(measured, known, seeds), MOST_KNOWN_COST_RATIO)


PARTS: dict[str, Callable[[Path, Sequence[int]], Iterator[Row]]] = {
    part.__name__: part for part in (arylation, amidation, known_cost)
}


def ratio_and_error(without: Floats, with_it: Floats) -> tuple[float, float]:
    """The ratio of the means of paired values, and its standard error by the delta method."""
    ratio = float(with_it.mean() / without.mean())
    return ratio, standard_error(with_it - ratio * without) / float(without.mean())


def _paired(first: labs.Lab, second: labs.Lab, seeds: Sequence[int], batch: int = 1) -> Floats:
    """lab x seed x run."""
    played = [[shares(replace(lab, seed=seed), batch) for lab in (first, second)] for seed in tqdm(seeds, leave=False)]
    return np.array(played).transpose(1, 0, 2)


def _areas(name: str, without: Floats, with_it: Floats, most: float | None = None) -> Row:
    areas = without.mean(axis=1), with_it.mean(axis=1)
    ratio, error = ratio_and_error(*areas)
    target = "" if most is None else against(most, ratio <= most)
    return f"{name}: area", len(without), *map(mean_and_error, areas), f"{ratio:.2f} ± {error:.2f}", target


def _read(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chemistry", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of measured tables")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 200), metavar=("FIRST", "END"))
    options = parser.parse_args()
    rows = [row for name in options.parts for row in PARTS[name](options.data, range(*options.seeds))]
    print(table(["Measure", "Seeds", "Without", "With", "Ratio", "Target"], rows))


if __name__ == "__main__":
    main()
