"""What only a real page shows: keys that outrun the kernel, a lost server, a large file, and what is in view."""

import time

import pytest
from launching import PATIENCE
from playwright.sync_api import expect

import hitlbo as h


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def upload(page, label, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_title(label).click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def opt(tmp_path):
    optimizer = h.Optimizer(
        [h.Continuous("time", 1, 60, step=1)], [h.Objective("yield", "max")], path=tmp_path / "c.hitlbo", seed=0
    )
    optimizer.ask(16)
    return optimizer


def test_a_day_at_the_bench_in_a_small_window(open_app, opt):
    page = open_app(opt.path)
    page.set_viewport_size({"width": 820, "height": 650})

    page.get_by_label("Run 1: yield").focus()
    page.keyboard.type("1.5\n74\n4.5\n", delay=10)
    button(page, "Save").click()
    expect(page.get_by_text("Saved runs 1, 2 and 3.")).to_be_in_viewport()
    assert opt.results["yield"].tolist() == [1.5, 74, 4.5]

    open_tab(page, "Spreadsheets")
    upload(page, "Upload a sheet", "large.csv", b"1,2\n" * (11 * 2**18))
    expect(page.get_by_text("large.csv is over the 8 MB")).to_be_in_viewport()
    upload(page, "Upload a sheet", "small.csv", b"id,yield\n" + b"".join(b"%d,%d\n" % (n, n) for n in range(4, 15)))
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
    page.get_by_label("Event to undo").select_option(value=page.get_by_role("option", name="2: sugg").inner_text())
    button(page, "Undo").click()
    for thing in (page.get_by_text("later events rest on it"), button(page, "Undo")):
        expect(thing).to_be_in_viewport(ratio=0.9)


def test_a_value_in_a_field_that_was_never_left_outlives_the_server(open_app, opt):
    page = open_app(opt.path)
    page.get_by_label("Run 2: yield").press_sequentially("61,5")
    wait_until(lambda: '"61,5"' in opt.drafts.values())
    expect(page.get_by_label("Run 2: yield")).to_be_focused()
    page.server.terminate()
    page.server.wait(PATIENCE)
    expect(open_app(opt.path).get_by_label("Run 2: yield")).to_have_value("61,5")
