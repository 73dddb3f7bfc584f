"""Imports run one way, and `import hitlbo` stays light."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "hitlbo"

# Each part may import these, and whatever they may.
STANDS_ON = {
    "arrays": [],
    "errors": [],
    "limits": [],
    "tuning": [],
    "home": [],
    "rewording": ["errors"],
    "acquisition": ["arrays"],
    "gp": ["acquisition", "tuning"],
    "problem": ["errors", "limits"],
    "space": ["problem", "arrays", "tuning"],
    "sheets": ["problem"],
    "plates": ["sheets"],
    "record": ["problem"],
    "telling": ["record", "plates", "tuning"],
    "amending": ["telling"],
    "learning": ["telling"],
    "model": ["space", "gp"],
    "policy": ["model"],
    "insight": ["policy"],
    "asking": ["home", "telling", "policy"],
    "answering": ["telling", "insight"],
    "optimizer": ["amending", "learning", "asking", "answering"],
    "labs": ["optimizer"],
    "report": ["optimizer"],
    "panels": ["labs", "report", "home", "rewording"],
    "app": ["panels"],
    "cli": ["app"],
    "__main__": ["cli"],
}
# `Optimizer.panel` and `Optimizer.export` reach up when they are called.
REACHES_UP = {"optimizer": {"panels", "report"}}


def below(part):
    return {part}.union(*map(below, STANDS_ON[part]))


def imports(part, *, in_functions=True):
    """The dotted names that a part imports. `from a import b` counts as a.b."""
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    for file in files:
        tree = ast.parse(file.read_text(encoding="utf-8"))
        for node in ast.walk(tree) if in_functions else tree.body:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def ours(names):
    return {name.split(".")[1] for name in names if name.startswith("hitlbo.")} & set(STANDS_ON)


def test_every_part_has_its_place_in_an_order_without_cycles():
    parts = {file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")}
    assert parts - {"__init__"} == set(TopologicalSorter(STANDS_ON).static_order())


@pytest.mark.parametrize("part", STANDS_ON)
def test_a_part_imports_only_what_is_below_it(part):
    assert ours(imports(part, in_functions=False)) - below(part) == set()
    assert ours(imports(part)) - below(part) == REACHES_UP.get(part, set())


@pytest.mark.parametrize("part", ["gp", "acquisition", "policy"])
def test_the_maths_knows_arrays_and_no_pandas(part):
    libraries = {name.split(".")[0] for name in imports(part)}
    assert "numpy" in libraries
    assert "pandas" not in libraries


@pytest.mark.parametrize("part", ["policy", "insight"])
def test_only_the_model_knows_the_gaussian_process(part):
    assert "gp" not in ours(imports(part))


def test_importing_hitlbo_loads_no_widget_or_spreadsheet_library():
    script = "import sys, hitlbo; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split())
    assert "hitlbo.optimizer" in loaded
    assert loaded & {"ipywidgets", "bqplot", "IPython", "voila", "openpyxl", "tqdm"} == set()
