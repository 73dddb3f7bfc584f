"""The app, from the command that starts it."""

import re
from urllib.parse import urlsplit

import psutil
from launching import PATIENCE, SHAPES, wait_until
from playwright.sync_api import expect

import hitlbo as h
from hitlbo import home
from hitlbo.app.server import EXTENSIONS
from hitlbo.app.shelf import query_for


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def scrolls_sideways(page):
    boxes = "[document.documentElement, ...document.querySelectorAll('body, #rendered_cells, .jp-OutputArea-output')]"
    return page.evaluate(f"{boxes}.some(box => box.scrollWidth > box.clientWidth + 1)")


def test_typed_results_change_both_charts_of_the_demo(open_app):
    page = open_app()
    charts = [page.locator(f".{name} svg.svg-figure") for name in ("pareto", "regret")]
    expect(page.locator(".regret .line").first).to_be_attached()
    verdict = page.locator(".hl-outlook b")
    expect(verdict).to_contain_text(re.compile("Go on|Your call|Confirm|You could stop"))
    in_order = [button(page, "Save"), page.get_by_label("Run 10: yield"), page.locator(".hl-best"), verdict, charts[0]]
    tops = [part.bounding_box()["y"] for part in in_order]
    assert tops == sorted(tops)
    expect(in_order[1]).to_be_in_viewport(ratio=1)
    assert "token" not in page.url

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


def test_the_page_loads_no_jupyterlab_extension_but_those_of_its_widgets(open_app, requested):
    expect(open_app().locator(".regret .line").first).to_be_attached()
    loaded = set(re.findall(r"labextensions/(@[^/]+/[^/]+|[^/]+)/", " ".join(url.geturl() for url in requested)))
    assert "bqplot" in loaded
    assert loaded <= set(EXTENSIONS)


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


def test_coming_back_by_the_start_page_and_losing_the_server(page, start, tmp_path, monkeypatch):
    (tmp_path / "étude").mkdir()
    declared = [h.Continuous("time", 1, 60)], [h.Objective("yield", "max", unit="%")]
    suzuki = h.Optimizer(*declared, path=tmp_path / "suzuki & co.hitlbo", seed=0)
    suzuki.tell([{"time": 5, "yield": 12}, {"time": 30, "yield": 61.5}])
    suzuki.ask(2)
    monkeypatch.setenv("HITLBO_HOME", str(tmp_path / "home"))
    home.remember(h.Optimizer(*declared, path=tmp_path / "étude" / "amide.hitlbo").path)
    (tmp_path / "broken.hitlbo").write_text("not a campaign", encoding="utf-8")

    server = start("hitlbo", "open")
    page.goto(server.address)
    item = page.get_by_role("listitem").filter
    expect(item(has_text="suzuki & co")).to_contain_text(re.compile(r"Best: yield 61\.5 %.*2 runs waiting", re.DOTALL))
    expect(item(has_text="amide")).to_contain_text("No results yet")
    expect(item(has_text="broken")).to_contain_text("not a hitlbo campaign")
    expect(page.get_by_role("link", name="New campaign")).to_be_visible()
    page.get_by_role("link", name="suzuki & co").click()
    field = page.get_by_label("Run 3: yield")
    field.press_sequentially("44,5")
    expect(page.get_by_text("saved in")).to_be_visible()
    assert home.recent_campaigns()[0] == suzuki.path

    page.set_viewport_size({"width": 820, "height": 400})
    field.scroll_into_view_if_needed()
    server.terminate()
    expect(page.get_by_text("Not connected")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("saved in")).to_be_hidden()
    expect(field).to_have_value("44,5")
    expect(field).not_to_be_editable()
    server.wait(PATIENCE)
    again = start("hitlbo", "open", "suzki & co", "--port", urlsplit(server.address).port)
    page.reload()
    expect(page.get_by_text("This address is out of date")).to_be_visible()
    page.goto(again.address)
    page.get_by_role("alert").get_by_role("link", name="suzuki & co.hitlbo").click()
    expect(field).to_have_value("44,5")


def test_two_new_campaigns_and_a_renamed_folder(page, start, tmp_path, monkeypatch):
    (tmp_path / "amide").mkdir()
    monkeypatch.setenv("HITLBO_HOME", str(tmp_path / "home"))
    opt = h.Optimizer([h.Continuous("time", 1, 60)], [h.Objective("yield", "max")], path=tmp_path / "amide/a.hitlbo")
    opt.tell({"time": 5})
    home.remember(opt.path)
    home.remember(tmp_path / "deleted.hitlbo")
    (tmp_path / "amide").rename(tmp_path / "amide 2025")
    server = start("hitlbo", "open")
    root = server.address.partition("?")[0]

    for tab, name in {page: "heat", page.context.new_page(): "pressure"}.items():
        tab.goto(server.address)
        tab.get_by_role("link", name="New campaign").click()
        expect(tab.get_by_label("Parameter 1: Name")).to_have_value("")
        tab.get_by_label("Parameter 1: Name").fill(name)
        tab.keyboard.press("Tab")
        expect(tab.get_by_text(f"{name}, “From”")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Parameter 1: Name")).to_have_value("heat")

    page.goto(f"{root}?{query_for(opt.path)}")
    expect(page.get_by_role("alert")).to_contain_text("not where it was")
    for name, action in {"pressure": "Discard", "deleted": "Take off this list"}.items():
        item = page.get_by_role("listitem").filter(has_text=name)
        item.get_by_role("button", name=action).click()
        expect(item).to_have_count(0)
    expect(page.get_by_role("link", name="heat")).to_be_visible()
    page.get_by_role("link", name="amide 2025").click()
    expect(page.get_by_label("Run 1: yield")).to_be_editable()
    assert home.recent_campaigns() == [tmp_path / "amide 2025/a.hitlbo"]


AS_THE_BROWSER = """import pathlib, sys, webbrowser
from hitlbo.cli import main
webbrowser.open = pathlib.Path("command line").write_text
sys.argv.remove("--no-browser")
sys.exit(main())"""


def test_the_browser_is_let_in_by_a_file_and_never_shown_the_token(page, start, tmp_path):
    (tmp_path / "as_the_browser.py").write_text(AS_THE_BROWSER, encoding="utf-8")
    token, given = start("as_the_browser", "open").address.rpartition("=")[2], tmp_path / "command line"
    wait_until(lambda: given.exists() and given.read_text())
    page.goto(given.read_text())
    expect(page.get_by_text("Your campaigns")).to_be_visible()
    assert token not in given.read_text() + page.url
    page.reload()
    expect(page.get_by_text("Your campaigns")).to_be_visible()
