import openpyxl
import pandas as pd
import pytest

import hitlbo as h

STOCKS = {"Mg": 100, "K": 1000}


def campaign():
    return h.Optimizer(
        [h.Continuous("Mg", 0, 20, unit="mM"), h.Continuous("K", 20, 200, unit="mM")],
        [h.Objective("signal", "max")],
        constraints=[h.Stocks(STOCKS, volume=20, top_up="water", drop=0.1)],
    )


@pytest.fixture
def opt():
    opt = campaign()
    opt.tell({"Mg": 0, "K": 100, "signal": 5})
    opt.ask(5, batch="first", plate=12, replicates=2, controls=[1], blanks=1)
    return opt


def tab(path, title):
    return list(openpyxl.load_workbook(path)[title].values)


def test_the_pick_list_makes_the_concentrations_that_were_asked_for(opt, tmp_path):
    opt.export(tmp_path / "pick.csv", pick_list=True)
    assert (tmp_path / "pick.csv").read_bytes().startswith(b"source,destination_well,volume,")
    picks = pd.read_csv(tmp_path / "pick.csv")
    wells = picks.pivot(index=["destination_plate", "destination_well"], columns="source", values="volume").fillna(0)
    runs = opt.pending.dropna(subset=["Mg"])
    assert (picks["volume"] > 0).all()
    assert (picks["source"].iloc[0], len(wells)) == ("water", len(runs))
    for run in runs.itertuples():
        volumes = wells.loc["first" if run.plate == 1 else "first part 2", run.well]
        assert volumes.sum() == pytest.approx(20)
        assert [volumes[name] * stock / 20 for name, stock in STOCKS.items()] == pytest.approx([run.Mg, run.K])


def test_the_work_sheet_has_the_map_the_volumes_and_the_totals(opt, tmp_path):
    opt.export(path := tmp_path / "runs.xlsx", excess=0.25)
    runs, rows = opt.pending, tab(path, "Plate map")
    tops = [number for number, row in enumerate(rows) if str(row[0]).startswith("first")]
    for run in runs.itertuples():
        shown = rows[tops[run.plate - 1] + 2 + "ABC".index(run.well[0])][int(run.well[1:])]
        assert shown.split("\n")[0] == ("blank" if pd.isna(run.Mg) else f"id {run.id}")
    header, *volumes = tab(path, "Volumes")
    assert header == ("id", "plate", "well", "Mg (µL)", "K (µL)", "water (µL)")
    assert {row[0]: row[4] for row in volumes} == pytest.approx((runs.set_index("id")["K"].dropna() / 50).to_dict())
    header, magnesium, *_ = tab(path, "Stocks")
    assert header[-1] == "with 25% excess (µL)"
    assert magnesium == pytest.approx(("Mg", "100 mM", runs["Mg"].sum() / 5, runs["Mg"].sum() / 4))
    assert {"well", "Mg_volume (µL)"} <= set(tab(path, "Runs")[0])


def test_the_further_tabs_are_not_taken_for_results(opt, tmp_path):
    opt.export(tmp_path / "runs.xlsx")
    receipt = opt.tell(tmp_path / "runs.xlsx")
    assert (receipt.recorded, receipt.warnings) == ([], [])


@pytest.mark.filterwarnings("ignore:The control")
def test_runs_chosen_by_id_give_the_same_pick_list_once_they_are_done(opt, tmp_path):
    ids = opt.pending["id"]
    opt.export(tmp_path / "before.csv", ids=ids, pick_list=True)
    opt.tell({"id": ids, "signal": 5 + ids / 100})
    opt.export(tmp_path / "after.csv", ids=ids, pick_list=True)
    assert (tmp_path / "before.csv").read_bytes() == (tmp_path / "after.csv").read_bytes()
    with pytest.warns(h.HitlboWarning, match="empty"):
        opt.export(tmp_path / "none.csv", pick_list=True)


def test_what_cannot_be_pipetted_is_refused(opt, tmp_path):
    tubes, plain = campaign(), h.Optimizer([h.Continuous("x", 0, 1)], [h.Objective("y", "max")])
    tubes.ask(2)
    for optimizer, name, options, words in [
        (tubes, "a.csv", {"pick_list": True}, "needs a well"),
        (plain, "a.csv", {"pick_list": True}, "no stocks"),
        (opt, "a.xlsx", {"pick_list": True}, "End its name in .csv"),
        (opt, "a.xlsx", {"excess": 10}, "0.1 for 10%"),
    ]:
        with pytest.raises(h.HitlboError, match=words):
            optimizer.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
