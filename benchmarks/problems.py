"""The benchmark problems. A name such as `cof+cheap` or `barrel+duds` is a plain problem with something added."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import media
from benchmarks.families import FAMILIES, KINDS
from benchmarks.hunches import HUNCHES
from benchmarks.readings import SCREENS
from benchmarks.spoiling import WAYS
from hitlbo import labs
from hitlbo.problem import Objective, Source


@dataclass(frozen=True)
class Problem:
    """How to make a lab from the data folder and a seed, and how it is played and reported."""

    group: str
    lab: Callable[[Path, int], labs.Lab]
    batch: int = 1
    spoilt: str | None = None
    earlier: Callable[[Path, int], list[pd.DataFrame]] | None = None
    hunch: str | None = None

    @property
    def needs_hitlbo(self) -> bool:
        """The peers' players take no contexts, earlier campaigns or beliefs."""
        return self.spoilt == "days" or self.earlier is not None or self.hunch is not None


def _table(
    file: str,
    goals: dict[str, str],
    *,
    drop: tuple[str, ...] = (),
    cheap: tuple[str, float] | None = None,
    budget: int = 30,
) -> Callable[[Path, int], labs.Lab]:
    def lab(data: Path, seed: int) -> labs.Lab:
        table = pd.read_csv(data / file, encoding="utf-8").drop(columns=list(drop))
        objectives = [Objective(name, goal) for name, goal in goals.items()]
        if cheap is None:
            return labs.replay(table, objectives, budget=budget, seed=seed)
        column, cost = cheap
        sources = [Source("primary", primary=True), Source("cheap", cost=cost, fidelity=0.5)]
        readings = {"cheap": dict.fromkeys(goals, column)}
        return labs.replay(table, objectives, sources=sources, readings=readings, budget=budget, seed=seed)

    return lab


def _simulated(make: Callable[..., labs.Lab], *arguments: str) -> Callable[[Path, int], labs.Lab]:
    return lambda _, seed: make(*arguments, seed=seed)


def _with_budget(lab: Callable[[Path, int], labs.Lab], budget: int) -> Callable[[Path, int], labs.Lab]:
    return lambda data, seed: replace(lab(data, seed), budget=budget)


def _reaction(*cheap: str, seed: int) -> labs.Lab:
    lab = labs.reaction(seed=seed)
    return replace(lab, sources=[source for source in lab.sources if source.primary or source.name in cheap])


_arylation = partial(_table, "arylation_yield_cost.csv")
_cof = partial(_table, "cof_xe_kr.csv", {"selectivity_high": "max"})
_perera = partial(_table, "suzuki_perera.csv", {"yield_uv_pct": "max"})
_LNP3_GOALS = {"drug_loading": "max", "encap_efficiency": "max", "particle_diameter": "min"}

PROBLEMS = {
    "arylation": Problem("tables", _arylation({"yield_pct": "max"}, drop=("cost",))),
    "yield_cost": Problem("tables", _arylation({"yield_pct": "max", "cost": "min"})),
    "suzuki": Problem(
        "tables", _table("suzuki_conversion_selectivity.csv", {"conversion_pct": "max", "selectivity_pct": "max"})
    ),
    "barrel": Problem("tables", _table("crossed_barrel.csv", {"toughness": "max"}, budget=40)),
    "cof": Problem("tables", _cof(drop=("cof", "selectivity_low"))),
    "hartmann": Problem("functions", _simulated(labs.hartmann)),
    "oka2": Problem("functions", _simulated(labs.oka2)),
    "vlmop3": Problem("functions", _simulated(labs.vlmop3)),
    "dtlz1a": Problem("functions", _simulated(labs.dtlz1a)),
    "branin_currin": Problem("functions", _simulated(labs.branin_currin)),
    "lnp3": Problem("held-out", _table("olympus_lnp3.csv", _LNP3_GOALS)),
    "pce10": Problem("held-out", _table("olympus_photo_pce10.csv", {"degradation": "min"})),
    "perera": Problem("held-out", _perera(drop=("ms_ion_count",))),
    "scope": Problem("held-out", _table("arylation_scope.csv", {"yield_pct": "max"})),
    "deoxy": Problem("held-out", _table("deoxyfluorination.csv", {"yield_pct": "max"})),
    "nickel": Problem(
        "held-out", _table("nickel_suzuki_plates.csv", {"product_area": "max"}, drop=("plate", "selectivity"))
    ),
    "perera+cheap": Problem("sources", _perera(cheap=("ms_ion_count", 0.1))),
    "arylation_batch5": Problem("batches", _arylation({"yield_pct": "max"}, drop=("cost",)), batch=5),
    "reaction": Problem("demo", _simulated(_reaction)),
    "reaction+screen": Problem("demo", _simulated(_reaction, "screen")),
    "reaction+expert": Problem("demo", _simulated(_reaction, "expert")),
    "reaction+all": Problem("demo", _simulated(labs.reaction)),
    "cof+cheap": Problem("sources", _cof(drop=("cof",), cheap=("selectivity_low", 0.065))),
    "hartmann+good": Problem("sources", _simulated(labs.hartmann, "good")),
    "hartmann+useless": Problem("sources", _simulated(labs.hartmann, "useless")),
    "hartmann+decoy": Problem("sources", _simulated(labs.hartmann, "decoy")),
    "hartmann+all": Problem("sources", _simulated(labs.hartmann, "good", "useless", "decoy")),
    "hartmann+blind_spot": Problem("sources", _simulated(labs.hartmann, "blind_spot")),
    "hartmann+expert": Problem("sources", _simulated(labs.hartmann, "expert")),
}
PROBLEMS |= {
    f"{name}+{way}": replace(PROBLEMS[name], group="spoilt", spoilt=way)
    for name in ("hartmann", "barrel", "arylation")
    for way in WAYS
}
PROBLEMS |= {
    f"{name}+{kind}_hunch": replace(PROBLEMS[name], group="hunches", hunch=kind)
    for name in ("hartmann", "barrel")
    for kind in HUNCHES
}
PROBLEMS |= {
    f"{name}+{reading}" if reading else name: Problem("readings", partial(screen.lab, reading))
    for name, screen in SCREENS.items()
    for reading in (None, *screen.readings)
}
_ON_PLATES = {
    "noisy_hartmann": _simulated(media.noisy_hartmann),
    "medium": _simulated(media.medium),
    "barrel": PROBLEMS["barrel"].lab,
}
PROBLEMS |= {
    f"{name}_in_{batch}s": Problem(f"in_{batch}s", _with_budget(lab, max(3 * batch, 96)), batch)
    for batch in (4, 8, 32, 96)
    for name, lab in _ON_PLATES.items()
}
for name, family in FAMILIES.items():
    PROBLEMS[name] = Problem("earlier", family.lab)
    PROBLEMS |= {
        f"{name}+{kind}": Problem("earlier", family.lab, earlier=partial(family.earlier, kind)) for kind in KINDS
    }
GROUPS = tuple(dict.fromkeys(problem.group for problem in PROBLEMS.values()))


def plain(name: str) -> str:
    """The name of the same problem with nothing added."""
    return name.partition("+")[0]


def select(names: list[str]) -> list[str]:
    """The problems named, one by one or by their group."""
    chosen = (name for wanted in names for name, problem in PROBLEMS.items() if wanted in (name, problem.group))
    return list(dict.fromkeys(chosen))
