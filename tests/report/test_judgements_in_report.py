import hitlbo as h
from hitlbo.report.controls import controls_html
from hitlbo.report.definition import definition_html
from hitlbo.report.plates import heat_map_html
from hitlbo.report.snapshot import Snapshot
from hitlbo.report.tables import runs_table

LOOK = h.Grade("look", ["precipitate", "<b>hazy", "clear"], at_least="clear")


def test_the_definition_and_the_results_say_all_that_was_declared():
    opt = h.Optimizer(
        [h.Continuous("time", 1, 9, unit="h", tolerance=0.5), h.Across("substrate", ["A", "B"], by="worst")],
        [h.Objective("rate", "max", formula="mass / time", good=9, weight=3), h.Measured("mass"), LOOK],
    )
    opt.believe({"time": "less"}, name="mine")
    opt.tell({"time": 3, "substrate": "A", "mass": 10, "look": "precipitate"})
    snapshot = Snapshot.of(opt)
    phrases = ["held to ±0.5 h", "by its worst", "good enough at 9; weight 3; worked out as mass / time"]
    phrases += ["with no goal", "&lt;b&gt;hazy, clear (worst first); must be at least clear", "expected with less time"]
    assert [phrase for phrase in phrases if phrase not in definition_html(snapshot)] == []
    row = runs_table(snapshot, snapshot.runs).iloc[0]
    assert row[["rate", "look"]].tolist() == ["3.333", "precipitate (outside limit)"]


def test_a_plate_and_its_controls_show_grades_by_name():
    opt = h.Optimizer([h.Continuous("time", 1, 9)], [h.Objective("yield", "max"), LOOK], seed=0)
    runs = opt.ask(1, plate=6, replicates=2, controls=[{"time": 5}], in_order=True)
    opt.tell(runs.assign(look=["clear" if time == 5 else "precipitate" for time in runs["time"]]))
    snapshot = Snapshot.of(opt)
    plate = heat_map_html(snapshot, "plate", snapshot.runs, LOOK, ())
    assert (plate.count(">precip<"), plate.count(">clear</td>")) == (2, 2)
    assert "2 × clear" in controls_html(snapshot)
