"""The app, from the command that starts it."""

import re

import psutil
from launching import PATIENCE, SHAPES
from playwright.sync_api import expect

import hitlbo as h


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def scrolls_sideways(page):
    boxes = "[document.documentElement, ...document.querySelectorAll('body, #rendered_cells, .jp-OutputArea-output')]"
    return page.evaluate(f"{boxes}.some(box => box.scrollWidth > box.clientWidth + 1)")


def test_typed_results_change_both_charts_of_the_demo(open_app):
    page = open_app()
    charts = [page.locator(f".{name} svg.svg-figure") for name in ("pareto", "regret")]
    expect(page.locator(".regret .line").first).to_be_attached()
    for chart in charts:
        expect(chart).to_be_in_viewport(ratio=1)
    expect(button(page, "Save")).to_be_in_viewport()

    def drawn(chart):
        return chart.evaluate(SHAPES)

    before = [drawn(chart) for chart in charts]
    page.get_by_label("Run 7: yield").focus()
    for run, values in {7: ("88,5", "1.5"), 8: ("40", "<0.5"), 9: ("61 ± 2", "3"), 10: ("12.625", "9")}.items():
        for name, text in zip(("yield", "impurity"), values, strict=True):
            expect(page.get_by_label(f"Run {run}: {name}")).to_be_focused()
            page.keyboard.type(text)
            page.keyboard.press("Enter")
    expect(button(page, "Save")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved runs 7, 8, 9 and 10.")).to_be_visible()
    for chart, old in zip(charts, before, strict=True):
        page.wait_for_function(f"([chart, old]) => ({SHAPES})(chart) !== old", arg=[chart.element_handle(), old])
    for tab, text in {"Spreadsheets": "Work sheet as CSV", "Results": "12.625", "Set-up": "import hitlbo"}.items():
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(text).first).to_be_visible()
        assert not scrolls_sideways(page)


def test_from_an_empty_form_to_a_report_with_reloads_and_double_clicks(open_app, tmp_path):
    path = tmp_path / "new campaign.hitlbo"
    page = open_app(path)
    form = {
        "Parameter 1: Name": "<b>time</b>",
        "Parameter 1: From": "1",
        "Parameter 1: To": "60",
        "Objective 1: Name": "$ per $",
    }
    for label, text in form.items():
        page.get_by_label(label).fill(text)
    assert not scrolls_sideways(page)
    button(page, "Create campaign").click()
    button(page, "Suggest").dblclick()
    page.get_by_label("Run 1: $ per $").fill("12,5")
    expect(page.locator(".hl-run").first).to_contain_text("<b>time</b>")
    page.get_by_label("Run 2: $ per $").press_sequentially("40")

    first_kernel = [p for p in psutil.Process(page.server.pid).children(True) if "ipykernel_launcher" in p.cmdline()]
    page.reload()
    expect(page.get_by_label("Run 1: $ per $")).to_have_value("12,5")
    expect(page.get_by_label("Run 2: $ per $")).to_have_value("40")
    button(page, "Save").dblclick()
    expect(page.get_by_text("Saved runs 1 and 2.")).to_be_visible()
    button(page, "Export report").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    assert re.search(r"&lt;b&gt;time.*12\.5", download.value.path().read_text(encoding="utf-8"), re.DOTALL)
    assert first_kernel
    assert psutil.wait_procs(first_kernel, timeout=PATIENCE)[1] == []
    saved = h.Optimizer.open(path)
    assert (saved.results["$ per $"].tolist(), saved.pending["id"].tolist()) == ([12.5, 40], [3, 4])
