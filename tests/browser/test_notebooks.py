"""The panel in a notebook's cell."""

import nbformat
import pytest
from playwright.sync_api import expect

import hitlbo as h

CELL = """import hitlbo as h
opt = h.Optimizer([h.Continuous("time", 1, 60)], [h.Objective("yield", "max"), h.Objective("cost", "min")],
                  path="loop.hitlbo", seed=0)
opt.panel()"""
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


@pytest.fixture
def run_notebook(page, start, tmp_path):
    def run(application, route):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, tmp_path / "loop.ipynb")
        # Unless it is answered, a question about news covers a corner of the page.
        settings = tmp_path / "jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}', encoding="utf-8")
        options = ["--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser"]
        offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
        offline += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        address = start(application, *options, *offline).address
        page.goto(f"{address.rpartition('/')[0]}/{route}/loop.ipynb?{address.partition('?')[2]}")
        page.wait_for_function(IDLE)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        page.get_by_role("button", name="Suggest", exact=True).click()

    return run


def test_the_loop_in_jupyterlab(page, run_notebook, tmp_path):
    run_notebook("jupyterlab", "lab/tree")
    for run in range(1, 5):
        page.get_by_label(f"Run {run}: yield").fill(f"{run}0,5")
        page.get_by_label(f"Run {run}: cost").fill(str(run))
    page.locator(".hitlbo").get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved runs 1, 2, 3 and 4.")).to_be_visible()
    expect(page.locator(".pareto .dot").nth(3)).to_be_attached()
    expect(page.locator(".regret .line").first).to_be_attached()
    page.get_by_role("button", name="Suggest", exact=True).click()
    expect(page.get_by_label("Run 8: yield")).to_be_editable()
    assert h.Optimizer.open(tmp_path / "loop.hitlbo").results["yield"].tolist() == [10.5, 20.5, 30.5, 40.5]


def test_the_panel_works_in_notebook_7(page, run_notebook):
    run_notebook("notebook", "notebooks")
    expect(page.get_by_label("Run 4: yield")).to_be_editable()
    expect(page.locator(".pareto svg.svg-figure")).to_be_visible()
