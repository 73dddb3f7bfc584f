"""Nothing typed is lost, and no window misleads: reloads, restarts and two windows on one file."""

import json

import pytest
from driving import campaign, click, field, fill, messages, named, open_tab, pulse, report, window, words

import hitlbo as h
from hitlbo import home
from hitlbo.panels import setup_form

SOURCES = [h.Source("flask", primary=True), h.Source("screen", cost=0.1, measures=["yield"])]
PASTE = "Paste cells from a spreadsheet, with their row of headings"
EXTRA = "Another run or an estimate"


@pytest.fixture
def opt(tmp_path):
    optimizer = campaign(path=tmp_path / "c.hitlbo", sources=SOURCES)
    optimizer.ask(2, source="flask")
    return optimizer


def values(panel, *labels):
    return [field(panel, label).value for label in labels]


def test_a_field_that_was_never_left_is_kept(opt):
    panel = window(opt)
    report(panel, field(panel, "Run 1: yield"), "typing", "61.")
    report(panel, field(panel, "Run 1: yield"), "typing", "61.5")
    assert values(window(opt), "Run 1: yield") == ["61.5"]


def test_two_windows_type_different_fields_of_one_run(opt):
    first, second = window(opt), window(opt)
    fill(first, {"Run 1: yield": "61"})
    fill(second, {"Run 1: impurity": "2"})
    assert values(window(opt), "Run 1: yield", "Run 1: impurity") == ["61", "2"]
    pulse(first)
    assert values(first, "Run 1: yield", "Run 1: impurity") == ["61", "2"]


def test_a_window_saves_only_what_it_shows(opt):
    first, second = window(opt), window(opt)
    fill(first, {"Run 1: yield": "61"})
    fill(second, {"Run 2: yield": "7"})
    click(second, "Save")
    assert opt.results["yield"].tolist() == [7]
    assert values(second, "Run 1: yield") == ["61"]


@pytest.mark.parametrize("has_pulsed", [False, True])
@pytest.mark.parametrize("retyped", ["", "16"])
def test_a_draft_changed_elsewhere_is_not_saved_from_another_page(opt, retyped, has_pulsed):
    opt.ask(12, source="flask")
    first = window(opt)
    fill(first, {"Run 1: yield": "61"})
    second = window(opt)
    click(second, "Next")
    fill(first, {"Run 1: yield": retyped})
    pulse(*[second] * has_pulsed)
    fill(second, {"Run 13: yield": "13"})
    click(second, "Save")
    assert opt.results["id"].tolist() == [13]
    assert ("is on another page" in words(second)) == bool(retyped)


def test_a_second_window_follows_results_and_revisions(opt):
    panel = window(opt, None)
    opt.tell({"id": 1, "yield": 45, "impurity": 1})
    opt.revise(budget=9)
    assert named(panel, "Run 1: yield")
    pulse(panel)
    assert not named(panel, "Run 1: yield")
    assert "1 of 9 spent" in words(panel)


@pytest.mark.parametrize("button", ["Failed", "Cannot be run", "Drop run"])
def test_a_run_that_another_window_has_answered_cannot_be_ended(opt, button):
    panel = window(opt)
    click(panel, "More")
    opt.tell({"id": 1, "yield": 45, "impurity": 1})
    click(panel, button)
    assert opt.results["status"].tolist() == ["done"]
    assert messages(panel, "error")


def test_a_correction_made_on_an_outdated_view_is_refused_and_kept(opt):
    opt.tell({"id": 1, "yield": 45, "impurity": 1})
    panel = window(opt, "results")
    click(panel, "Edit 1")
    fill(panel, {"yield (%)": "54"})
    opt.correct(1, {"yield": 46})
    click(panel, "Save correction")
    assert opt.results["yield"].tolist() == [46]
    assert "changed elsewhere" in words(panel)
    pulse(panel)
    assert values(panel, "yield (%)") == ["46"]
    assert "You had typed 54" in words(panel)


def test_an_unsaved_correction_is_there_after_a_reload(opt):
    opt.tell({"id": 1, "yield": 45, "impurity": 1})
    panel = window(opt, "results")
    click(panel, "Edit 1")
    fill(panel, {"yield (%)": "54", "Reason": "misread"})
    reloaded = window(opt, "results")
    assert "was typed and not saved" in words(reloaded)
    click(reloaded, "Save correction")
    assert opt.results["yield"].tolist() == [54]
    assert opt.history["reason"].iloc[-1] == "misread"
    assert values(reloaded, "Reason") == [""]
    assert opt.drafts == {}


def test_the_chosen_source_is_kept_with_the_conditions(opt):
    panel = window(opt)
    open_tab(panel, EXTRA)
    fill(panel, {"Measured by": "screen", "temperature (°C)": "40", "solvent": "THF", "yield": "8"})
    reloaded = window(opt)
    open_tab(reloaded, EXTRA)
    click(reloaded, "Save run")
    assert opt.results[["source", "temperature", "yield"]].to_numpy().tolist() == [["screen", 40, 8]]


def test_typing_that_a_revision_outdates_is_pointed_out_even_after_a_reload(opt):
    panel = window(opt)
    open_tab(panel, EXTRA)
    fill(panel, {"Measured by": "screen", "temperature (°C)": "40", "yield": "8"})
    opt.revise(rename={"screen": "robot", "temperature": "bath"})
    reloaded = window(opt)
    open_tab(reloaded, EXTRA)
    source, field = messages(reloaded, "warning")
    assert "Check Measured by" in source
    assert "temperature 40" in field


def test_the_options_of_suggest_are_kept_and_in_view(opt):
    panel = window(opt)
    click(panel, "Options")
    fill(panel, {"Runs": "2", "solvent: Only these values": "THF"})
    click(panel, "Options")
    assert named(panel, "Options (1 set)")
    assert values(window(opt), "Runs", "solvent: Only these values") == ["2", "THF"]


@pytest.mark.parametrize(("button", "status"), [("Failed", "failed"), ("Cannot be run", "infeasible")])
def test_the_conditions_as_run_are_the_ones_marked(opt, button, status):
    panel = window(opt)
    click(panel, "More")
    fill(panel, {"Run 1: temperature (°C) as run": "111", "Run 1: Note": "boiled"})
    click(panel, button)
    assert opt.results[["temperature", "status", "note"]].to_numpy().tolist() == [[111, status, "boiled"]]


def test_a_cheap_reading_shows_on_its_run_and_typing_it_again_corrects_it(opt):
    panel = window(opt)
    click(panel, "More")
    for text in ("70", "72"):
        fill(panel, {"Run 1: yield by screen": text})
        click(panel, "Save")
        assert f"yield by screen: {text}" in words(window(opt))
    assert opt.results[["source", "yield"]].to_numpy().tolist() == [["screen", 72]]


def test_a_cheap_reading_never_replaces_one_that_was_recorded_on_its_own(opt):
    opt.tell(opt.snapshot().run(1).conditions | {"source": "screen", "yield": 60})
    panel = window(opt)
    click(panel, "More")
    fill(panel, {"Run 1: yield by screen": "70"})
    click(panel, "Save")
    assert opt.results[["source", "yield"]].to_numpy().tolist() == [["screen", 60], ["screen", 70]]


def test_a_note_alone_is_saved_and_shown(opt):
    panel = window(opt)
    fill(panel, {"Run 2: yield": "5", "Run 2: impurity": "1"})
    click(panel, "Save")
    click(panel, "More")
    fill(panel, {"Run 1: Note": "cloudy"})
    click(panel, "Save")
    assert messages(panel) == ["Saved the note or conditions of run 1, with no result yet."]
    assert opt.pending["id"].tolist() == [1]
    assert "Note: cloudy" in words(window(opt))


@pytest.mark.parametrize("tick", ["Repeats of recorded runs", "Done earlier, so they cost no budget"])
def test_a_tick_holds_for_one_sheet(opt, tick):
    panel, cells = window(opt), "temperature\tsolvent\tyield\n33\tTHF\t5"
    open_tab(panel, "Spreadsheets")
    fill(panel, {tick: True})
    for _ in range(2):
        fill(panel, {PASTE: cells})
        click(panel, "Save these rows")
        assert values(panel, tick, PASTE) == [False, ""]
    assert len(opt.results) == 1


def test_a_tick_holds_for_one_typed_run(opt):
    panel, tick = window(opt), "Done earlier, so it costs no budget"
    open_tab(panel, EXTRA)
    fill(panel, {tick: True})
    for temperature in ("33", "34"):
        fill(panel, {"temperature (°C)": temperature, "solvent": "THF", "yield (%)": "8"})
        click(panel, "Save run")
    assert (len(opt.results), opt.spent) == (2, 1)


def test_an_older_copy_of_the_file_is_pointed_out_and_takes_no_typing_with_it(opt):
    older, panel = opt.path.read_bytes(), window(opt)
    fill(panel, {"Run 1: yield": "61", "Run 1: impurity": "2"})
    click(panel, "Save")
    fill(panel, {"Run 2: yield": "7"})
    opt.path.write_bytes(older)
    pulse(panel)
    assert "replaced by an older copy" in words(panel)
    assert values(panel, "Run 2: yield") == values(window(opt), "Run 2: yield") == ["7"]


def test_drafts_that_the_first_release_kept_are_taken_over(opt):
    opt.save_draft("run 1", json.dumps({"yield": "61", "note": "cloudy"}))
    opt.save_draft("my own", "not a form")
    panel = window(opt)
    assert values(panel, "Run 1: yield", "Run 1: Note") == ["61", "cloudy"]
    click(panel, "Save")
    assert opt.drafts == {"my own": "not a form"}


def test_half_a_value_is_not_shown_or_saved_by_another_window(opt):
    first, second = window(opt), window(opt)
    report(first, field(first, "Run 1: yield"), "typing", "4")
    pulse(second)
    fill(second, {"Run 2: yield": "7"})
    click(second, "Save")
    assert opt.results["id"].tolist() == [2]
    fill(first, {"Run 1: yield": "47.5"})
    pulse(second)
    assert values(second, "Run 1: yield") == ["47.5"]


@pytest.mark.parametrize(("left", "opened_on"), [("", "4"), ("61", "61")])
def test_a_value_is_not_saved_once_another_window_has_typed_on(opt, left, opened_on):
    first = window(opt)
    fill(first, {"Run 1: yield": left})
    report(first, field(first, "Run 1: yield"), "typing", opened_on)
    second = window(opt)
    report(first, field(first, "Run 1: yield"), "typing", "47.")
    click(second, "Save")
    assert opt.results.empty


def test_a_field_that_another_window_saves_says_so_and_keeps_its_typing(opt):
    first = window(opt)
    report(first, field(first, "Run 1: yield"), "typing", "4")
    click(window(opt), "Save")
    pulse(first)
    assert "saved yield 4 for run 1" in words(first)
    assert not field(first, "Run 1: yield").disabled


def test_saving_spares_what_another_window_has_just_typed(opt):
    first, second = window(opt), window(opt)
    fill(first, {"Run 1: impurity": "2"})
    fill(second, {"Run 1: yield": "7"})
    click(second, "Save")
    assert values(window(opt), "Run 1: impurity") == ["2"]


@pytest.mark.parametrize("button", ["Correct run 1 to this", "Discard it"])
def test_typing_for_a_run_that_a_sheet_answers_waits_until_it_is_dealt_with(opt, button):
    panel, planned = window(opt), opt.pending["temperature"][0]
    click(panel, "More")
    typed = {"temperature (°C) as run": "83", "Note": "drifted", "yield": "61,5", "yield by screen": "50"}
    fill(panel, {f"Run 1: {label}": text for label, text in typed.items()})
    open_tab(panel, "Spreadsheets")
    fill(panel, {PASTE: "id\tyield\timpurity\tnote\n1\t61.5\t2\tHPLC 2"})
    click(panel, "Save these rows")
    reloaded = window(opt)
    for each in (panel, reloaded):
        assert all(text in words(each) for text in ("temperature 83", "note drifted", "yield by screen 50"))
        assert "yield 61,5" not in words(each)
    click(reloaded, button, times=2)
    saved = [[83, 61.5, "HPLC 2; drifted"], [83, 50, ""]] if "Correct" in button else [[planned, 61.5, "HPLC 2"]]
    assert opt.results[["temperature", "yield", "note"]].to_numpy().tolist() == saved
    assert "typed here" not in words(reloaded) + words(window(opt))


def test_a_cheap_reading_is_retyped_with_its_conditions_in_one_event(opt):
    panel = window(opt)
    click(panel, "More")
    fill(panel, {"Run 1: temperature (°C) as run": "66", "Run 1: yield by screen": "70"})
    click(panel, "Save")
    opt.correct(3, {"label": "vial 12"})
    pulse(panel)
    before = len(opt.history)
    fill(panel, {"Run 1: temperature (°C) as run": "81", "Run 1: yield by screen": "72", "Run 2: yield": "5"})
    click(panel, "Save")
    assert opt.results[["id", "yield"]].to_numpy().tolist() == [[2, 5], [3, 72]]
    assert (opt.snapshot().run(3).conditions["temperature"], len(opt.history)) == (81, before + 1)
    opt.undo(before + 1)
    assert opt.results[["temperature", "yield"]].to_numpy().tolist() == [[66, 70]]
    opt.tell({"id": 1, "temperature": 91})
    assert "yield by screen: 70, at temperature 66 °C" in words(window(opt))


def test_the_source_holds_for_one_typed_run_and_is_named(opt):
    panel = window(opt)
    open_tab(panel, EXTRA)
    fill(panel, {"Measured by": "screen", "temperature (°C)": "40", "solvent": "THF", "yield": "8"})
    click(panel, "Save run")
    assert messages(panel) == ["Saved run 3, measured by screen."]
    fill(panel, {"temperature (°C)": "40", "solvent": "THF", "yield (%)": "9"})
    click(panel, "Save run")
    assert opt.results["source"].tolist() == ["screen", "flask"]


def test_two_new_campaigns_in_one_folder_keep_their_own_typing(tmp_path):
    for form, name in {"a1": "time", "b2": "heat"}.items():
        fill(setup_form(tmp_path, form), {"Parameter 1: Name": name})
    assert home.unfinished_forms(tmp_path) == {"a1": "time", "b2": "heat"}
    panel = setup_form(tmp_path, "a1")
    fill(panel, {"Parameter 1: From": "1", "Parameter 1: To": "9", "Objective 1: Name": "y"})
    click(panel, "Create campaign")
    assert panel.optimizer.parameters[0].name == "time"
    assert home.unfinished_forms(tmp_path) == {"b2": "heat"}
