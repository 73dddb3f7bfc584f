import threading

import pytest
from driving import campaign, click, field, fill, messages, named, open_tab, plain, visible, words

import hitlbo as h
from hitlbo.panels.bench import suggesting

SOURCES = [h.Source("flask", primary=True), h.Source("expert", cost=0.1, measures=["yield"])]


def bench(n=3, **overrides):
    opt = campaign(**overrides)
    opt.ask(n, source=opt.sources[0].name)
    return opt, opt.panel("bench")


def test_suggest_type_and_save():
    opt = campaign()
    panel = opt.panel("bench")
    assert "Press Suggest" in words(panel)
    click(panel, "Suggest")
    fill(panel, {"Run 1: yield": "12,5", "Run 1: impurity": "<0.1", "Run 2: yield": "61 ± 2", "Run 2: impurity": "3"})
    click(panel, "Save", times=2)
    results = opt.results.set_index("id")
    assert results["yield"].to_dict() == {1: 12.5, 2: 61}
    assert (results.loc[1, "impurity_bound"], results.loc[2, "yield_error"]) == ("<", 2)
    assert "Saved runs 1 and 2." in words(panel)
    assert not named(panel, "Run 1: yield")
    assert opt.drafts == {}


def test_a_double_click_suggests_one_batch_and_offers_another():
    opt = campaign()
    panel = opt.panel("bench")
    click(panel, "Suggest", times=2)
    assert len(opt.pending) == 4
    click(panel, "Add 4 more", times=2)
    assert len(opt.pending) == 8


def test_the_options_reach_ask():
    opt = campaign()
    panel = opt.panel("bench")
    click(panel, "Options")
    fill(panel, {"Runs": "2", "Batch name": "Monday", "temperature: Only these values": "62,5"})
    click(panel, "Suggest")
    assert opt.pending[["temperature", "batch"]].to_numpy().tolist() == [[62.5, "Monday"]] * 2


@pytest.mark.parametrize("count", ["", "0", "2.5", "many"])
def test_a_bad_number_of_runs_is_explained(count):
    opt = campaign()
    panel = opt.panel("bench")
    fill(panel, {"Runs": count})
    click(panel, "Suggest")
    assert "The number of runs" in words(panel)
    assert opt.pending.empty


def test_cancel_stops_the_search_and_adds_nothing(monkeypatch):
    threads = []
    monkeypatch.setattr(suggesting, "in_background", lambda work: threads.append(threading.Thread(target=work)))
    opt = campaign()
    panel = opt.panel("bench")
    click(panel, "Suggest", times=2)
    click(panel, "Cancel")
    (search,) = threads
    search.start()
    search.join()
    assert opt.pending.empty
    assert "Cancelled" in words(panel)
    assert not named(panel, "Cancel")


def test_a_refusal_names_the_run_and_keeps_everything_typed():
    opt, panel = bench()
    fill(panel, {"Run 2: yield": "50", "Run 3: impurity": "150"})
    click(panel, "Save")
    assert "Run 3, impurity" in words(panel)
    assert opt.results.empty
    assert [field(panel, name).value for name in ("Run 2: yield", "Run 3: impurity")] == ["50", "150"]


def test_typing_survives_a_reload(tmp_path):
    opt, panel = bench(path=tmp_path / "c.hitlbo")
    click(panel, "More")
    fill(panel, {"Run 1: yield": "7,25", "Run 1: Note": "cloudy"})
    reloaded = h.Optimizer.open(opt.path).panel("bench")
    assert [field(reloaded, name).value for name in ("Run 1: yield", "Run 1: Note")] == ["7,25", "cloudy"]


def test_typing_stays_while_the_file_is_away_and_saves_when_it_is_back(tmp_path):
    opt, panel = bench(path=tmp_path / "c.hitlbo")
    moved = opt.path.rename(tmp_path / "elsewhere.hitlbo")
    fill(panel, {"Run 1: yield": "44"})
    click(panel, "Save")
    assert "c.hitlbo" in words(panel)
    assert field(panel, "Run 1: yield").value == "44"
    moved.rename(opt.path)
    click(panel, "Save")
    assert opt.results["yield"].tolist() == [44]


def test_a_run_answered_in_another_window_is_not_overwritten(tmp_path):
    opt, panel = bench(path=tmp_path / "c.hitlbo")
    fill(panel, {"Run 1: yield": "44", "Run 2: yield": "55"})
    h.Optimizer.open(opt.path).tell({"id": 1, "yield": 45, "impurity": 1})
    click(panel, "Save")
    assert "what was typed here: yield 44" in words(panel)
    click(panel, "Save")
    assert opt.results["yield"].tolist() == [45, 55]


def test_typing_for_a_renamed_objective_is_pointed_out():
    opt, panel = bench()
    fill(panel, {"Run 1: yield": "44"})
    opt.revise(rename={"yield": "assay"})
    assert "what was typed here: yield 44" in words(panel)


def test_a_missing_value_can_follow_later():
    opt, panel = bench(1)
    fill(panel, {"Run 1: yield": "44"})
    click(panel, "Save")
    assert field(panel, "Run 1: yield").disabled
    fill(panel, {"Run 1: impurity": "2"})
    click(panel, "Save")
    assert opt.results[["yield", "impurity", "status"]].to_numpy().tolist() == [[44, 2, "done"]]


def test_a_value_that_was_undone_leaves_its_field():
    opt, panel = bench(1)
    opt.tell({"id": 1, "yield": 44})
    assert field(panel, "Run 1: yield").placeholder == "44"
    opt.undo()
    assert (field(panel, "Run 1: yield").placeholder, field(panel, "Run 1: yield").disabled) == ("%", False)


def test_as_run_note_and_an_estimate_go_with_the_run():
    opt, panel = bench(1, sources=SOURCES)
    click(panel, "More")
    fill(panel, {"Run 1: temperature (°C) as run": "83", "Run 1: Note": "bath drifted", "Run 1: yield by expert": "70"})
    click(panel, "Save")
    assert opt.results[["source", "temperature", "yield"]].to_numpy().tolist() == [["expert", 83, 70]]
    fill(panel, {"Run 1: yield": "64"})
    click(panel, "Save")
    run = opt.results.set_index("id").loc[1]
    assert (run["source"], run["temperature"], run["yield"], run["note"]) == ("flask", 83, 64, "bath drifted")


@pytest.mark.parametrize(
    ("button", "statuses"), [("Failed", ["failed"]), ("Cannot be run", ["infeasible"]), ("Drop run", [])]
)
def test_a_run_can_end_without_a_result_and_be_brought_back(button, statuses):
    opt, panel = bench(2)
    click(panel, "More")
    click(panel, button, times=2)
    assert [status for status in opt.results["status"] if status != "cancelled"] == statuses
    assert opt.pending["id"].tolist() == [2]
    click(panel, "Bring back run 1")
    assert sorted(opt.pending["id"]) == [1, 2]
    assert not field(panel, "Run 1: yield").disabled


def test_a_slipped_decimal_point_is_mended_in_one_click():
    opt = campaign()
    opt.tell([{"temperature": 20 + 10 * i, "solvent": "DMF", "yield": 80 + i, "impurity": 2} for i in range(8)])
    (run_id,) = opt.ask(1)["id"]
    panel = opt.panel("bench")
    fill(panel, {f"Run {run_id}: yield": "850"})
    click(panel, "Save")
    click(panel, f"Change yield of run {run_id} to 85")
    assert opt.results.set_index("id").loc[run_id, "yield"] == 85


def test_save_takes_what_was_typed_on_every_page():
    opt, panel = bench(14)
    fill(panel, {"Run 1: yield": "1"})
    assert not named(panel, "Run 13: yield")
    click(panel, "Next")
    fill(panel, {"Run 13: yield": "13"})
    click(panel, "Save")
    assert opt.results.set_index("id")["yield"].to_dict() == {1: 1, 13: 13}


def test_the_simulated_lab_fills_only_empty_fields():
    lab = h.labs.reaction()
    opt = lab.optimizer()
    truth = lab.measure(opt.ask(2, source="flask"))
    panel = opt.panel("bench", lab=lab)
    fill(panel, {"Run 1: yield": "5"})
    click(panel, "Simulate results")
    click(panel, "Save")
    assert opt.results["yield"].tolist() == pytest.approx([5, truth["yield"][1]], rel=1e-3)


def test_a_used_up_budget_says_where_to_go():
    opt, panel = bench(1, budget=1)
    opt.tell({"id": 1, "yield": 1, "impurity": 1})
    assert "The budget is used up" in words(panel)


def test_a_run_that_was_not_suggested():
    opt, panel = bench(1)
    open_tab(panel, "Another run or an estimate")
    fill(panel, {"temperature (°C)": "33", "solvent": "TFH", "yield (%)": "9,5"})
    click(panel, "Save run")
    assert "THF" in words(panel)
    fill(panel, {"solvent": "thf"})
    click(panel, "Save run", times=2)
    assert opt.results[["temperature", "solvent", "yield"]].to_numpy().tolist() == [[33, "THF", 9.5]]


def test_an_estimate_of_any_run_even_with_no_cheap_source_declared(tmp_path):
    opt, panel = bench(1, path=tmp_path / "c.hitlbo")
    open_tab(panel, "Another run or an estimate")
    click(panel, "Add my estimate as a source", times=2)
    fill(panel, {"Same conditions as run": "1", "yield": "7"})
    reloaded = h.Optimizer.open(opt.path).panel("bench")
    open_tab(reloaded, "Another run or an estimate")
    click(reloaded, "Save run")
    (estimate,) = opt.results.to_dict("records")
    assert (estimate["source"], estimate["yield"]) == ("my estimate", 7)
    assert opt.pending["temperature"].tolist() == [estimate["temperature"]]


def test_refused_fields_are_outlined_and_their_page_is_turned_to():
    _, panel = bench(14, sources=SOURCES)
    click(panel, "More", 1)
    fill(panel, {"Run 1: yield": "1", "Run 2: impurity": "lots", "Run 2: yield by expert": "high"})
    click(panel, "Next")
    click(panel, "Save")

    def outlined():
        return [plain(widget.description) for widget in visible(panel) if "hl-faulty" in widget._dom_classes]

    assert outlined() == ["Run 2: impurity", "Run 2: yield by expert"]
    fill(panel, {"Run 2: impurity": "2"})
    click(panel, "Save")
    assert outlined() == ["Run 2: yield by expert"]


def test_formulas_are_shown_and_never_asked_for_and_an_unused_amount_is_blank():
    opt = h.Optimizer(
        [
            h.Categorical("additive", ["none", "LiCl"]),
            h.Continuous("equivalents", 1, 2, only_if={"additive": ["LiCl"]}),
            h.Continuous("time", 1, 10, step=1),
            h.Derived("minutes", "60 * time", unit="min"),
        ],
        [h.Objective("yield", "max"), h.Objective("cost", "min", known="2 * time", unit="€")],
        seed=0,
    )
    opt.ask(1, fixed={"additive": "none", "time": 3})
    panel = opt.panel()
    assert "minutes 180 min cost 6 €" in words(panel)
    assert "equivalents" not in plain(next(w.value for w in visible(panel) if "hl-recipe" in w._dom_classes))
    assert not named(panel, "Run 1: cost")
    fill(panel, {"Run 1: yield": "50"})
    click(panel, "Save")
    open_tab(panel, "Another run or an estimate")
    fill(panel, {"additive": "none", "time": "5", "yield": "60"})
    assert "left blank: equivalents" in words(panel)
    assert not named(panel, "cost (€)")
    click(panel, "Save run")
    open_tab(panel, "Results")
    click(panel, "Edit 2")
    assert field(panel, "equivalents").value == ""
    fill(panel, {"time": "4"})
    click(panel, "Save correction")
    assert opt.results[["minutes", "cost", "status"]].to_numpy().tolist() == [[180, 6, "done"], [240, 8, "done"]]


def test_a_blank_well_takes_a_reading_and_no_conditions_and_is_not_simulated():
    lab = h.labs.reaction()
    opt = lab.optimizer()
    opt.ask(1, source="flask", plate=6, blanks=1, in_order=True)
    panel = opt.panel("bench", lab=lab)
    click(panel, "More", 1)
    assert not named(panel, "Run 2: solvent as run") + named(panel, "Run 2: yield by screen")
    click(panel, "Simulate results")
    fill(panel, {"Run 2: yield": "0,2"})
    click(panel, "Save")
    assert opt.results["status"].tolist() == ["done", "blank"]


@pytest.mark.parametrize("text", ["n.d.", "-", "pending"])
def test_what_is_no_value_is_not_called_saved(text):
    opt, panel = bench(2)
    fill(panel, {"Run 1: yield": text, "Run 2: yield": "5", "Run 2: impurity": text})
    click(panel, "Save")
    assert messages(panel, "done") == ["Saved run 2."]
    assert "No value was saved for run 1." in words(panel)
    assert (field(panel, "Run 1: yield").value, opt.pending["id"].tolist()) == (text, [1])


def test_a_refusal_goes_once_its_fields_are_mended():
    _, panel = bench(2)
    fill(panel, {"Run 1: yield": "8o", "Run 2: impurity": "150"})
    click(panel, "Save")
    fill(panel, {"Run 1: yield": "80", "Run 2: yield": "1"})
    assert messages(panel, "error")
    fill(panel, {"Run 2: impurity": "15"})
    assert not messages(panel, "error")
    fill(panel, {"Runs": "many"})
    click(panel, "Suggest")
    assert messages(panel, "error")
    fill(panel, {"Runs": "2"})
    assert not messages(panel, "error")


def test_waiting_runs_that_a_revision_rules_out_are_marked_and_dropped_together():
    opt = campaign(budget=10)
    opt.ask(2, fixed={"solvent": "THF"})
    opt.ask(1, fixed={"solvent": "DMF"})
    with pytest.warns(h.HitlboWarning, match="rules out runs 1, 2"):
        opt.revise([opt.parameters[0], h.Categorical("solvent", ["DMF", "water"])])
    panel = opt.panel("bench")
    assert words(panel).count("Ruled out: outside the levels of solvent (THF)") == 2
    click(panel, "Drop runs 1 and 2, which the set-up rules out", times=2)
    assert (opt.pending["id"].tolist(), opt.remaining) == ([3], 9)


def test_advice_names_what_is_on_the_page():
    _, panel = bench(1)
    fill(panel, {"Run 1: yield": "Failed"})
    click(panel, "Save")
    assert "press More beside it" in words(panel)
    open_tab(panel, "Another run or an estimate")
    fill(panel, {"temperature (°C)": "33", "yield (%)": "9"})
    click(panel, "Save run")
    assert messages(panel) == ["Nothing was saved. Fill in solvent, or give “Same conditions as run”."]
