"""Setting a campaign up without code, in a narrow window."""

from playwright.sync_api import expect

import hitlbo as h

SHEET = "Date;Temp (°C);Solvent;Yield (%)\n2024-03-01;40,5;DMF;12,5\n2024-03-02;rt;tolune;20\n2024-03-04;80;DMF;61,5\n"
# Page script that lists what is cut off, or stands outside the window.
OVERFLOWING = """() => [...document.querySelectorAll('.hl-setup :is(label, button, input, textarea, select)')]
    .filter(item => item.offsetParent && item.getBoundingClientRect().right > innerWidth).map(item => item.outerHTML)"""


def test_from_the_start_page_and_a_sheet_to_molecules_and_an_earlier_campaign(page, start, tmp_path):
    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    def upload(name, path):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name=name).click()
        chooser.value.set_files(path)

    (tmp_path / "old.csv").write_text(SHEET, encoding="utf-8")
    (tmp_path / "bromide.csv").write_text("Temp,Solvent,Yield\n30,DMF,5\n70,toluene,50\n", encoding="utf-8")
    page.set_viewport_size({"width": 820, "height": 650})
    page.goto(start("hitlbo", "open").address)
    page.get_by_role("link", name="New campaign").click()
    upload("Start from a sheet", tmp_path / "old.csv")
    page.get_by_label("under Temp (°C) means").fill("22")
    page.get_by_label("Parameter 2: Choices").fill("DMF,toluene,1,4-dioxane")
    page.keyboard.press("Tab")
    expect(page.locator(".hl-items li")).to_have_text(["DMF", "toluene", "1,4-dioxane"])
    page.get_by_label("under another spelling").select_option("Yes, it is toluene")
    page.get_by_label("Save as").fill("suzuki")

    page.reload()
    expect(page.get_by_label("Parameter 1: From")).to_have_value("22")
    expect(page.get_by_label("Save as")).to_have_value("suzuki")
    assert page.evaluate(OVERFLOWING) == []
    button("Create campaign").dblclick()
    expect(page).to_have_title("suzuki · hitlbo")
    page.get_by_role("tab", name="Set-up").click()
    button("More").nth(1).click()
    page.get_by_label("Parameter 2: Structures").fill("DMF\tCN(C)C=O\ntoluene\tCc1ccccc1\n1,4-dioxane\tC1COCCO1\n")
    page.keyboard.press("Tab")
    expect(page.locator(".hl-structure svg")).to_have_count(3)
    assert page.evaluate(OVERFLOWING) == []
    button("Apply changes").click()
    expect(page.get_by_text("structures added")).to_be_in_viewport()
    upload("Learn from a file", tmp_path / "bromide.csv")
    button("Learn from these").dblclick()
    expect(page.get_by_text("Learned from bromide")).to_be_visible()

    opt = h.Optimizer.open(tmp_path / "suzuki.hitlbo")
    assert opt.results[["Temp", "Solvent"]].to_numpy().tolist() == [[40.5, "DMF"], [22, "toluene"], [80, "DMF"]]
    assert opt.parameters[1].smiles["toluene"] == "Cc1ccccc1"
    assert opt.trust()["source"].tolist() == ["bromide"]
