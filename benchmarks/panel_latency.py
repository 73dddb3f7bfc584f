"""How soon does the app answer a Save? Clicks it in a real browser, on a campaign with two objectives.

Times run from the click to the confirmation, and to the moment when both charts have changed. Figures are medians.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.markdown import against, table
from benchmarks.workloads import random_results, workload
from tests.browser.launching import NO_BROWSER, PATIENCE, SHAPES, launch, serving

TARGETS = {"Save confirmed": 0.5, "Both charts changed": 2.0}
# Timed inside the page, so that the driver's own delays do not count.
CLICK_AND_TIME = f"""async (save, confirmation) => {{
    const charts = [".pareto", ".regret"].map(name => document.querySelector(name));
    const before = charts.map({SHAPES});
    const start = performance.now();
    const when = async happened => {{
        while (!happened() && performance.now() - start < {PATIENCE * 1000}) {{
            await new Promise(resume => setTimeout(resume, 20));
        }}
        return (performance.now() - start) / 1000;
    }};
    save.click();
    return Promise.all([
        when(() => document.querySelector(".hl-done")?.textContent === confirmation),
        when(() => charts.map({SHAPES}).every((now, index) => now !== before[index])),
    ]);
}}"""


def time_save(page: Page, run: dict) -> list[float]:
    """Seconds until each of TARGETS."""
    for name in ("f1", "f2"):
        page.get_by_label(f"Run {run['id']}: {name}").fill(f"{run[name]:.4f}")
    save = page.get_by_role("button", name="Save", exact=True)
    save.focus()
    page.wait_for_timeout(2000)  # a person's pace, in which the last redraw comes to rest
    return save.evaluate(CLICK_AND_TIME, f"Saved run {run['id']}.")


def measure(results: int, saves: int, folder: Path) -> list[list[float]]:
    """The times of each Save, on a campaign that starts with this many results."""
    lab = workload(2)
    optimizer = lab.optimizer(path=folder / "latency.hitlbo")
    optimizer.tell(random_results(lab, results))
    runs = lab.measure(optimizer.ask(saves)).to_dict("records")
    with sync_playwright() as playwright, serving(folder, "hitlbo", "open", optimizer.path) as server:
        page = (launch(playwright) or sys.exit(NO_BROWSER)).new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(server.address)
        page.locator(".regret .line").first.wait_for(state="attached")
        return [time_save(page, run) for run in runs]


def main() -> None:
    """Print the table."""
    command = argparse.ArgumentParser(prog="python -m benchmarks.panel_latency", description=__doc__)
    command.add_argument("--results", type=int, default=500)
    command.add_argument("--saves", type=int, default=5, choices=range(1, 13), metavar="1 to 12")
    options = command.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        timings = measure(options.results, options.saves, Path(folder))
    rows = [
        [event, f"{median(seconds):.2f}", f"{max(seconds):.2f}", against(target, median(seconds) <= target)]
        for (event, target), seconds in zip(TARGETS.items(), zip(*timings, strict=True), strict=True)
    ]
    print(table([f"At {options.results} results", "Seconds", "Slowest", "Target"], rows))


if __name__ == "__main__":
    main()
