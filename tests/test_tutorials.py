"""What nbval cannot see in the tutorials: a second run, the data in a chart, and what is stored with them."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from tests.panels.driving import visible

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"

pytestmark = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def code_cells(name):
    return [cell for cell in nbformat.read(NOTEBOOKS / name, as_version=4).cells if cell.cell_type == "code"]


def run_all(name):
    """Run a tutorial as a new kernel would, and give its campaign."""
    namespace = {}
    for cell in code_cells(name):
        exec(cell.source, namespace)
    return namespace["opt"]


@pytest.mark.parametrize("name", ["1-first-campaign.ipynb", "4-a-messy-month.ipynb"])
def test_running_a_tutorial_twice_changes_nothing(name):
    first = run_all(name)
    results, history, content = first.results, first.history, first.path.read_bytes()
    second = run_all(name)
    assert second.path == first.path
    pd.testing.assert_frame_equal(second.results, results)
    pd.testing.assert_frame_equal(second.history, history)
    assert second.path.read_bytes() == content


def test_the_pareto_chart_shows_what_was_measured():
    opt = run_all("4-a-messy-month.ipynb")
    flasks = opt.results.query("source == 'flask' and status == 'done'")
    figures = [widget for widget in visible(opt.panel("pareto")) if hasattr(widget, "axes")]
    marks = [mark for mark in figures[0].marks if mark.x.ndim == 1]
    drawn = {point for mark in marks for point in zip(mark.x.tolist(), mark.y.tolist(), strict=True)}
    assert len(flasks) == 26
    assert set(zip(flasks["yield"], flasks["impurity"], strict=True)) <= drawn


@pytest.mark.parametrize("name", sorted(path.name for path in NOTEBOOKS.glob("*.ipynb")))
def test_a_tutorial_is_stored_executed_with_nothing_of_its_kernel(name):
    # nbval passes a cell that was never run, whatever it prints.
    assert all(cell.execution_count for cell in code_cells(name))
    assert not re.findall(r"ipykernel_\d+|vnd\.jupyter\.widget", (NOTEBOOKS / name).read_text(encoding="utf-8"))
