import pytest
from bs4 import BeautifulSoup
from driving import click, messages

from hitlbo.panels.results import results_part
from hitlbo.panels.results.history import History
from hitlbo.panels.results.table import ResultsTable
from hitlbo.panels.session import Session
from tests.report.campaigns import AWKWARD, IMPURITY, YIELD, awkward_campaign, campaign, tell_values


def listed_runs(table):
    return [int(row.td.text) for row in BeautifulSoup(table.table.rows.value, "html.parser").select("tbody tr")]


@pytest.fixture
def session():
    optimizer = campaign([YIELD, IMPURITY])
    tell_values(optimizer, {"yield": 58, "impurity": 20}, {"yield": "<5", "impurity": "30 ± 2"})
    return Session(optimizer)


@pytest.fixture
def table(session):
    return ResultsTable(session)


@pytest.fixture
def editor(table):
    """The editor, opened on run 1 by its button in the table."""
    click(table, "Edit 1")
    return table.editor


def test_an_empty_table_says_what_it_is_for():
    assert "No results yet" in ResultsTable(Session(campaign([YIELD]))).table.rows.value


def test_calculated_values_are_shortened_but_keep_their_size():
    optimizer = campaign([IMPURITY])
    tell_values(optimizer, {"impurity": 1 / 3000}, {"impurity": 1234567 + 1 / 3})
    cells = BeautifulSoup(ResultsTable(Session(optimizer)).table.rows.value, "html.parser").select("td")
    assert {"0.000333333", "1234567"} <= {cell.text for cell in cells}


def test_results_are_paged_sorted_and_searched():
    optimizer = campaign([YIELD, IMPURITY], 30)
    results, table = optimizer.results, ResultsTable(Session(optimizer))
    assert listed_runs(table) == list(range(30, 18, -1))
    for _ in range(3):
        table.pager.next.click()
    assert listed_runs(table) == [6, 5, 4, 3, 2, 1]
    table.order.value = "impurity"
    assert listed_runs(table) == results.nsmallest(12, "impurity")["id"].tolist()
    table.search.value = "dmf"
    assert listed_runs(table) == results[results["solvent"] == "DMF"].nsmallest(12, "impurity")["id"].tolist()
    table.search.value = "toluene"
    assert "No result holds" in table.table.rows.value


def test_a_correction_is_recorded_once_with_its_reason(session, editor):
    events = len(session.optimizer.history)
    editor.fields["yield"].value, editor.fields["temperature"].value, editor.reason.value = "85,5", "83", "misread"
    editor.save.click()
    editor.save.click()
    assert session.optimizer.results.loc[0, ["yield", "temperature", "impurity"]].tolist() == [85.5, 83, 20]
    assert session.optimizer.history["reason"].tolist()[events:] == ["misread"]
    assert editor.fields["yield"].value == "85.5"


def test_the_same_value_written_another_way_is_not_called_a_correction(table, editor):
    editor.fields["yield"].value = "58,0"
    editor.save.click()
    assert messages(table, "info") == ["Run 1 is recorded as shown."]


def test_a_value_can_be_corrected_back_and_forth_or_blanked(session, editor):
    for text in ("85", "58", "85"):
        editor.fields["yield"].value = text
        editor.save.click()
    editor.fields["impurity"].value = ""
    editor.save.click()
    assert session.optimizer.results.loc[0, ["yield", "status"]].tolist() == [85, "partial"]


def test_a_bound_and_an_error_are_shown_as_typed_and_can_be_replaced(session, editor):
    editor.edit(2)
    assert [editor.fields[name].value for name in ("yield", "impurity")] == ["<5", "30 ± 2"]
    editor.fields["yield"].value, editor.fields["impurity"].value = "4", "30"
    editor.save.click()
    editor.edit(2)
    assert [editor.fields[name].value for name in ("yield", "impurity")] == ["4", "30"]


def test_typing_survives_a_refusal_and_a_change_from_elsewhere(session, table, editor):
    editor.fields["yield"].value = "8o"
    editor.save.click()
    [message] = messages(table, "error")
    assert "8o" in message
    session.optimizer.correct(1, {"impurity": 21})
    assert [editor.fields[name].value for name in ("yield", "impurity")] == ["8o", "21"]
    assert session.optimizer.results.loc[0, "yield"] == 58


def test_exclude_include_and_repeat_survive_a_double_click(session, editor):
    for button, status in [(editor.exclude, "excluded"), (editor.include, "done"), (editor.exclude, "excluded")]:
        button.click()
        button.click()
        assert session.optimizer.results.loc[0, "status"] == status
    editor.repeat.click()
    editor.repeat.click()
    assert session.optimizer.pending["temperature"].tolist() == [30]


def test_a_failure_can_be_taken_back(session, editor):
    [run] = session.optimizer.ask()["id"]
    session.optimizer.fail(run)
    editor.edit(run)
    editor.reopen.click()
    assert session.optimizer.pending["id"].tolist() == [run]
    assert editor.layout.display == "none"


def test_a_double_click_undoes_one_event(session):
    history = History(session)
    session.optimizer.correct(1, {"yield": 85})
    history.event.index = 1
    history.undo.click()
    history.undo.click()
    assert session.optimizer.results["yield"].tolist() == [58, 5]
    assert history.table.value.count("(undone)") == 1


def test_names_and_notes_stay_text():
    _, table, _, history = results_part(Session(awkward_campaign())).children
    page = BeautifulSoup(table.table.rows.value + history.table.value, "html.parser")
    assert not page.select("script, b, i, u, em")
    assert all(text in page.text for text in AWKWARD)
