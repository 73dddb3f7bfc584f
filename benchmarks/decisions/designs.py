"""Screens and maps of simulated responses, and how long the decisions take."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import hitlbo as h
from benchmarks.audit.labs import RandomLab
from benchmarks.audit.processes import Process

_FACTORS, _ACTIVE, _SCREENED = 15, 4, 24
_MAPPED, _BATCHES = 32, 4


def screen(seed: int, data: Path) -> dict[str, float]:
    """Four factors move the result by 4 to 10 times the noise. The textbook's errors are 2 / sqrt(runs) of that."""
    rng, names = np.random.default_rng([seed, 7]), [f"x{number + 1}" for number in range(_FACTORS)]
    optimizer = h.Optimizer([h.Continuous(name, -1, 1) for name in names], [h.Objective("y", "max")], seed=seed)
    runs = optimizer.ask(_SCREENED, aim="screen")
    active = rng.permutation(names)[:_ACTIVE]
    slopes = rng.uniform(2, 5, _ACTIVE) * rng.choice([-1, 1], _ACTIVE)
    optimizer.tell(runs.assign(y=rng.normal(50 + runs[active] @ slopes)))
    verdicts = optimizer.importance().set_index("parameter")["verdict"]
    is_little = verdicts.str.startswith("Matters little")
    design = np.column_stack([np.ones(_SCREENED), runs[names]])
    return {
        "errors over the textbook's": np.sqrt(_SCREENED * np.linalg.inv(design.T @ design).diagonal()[1:]).mean(),
        "names the four, and no other": set(verdicts.index[verdicts.str.startswith("Matters") & ~is_little])
        == {*active},
        "share of the others said to matter little": is_little.drop(active).mean(),
    }


def mapping(seed: int, data: Path) -> dict[str, float]:
    """The root mean square error over the whole space, as a share of the truth's deviation."""
    lab = RandomLab(9 * seed + seed % 7)  # every kind of shape, but neither decades nor pure noise
    response, names, errors = lab.objectives[0], lab.names, {}
    truth = response(lab.sample[:1000])
    for way, batches in (("four batches", _BATCHES), ("one opening design", 1)):
        optimizer = h.Optimizer(lab.parameters, [h.Objective("y", "max")], seed=seed)
        for _batch in range(batches):
            runs = optimizer.ask(_MAPPED // batches, aim="map" if batches > 1 else "best")
            optimizer.tell(runs.assign(y=lab.readings(response, lab.points(runs))))
        predicted = optimizer.predict(lab.runs(lab.sample[:1000])[names])["y_mean"]
        errors[f"error: {way}"] = np.sqrt(np.mean((predicted - truth) ** 2)) / truth.std()
    return errors


def waiting(seed: int, data: Path) -> dict[str, float]:
    """CPU seconds with 100 results, the fit included."""
    process, seconds = Process(seed), {}
    runs = pd.DataFrame(np.random.default_rng(seed).random((100, len(process.names))), columns=process.names)
    process.has_goal = True
    for question in ("recommend", "window"):
        optimizer = process.optimizer()
        optimizer.tell(process.measure(runs))
        start = time.thread_time()
        getattr(optimizer, question)()
        seconds[f"seconds for {question}"] = time.thread_time() - start
    return seconds
