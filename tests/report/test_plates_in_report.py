import pytest

from tests.report.campaigns import YIELD, campaign
from tests.report.pages import parsed, rows, section


@pytest.fixture(scope="module")
def report():
    """Two plates. The control reads 40 and 42 on the first, and 20 and 24 on the second."""
    optimizer = campaign([YIELD])
    optimizer.ask(2, batch="<b>first", plate=6, replicates=2, in_order=True)
    optimizer.tell([{"id": run, "yield": value} for run, value in zip((1, 2, 3, 4), (40, 42, 90, "<5"), strict=True)])
    optimizer.ask(1, batch="second", plate=6, replicates=2, controls=[1], blanks=1)
    waiting = [run for run in optimizer.snapshot().runs if run.status == "pending"]
    controls, blanks = [run.id for run in waiting if run.control], [run.id for run in waiting if run.blank]
    optimizer.tell([{"id": run, "yield": value} for run, value in zip(controls + blanks[:1], (20, 24, 1), strict=True)])
    return optimizer.snapshot().by_id, parsed(optimizer)


def test_each_reading_lies_in_its_well(report):
    runs, page = report
    drawn = {}
    for plate in section(page, "Plates").select(".hitlbo-plate"):
        for line in plate.select("tr")[1:]:
            for column, well in enumerate(line.select("td"), start=1):
                if well.get("data-pick"):
                    drawn[int(well["data-pick"])] = (plate.figcaption.text, f"{line.th.text}{column}", well.text)
    assert drawn == {
        id: (f"{run.batch}: yield", run.well, str(run.readings.get("yield", ""))) for id, run in runs.items()
    }
    assert all(row["well"] == runs[int(row["run"])].well for row in rows(section(page, "Results")))


def test_plates_share_one_scale_of_colours(report):
    keys = section(report[1], "Plates").select(".hitlbo-legend span")
    assert [key.get_text(" to ") for key in keys] == ["1 to 90"] * 2


def test_a_control_is_followed_from_plate_to_plate(report):
    assert [list(row.values()) for row in rows(section(report[1], "Plates"))] == [
        ["as run 1", "<b>first", "2", "41 (40 to 42)"],
        ["as run 1", "second", "2", "22 (20 to 24)"],
        ["blank", "second", "1", "1"],
    ]
