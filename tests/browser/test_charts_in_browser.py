from playwright.sync_api import expect

from tests.report.campaigns import IMPURITY, YIELD, campaign, tell_values


def test_click_a_point_for_its_recipe_then_correct_it_from_the_table(open_app, tmp_path):
    path = tmp_path / "coupling.hitlbo"
    optimizer = campaign([YIELD, IMPURITY], path=path)
    tell_values(optimizer, {"yield": 58, "impurity": 20, "note": "<b>x</b> at $ per $"})
    page = open_app(path)

    dots = page.locator(".pareto .dot:visible")
    expect(dots).to_have_count(2)  # The run, and the ring that marks it as the best.
    dots.last.click()
    recipe = page.locator(".pareto .hitlbo-recipe")
    expect(recipe).to_contain_text("temperature 30 °C")
    expect(recipe).to_contain_text("<b>x</b> at $ per $")

    page.get_by_role("tab", name="Results").click()
    page.get_by_role("button", name="Edit 1").click()
    editor = page.locator(".hitlbo-editor")
    editor.get_by_label("yield (%)").fill("85,5")
    editor.get_by_label("Reason").fill("digits swapped")
    editor.get_by_role("button", name="Save correction").click()
    expect(page.locator(".hl-grid").get_by_role("cell", name="85.5")).to_be_visible()
    expect(page.get_by_role("cell", name="digits swapped")).to_be_visible()
    assert optimizer.results["yield"].tolist() == [85.5]


def test_an_axis_is_relabelled_when_another_parameter_is_chosen(open_app, tmp_path):
    campaign([YIELD], 12, path=tmp_path / "coupling.hitlbo")
    page = open_app(tmp_path / "coupling.hitlbo")
    page.get_by_role("tab", name="Insight").click()
    ticks = page.locator(".bqplot", has_text="Effect of").locator(".axis").first.locator(".tick")
    for name, labels in [("solvent", ["DMF", "THF", "water"]), ("loading", ["0.1", "0.2", "0.5", "1", "2", "5", "10"])]:
        page.get_by_label("Parameter", exact=True).select_option(label=name)
        expect(page.get_by_text(f"Effect of {name}")).to_be_visible()
        page.wait_for_timeout(500)  # Wrong labels come from a redraw that ends a moment later.
        expect(ticks).to_have_text(labels)


def test_a_weight_moves_the_recommendation_and_a_typed_value_is_kept_with_it(open_app, tmp_path):
    optimizer = campaign([YIELD, IMPURITY], 16, path=tmp_path / "coupling.hitlbo")
    page = open_app(optimizer.path)
    page.get_by_role("button", name="Set priorities").click()
    recommended = page.get_by_text("Recommended: run")
    at_first = recommended.inner_text()
    page.locator(".hitlbo-priorities").get_by_role("slider").first.press("End")
    expect(recommended).not_to_have_text(at_first)
    page.get_by_label("impurity: Good enough at").fill("30")
    page.get_by_role("button", name="Keep these priorities").click()
    expect(page.get_by_role("heading", name="Recommended recipe")).to_be_visible()
    assert [(goal.weight, goal.good) for goal in optimizer.objectives] == [(10, None), (1, 30)]
    expect(recommended).to_have_text(f"Recommended: run {optimizer.recommend(1)['id'][0]}")
