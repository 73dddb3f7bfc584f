import pytest
from driving import campaign, click, field, fill, messages, named, visible, words

import hitlbo as h
from hitlbo.cli.status import describe
from hitlbo.panels.charts.parts import SET_PRIORITIES, ParetoPart
from hitlbo.panels.charts.priorities import KEEP, PUT_BACK
from tests.report.pages import figure, parsed, rows, section

STATED = [h.Objective("yield", "max", unit="%", good=50, weight=2), h.Objective("impurity", "min", valid=(0, 100))]


def traded(**overrides):
    """Each run is hotter than the last, with more yield and more impurity."""
    opt = campaign(**overrides)
    ramp = [{"temperature": 20 + 10 * n, "solvent": "DMF", "yield": 10 + 8 * n, "impurity": 2 + n} for n in range(9)]
    opt.tell([run | {item.name: 7 + n % 3 / 10 for item in opt.objectives[2:]} for n, run in enumerate(ramp)])
    return opt


def pareto(panel):
    return next(widget for widget in visible(panel) if isinstance(widget, ParetoPart))


def marked(panel):
    return pareto(panel).chart._layers["recommended"].ids


def test_without_priorities_the_page_only_offers_them():
    panel = traded().panel()
    assert "Recommended" not in words(panel)
    assert not named(panel, "yield: Weight")
    assert named(panel, SET_PRIORITIES)
    assert not named(campaign(objectives=STATED[:1]).panel(), SET_PRIORITIES)


def test_the_recommendation_follows_the_weights_and_nothing_is_recorded():
    opt = traded()
    panel, events, chosen = opt.panel(), len(opt.history), []
    click(panel, SET_PRIORITIES)
    for weight in (0.2, 1, 5):
        field(panel, "yield: Weight").value = weight
        chosen += marked(panel)
        assert f"Recommended: run {chosen[-1]}" in words(panel)
    assert chosen[0] < chosen[1] < chosen[2]
    assert len(opt.history) == events
    click(panel, "Hide priorities")
    assert marked(panel) == ()


def test_keeping_them_is_one_revision_that_recommends_the_same_and_steers():
    opt, unsteered = traded(), traded()
    panel, events = opt.panel(), len(opt.history)
    click(panel, SET_PRIORITIES)
    fill(panel, {"yield: Good enough at": "34,5 %", "yield: Of no use at": "15"})
    field(panel, "impurity: Weight").value = 3
    tried = marked(panel)
    click(panel, KEEP, times=2)
    assert opt.history["kind"].tolist()[events:] == ["revised"]
    assert [(one.reference, one.good, one.weight) for one in opt.objectives] == [(15, 34.5, 1), (None, None, 3)]
    assert tried == marked(panel) == (opt.recommend(1)["id"][0],)
    assert "Recommended recipe" in words(panel)
    assert not named(panel, KEEP)
    assert opt.ask(2)["temperature"].tolist() != unsteered.ask(2)["temperature"].tolist()


def test_what_is_being_tried_outlives_a_result_and_can_be_put_back():
    opt = traded(objectives=STATED)
    panel = opt.panel()
    field(panel, "yield: Weight").value = 0.1
    opt.tell({"temperature": 25, "solvent": "DMF", "yield": 14, "impurity": 2.5})
    assert field(panel, "yield: Weight").value == 0.1
    click(panel, PUT_BACK)
    assert field(panel, "yield: Weight").value == 2
    assert marked(panel) == (opt.recommend(1)["id"][0],)


@pytest.mark.parametrize(("typed", "said"), [("lots", "lots"), ("60", "must be higher")])
def test_priorities_that_make_no_sense_are_explained_and_never_kept(typed, said):
    opt = traded(objectives=STATED)
    panel = opt.panel()
    fill(panel, {"yield: Of no use at": typed})
    assert said in words(pareto(panel))
    click(panel, KEEP)
    assert messages(panel, "error")
    assert list(opt.objectives) == STATED


def test_every_view_names_the_recipe_that_recommend_gives():
    opt = traded(objectives=STATED)
    ranking, page = opt.recommend(3), parsed(opt)
    ranked = rows(section(page, "Recommended recipe"))
    assert [int(row["run"]) for row in ranked] == ranking["id"].tolist()
    assert [float(row["desirability"]) for row in ranked] == pytest.approx(ranking["desirability"], abs=0.005)
    assert "Recommended" in figure(page, "Pareto front: the best trade-offs").text
    for text in (page.text, words(opt.panel("best")), describe(opt)):
        assert ranking["why"][0] in text
    assert len(named(opt.panel("best"), "Run again to confirm")) == 1


def test_among_three_objectives_the_recommended_line_stands_out():
    panel = traded(objectives=[*STATED, h.Objective("pH", 7)]).panel()
    assert pareto(panel).parallel.marks["favoured"].y.shape == (3,)
