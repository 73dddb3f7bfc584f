"""The report on what a lab knows beforehand: molecules, formulas, optional ingredients and earlier campaigns."""

import pytest

import hitlbo as h
from hitlbo.panels.insight import insight_part
from hitlbo.panels.session import Session
from tests.panels.driving import words
from tests.report.campaigns import YIELD, campaign, simulated
from tests.report.pages import figure, parsed, rows, section

SMILES = {"PPh3": "c1ccc(P(c2ccccc2)c2ccccc2)cc1", "<b>PMe3": "CP(C)C"}


@pytest.fixture(scope="module")
def coupling():
    """The dear ligand is the better one, and the salt only does harm."""
    pytest.importorskip("rdkit")
    optimizer = h.Optimizer(
        [
            h.Categorical("ligand", list(SMILES), smiles=SMILES),
            h.Integer("loading", 1, 5),
            h.Categorical("additive", ["none", "LiCl"]),
            h.Continuous("equivalents", 1, 2, only_if={"additive": ["LiCl"]}),
            h.Derived("price", {"ligand": {"PPh3": 2, "<b>PMe3": 30}}, unit="€"),
        ],
        [YIELD, h.Objective("cost", "min", known="price * loading")],
        seed=0,
    )
    runs = [
        {"ligand": ligand, "loading": loading, "additive": "none", "yield": base + 5 * loading}
        for ligand, base in zip(SMILES, (30, 60), strict=True)
        for loading in (1, 3, 5)
    ]
    optimizer.tell(runs + [run | {"additive": "LiCl", "equivalents": 2, "yield": run["yield"] - 20} for run in runs])
    optimizer.ask(2, fixed={"additive": "none"})
    return parsed(optimizer)


def test_the_best_recipes_show_formulas_blanks_and_molecules(coupling):
    best = section(coupling, "Best runs")
    first = rows(best)[0]
    assert [first[name] for name in ("run", "equivalents", "price (€)", "cost")] == ["6", "", "30", "150"]
    assert {drawn.figcaption.text for drawn in best("figure") if drawn.svg} == {f"ligand: {name}" for name in SMILES}
    assert "cannot predict cost" not in coupling.text


def test_results_are_charted_by_a_derived_value(coupling):
    assert len(figure(coupling, "Results by price").select("path title")) == 12


def test_the_new_declarations_are_described(coupling):
    for phrase in ("used only with additive LiCl", "PPh3 2; <b>PMe3 30", "calculated as price * loading", "structures"):
        assert phrase in section(coupling, "Definition").text


def test_each_earlier_campaign_has_its_verdict_in_the_report_and_in_insight():
    optimizer = campaign([YIELD], 10)
    insight = insight_part(Session(optimizer))
    assert "carry over" not in words(insight)
    optimizer.learn_from(simulated(30, seed=1).drop(columns=["impurity", "pH"]), name="<b>bromide")
    (trusted,) = optimizer.trust().to_dict("records")
    part = section(parsed(optimizer), "Do earlier campaigns carry over?")
    assert rows(part)[0]["agreement"].startswith(f"{trusted['correlation']:.2f}")
    assert all(f"<b>bromide, yield: {trusted['verdict']}" in text for text in (part.text, words(insight)))


def test_each_belief_is_shown_with_what_the_results_make_of_it():
    optimizer = campaign([YIELD])
    optimizer.believe({"temperature": (80, 100)}, name="<b>hot")
    optimizer.believe({"temperature": "less"}, name="cold")
    insight = insight_part(Session(optimizer))
    assert "<b>hot: the best recipe is expected with temperature 80 to 100 °C" in words(insight)
    optimizer.tell(simulated(20).drop(columns=["impurity", "pH"]))
    page = parsed(optimizer)
    for text in (section(page, "Do the results bear out what was believed?").text, words(insight)):
        assert (
            text.index("<b>hot") < text.index("Borne out") < text.index("less temperature") < text.index("Misleading")
        )
    assert "earlier campaign" not in page.text + words(insight)
    optimizer.forget("<b>hot")
    assert "<b>hot" not in words(insight)
