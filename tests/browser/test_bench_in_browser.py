"""What only a real page shows: keys that outrun the kernel, a lost server, a large file, and what is in view."""

import pandas as pd
import pytest
from launching import PATIENCE, wait_until
from playwright.sync_api import expect

import hitlbo as h


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def upload(page, label, path, content):
    path.write_bytes(content)
    with page.expect_file_chooser() as chooser:
        page.get_by_title(label).click()
    chooser.value.set_files(path)


@pytest.fixture
def opt(tmp_path):
    optimizer = h.Optimizer(
        [h.Continuous("time", 1, 60, step=1)], [h.Objective("yield", "max")], path=tmp_path / "c.hitlbo", seed=0
    )
    optimizer.ask(16)
    return optimizer


def test_a_day_at_the_bench_in_a_small_window(open_app, opt, tmp_path):
    page = open_app(opt.path)
    page.set_viewport_size({"width": 820, "height": 650})

    page.get_by_label("Run 1: yield").focus()
    page.keyboard.type("1.5\n74\n4.5\n", delay=10)
    button(page, "Save").click()
    expect(page.get_by_text("Saved runs 1, 2 and 3.")).to_be_in_viewport()
    assert opt.results["yield"].tolist() == [1.5, 74, 4.5]

    open_tab(page, "Spreadsheets")
    upload(page, "Upload a sheet", tmp_path / "large.csv", b"1,2\n" * (11 * 2**18))
    expect(page.get_by_text("large.csv is over the 8 MB")).to_be_in_viewport()
    upload(
        page,
        "Upload a sheet",
        tmp_path / "small.csv",
        b"id,yield\n" + b"".join(b"%d,%d\n" % (n, n) for n in range(4, 15)),
    )
    button(page, "Save these rows").click()
    expect(page.get_by_text("Saved 11 runs.")).to_be_visible()

    opt.tell({"id": 15, "yield": 15})
    expect(page.get_by_text("15 results")).to_be_attached()

    open_tab(page, "Results")
    button(page, "Edit 15").click()
    page.get_by_label("yield", exact=True).fill("8o")
    button(page, "Save correction").click()
    for thing in (page.get_by_role("alert").filter(has_text="8o"), button(page, "Save correction")):
        expect(thing).to_be_in_viewport(ratio=0.9)
    page.get_by_label("Event to undo").select_option(page.get_by_role("option", name="2: Sugg").text_content())
    button(page, "Undo").click()
    for thing in (page.get_by_text("later events rest on it"), button(page, "Undo")):
        expect(thing).to_be_in_viewport(ratio=0.9)

    # A field that is never left, and a server that stops.
    open_tab(page, "Bench")
    open_tab(page, "Runs to do")
    page.get_by_label("Run 16: yield").press_sequentially("61,5")
    wait_until(lambda: '"61,5"' in opt.drafts.values())
    expect(page.get_by_label("Run 16: yield")).to_be_focused()
    page.server.terminate()
    page.server.wait(PATIENCE)
    expect(open_app(opt.path).get_by_label("Run 16: yield")).to_have_value("61,5")


def test_one_plate_without_code(open_app, tmp_path):
    page = open_app(tmp_path / "mixture.hitlbo")
    form = {"Parameter 1: Name": "Mg", "Parameter 1: From": "2", "Parameter 1: To": "20", "Objective 1: Name": "signal"}
    for label, text in form.items():
        page.get_by_label(label).fill(text)
    button(page, "Add constraint").click()
    page.get_by_label("Constraint 1: Kind").select_option("Stock solutions")
    for label, text in {"Stock concentrations": "Mg = 100", "Total volume": "20", "Top up with": "water"}.items():
        page.get_by_label(f"Constraint 1: {label}").fill(text)
    button(page, "Create campaign").click()

    button(page, "Options").click()
    page.get_by_label("Plate", exact=True).select_option("24 wells")
    page.get_by_label("Replicates").fill("2")
    button(page, "Fill the plate").click()
    expect(page.get_by_label("Runs", exact=True)).to_have_value("12")
    button(page, "Suggest").click()
    expect(page.get_by_text("Suggested 24 runs")).to_be_visible()

    open_tab(page, "Print and plate map")
    expect(page.get_by_text("with 10% excess")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Pick list").click()
    transfers = pd.read_csv(download.value.path()).query("source == 'Mg'")
    magnesium = dict(zip(transfers["destination_well"], transfers["volume"] * 100 / 20, strict=True))
    signal = {well: round(100 - (value - 12) ** 2 / 2, 1) for well, value in magnesium.items()}

    open_tab(page, "Plate readings")
    rows = [[letter, *(signal[f"{letter}{column}"] for column in range(1, 7))] for letter in "ABCD"]
    lines = [["Simulated reader"], [], ["", *range(1, 7)], *rows]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_label("Paste the reader's grid").click()
    page.evaluate("text => navigator.clipboard.writeText(text)", "\n".join("\t".join(map(str, line)) for line in lines))
    page.keyboard.press("ControlOrMeta+V")
    expect(page.get_by_text("not saved yet")).to_be_visible()
    button(page, "Save readings").click()
    expect(page.get_by_text("Saved 24 runs.")).to_be_visible()
    expect(page.locator(".hl-best")).to_contain_text("average of 2")
    expect(button(page, "Run again to confirm")).to_be_enabled()
    page.get_by_title("D6, run").click()
    card = page.locator(".hitlbo-recipe").filter(has_text="well D6")
    expect(card).to_be_in_viewport()
    expect(card).to_contain_text(f"signal {signal['D6']:g}")

    results = h.Optimizer.open(tmp_path / "mixture.hitlbo").results.set_index("well")
    assert results["signal"].to_dict() == signal
    assert results["Mg"].to_dict() == pytest.approx(magnesium)


def test_grades_by_keys_and_by_clicks(open_app, tmp_path):
    objectives = [h.Grade("look", ["precipitate", "hazy", "clear"]), h.Objective("yield", "max")]
    opt = h.Optimizer([h.Continuous("time", 1, 60)], objectives, path=tmp_path / "c.hitlbo")
    opt.tell([{"time": time, "status": "pending"} for time in (1, 2, 3)])
    page = open_app(opt.path)
    page.get_by_label("Run 1: look").focus()
    page.keyboard.type("h\n12\n", delay=10)
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    for level in ("hazy", "precipitate", "clear"):
        page.get_by_title(f"Run 3, look: {level}", exact=True).click()
    button(page, "Save").click()
    expect(page.get_by_text("Saved runs 1, 2 and 3.")).to_be_visible()
    assert opt.results["look"].tolist() == ["hazy", "precipitate", "clear"]


def test_a_wide_table_scrolls_and_splits_no_number(open_app, tmp_path):
    parameters = [h.Continuous(f"concentration{letter}", 100, 900) for letter in "ABCDEFGH"]
    opt = h.Optimizer(parameters, [h.Objective("yield", "max")], path=tmp_path / "c.hitlbo")
    opt.tell([{p.name: 123.25 + run for p in parameters} for run in range(24)])
    page = open_app(opt.path)
    page.set_viewport_size({"width": 820, "height": 650})
    lines = """cells => Math.max(...cells.map(cell => {
        const text = new Range();
        text.selectNodeContents(cell);
        return cell.textContent.includes(" ") ? 1 : text.getClientRects().length;
    }))"""
    open_tab(page, "Spreadsheets")
    page.get_by_label("Paste cells").fill("id\tyield\n" + "".join(f"{n}\t{n}.125\n" for n in range(1, 25)))
    page.keyboard.press("Tab")
    for tab, look in {"Spreadsheets": ".hl-preview", "Print and plate map": ".hl-paper"}.items():
        open_tab(page, tab)
        table = page.locator(f"{look} .hitlbo-scroll")
        table.evaluate("box => { box.scrollIntoView(); box.scrollTo(9999, 9999); }")
        assert table.locator("th, td").evaluate_all(lines) == 1
        for cell in (table.locator("th").last, table.get_by_role("cell", name="24", exact=True)):
            expect(cell).to_be_in_viewport(ratio=0.9)
