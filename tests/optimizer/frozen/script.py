"""Every public name and argument, used as people's scripts use them. Its results are made up.

Add to this script, but never change a line: what runs today must run for ever.
"""

import pandas as pd

import hitlbo as h


def run(folder):
    parameters = [
        h.Continuous("a", 0, 1, step=0.01),
        h.Continuous("b", 0, 1, step=0.01),
        h.Continuous("loading", 0.1, 10, log=True, unit="mol%"),
        h.Integer("cycles", 1, 9, step=2, log=False, unit="x"),
        h.Discrete("molarity", [0.05, 0.1], log=True, unit="M"),
        h.Categorical("solvent", ["DMF", "THF"], descriptors=pd.DataFrame({"bp": {"DMF": 153, "THF": 66}})),
        h.Context("humidity", unit="%"),
    ]
    objectives = [
        h.Objective("yield", "max", unit="%", valid=(0, 100), reference=0),
        h.Objective("pH", 7),
        h.Limit("colour", lower=0, upper=30, unit="AU", valid=(0, 50)),
    ]
    sources = [
        h.Source("flask", cost=1, primary=True),
        h.Source("plate", cost=0.1, fidelity=0.5, units={"yield": "AU"}, valid={"yield": (0, 4)}, measures=["yield"]),
    ]
    constraints = [
        h.Mixture(["a", "b"], total=1, at_most=2),
        h.Linear({"cycles": 1, "loading": 1}, lower=0, upper=18),
        h.Forbidden({"solvent": ["THF"], "loading": (8, 10)}),
    ]
    method = h.Method(
        objective_model="multitask", eipv="exact", source_kernel="scaled", source_value="improvement", gate="probing"
    )
    opt = h.Optimizer(
        parameters, objectives, sources, constraints=constraints, method=method, budget=40, path=folder / "c", seed=0
    )
    assert (opt.budget, opt.seed, opt.method, opt.path.name) == (40, 0, method, "c")
    assert [
        *opt.parameters,
        *opt.objectives,
        *opt.sources,
        *opt.constraints,
    ] == parameters + objectives + sources + constraints
    assert h.Method(c1=0.2, c2=0.3) != h.Method(epsilon=0.1, q=0.9)

    heard = []

    def listen():
        heard.append(opt.spent)

    opt.observe(listen)
    runs = opt.ask(12, batch="one", source="flask", fixed={"humidity": 40}, shared=["cycles"], progress=lambda _: None)
    opt.unobserve(listen)
    assert heard == [0]

    done = runs[:9].drop(columns="yield").assign(HPLC=20 + 60 * runs["a"][:9], pH=5 + runs["b"][:9], colour=2)
    assert len(opt.preview(done, columns={"HPLC": "yield"}).table) == 9
    receipt = opt.tell(done, replicate=False, prior=False, as_run=False, columns={"HPLC": "yield"}, again=False)
    assert isinstance(receipt, h.Receipt)
    assert (receipt.recorded, receipt.skipped, receipt.ignored) == (list(range(1, 10)), [], [])
    assert len(receipt.warnings) >= len(receipt.surprises)
    opt.tell(runs[:4].drop(columns="id").assign(source="plate", **{"yield": 3 * runs["a"][:4]}))

    opt.correct(1, {"colour": 3}, "typo", again=False)
    opt.exclude(2, reason="wet", again=False)
    opt.include(2, reason="dry", again=False)
    opt.fail(10, reason="tar", infeasible=True, again=False)
    opt.cancel(11, reason="no time", again=False)
    opt.repeat(1, n=2, batch="controls", again=False)
    opt.undo()
    opt.undo(event=len(opt.history), again=False)
    opt.revise([*parameters, h.Integer("washes", 0, 2)], fill={"washes": 0}, again=False)
    opt.revise(budget=50, rename={"pH": "acidity"})
    assert (len(opt.results), opt.pending["id"].tolist(), opt.spent, opt.remaining) == (14, [12, 17, 18], 10.4, 36.6)

    for frame, columns in [
        (opt.results, "id label batch a source yield status note"),
        (opt.pending, "id batch a source yield why"),
        (opt.history, "event time kind runs details reason undone"),
        (opt.best(), "id a yield yield_mean yield_sd"),
        (opt.predict(opt.pending, noise=True), "yield_mean yield_sd"),
        (opt.predicted_best(), "a yield_mean yield_sd"),
        (opt.progress(), "id source cost achieved regret regret_low regret_high"),
        (opt.outlook(n=2), "objective best gain gain_high chance verdict"),
        (opt.trust(), "source objective correlation correlation_low correlation_high readings cost verdict"),
        (opt.compare_sources(), "id source objective reading primary measured"),
        (opt.importance(), "objective parameter importance"),
        (opt.effects(parameters=["loading"]), "loading yield_mean yield_sd"),
        (opt.cross_validate(), "id objective measured predicted sd"),
        (opt.reliability(), "objective results explained coverage verdict"),
    ]:
        assert len(frame)
        assert set(columns.split()) <= set(frame.columns)

    opt.export(folder / "sheet.xlsx", shuffle=True)
    opt.export(folder / "sheet.csv", ids=opt.results["id"])
    opt.export(folder / "report.html")
    assert not opt.tell(folder / "sheet.xlsx", sheet=None).recorded
    assert "loading" in set(h.propose(folder / "sheet.csv", sheet=None)["name"])
    opt.save_draft("key", "12,")
    assert opt.drafts == {"key": "12,"}
    opt.backup(folder / "copy")
    assert len(h.Optimizer.open(folder / "copy").history) == len(opt.history)

    table = pd.DataFrame({"name": ["p", "q"], "size": [1.0, 2.0]})
    screen = h.Optimizer(objectives=[h.Objective("loss", "min")], candidates=table, labels=["name"])
    assert (screen.labels, len(screen.candidates), len(screen.ask(1)["name"])) == (("name",), 2, 1)
    assert issubclass(h.HitlboError, ValueError)
    assert issubclass(h.HitlboWarning, UserWarning)
    assert h.__version__

    lab = h.labs.reaction(seed=0)
    simulated = lab.optimizer()
    simulated.tell(lab.measure(simulated.ask(2, source=next(s.name for s in lab.sources if s.primary))))
    assert len(lab.regret(simulated)) == 2
    for widget in (simulated.panel(part=None, lab=lab), h.setup(path=folder / "new")):
        assert widget.children

    seen = opt.snapshot().version
    opt.exclude(3, seen=seen)
    assert (opt.refresh(), "run 3" in opt.undo(seen=opt.snapshot().version)) == (False, True)
    opt.save_drafts({"key": None})

    mixed = h.Optimizer(
        [h.Continuous("Mg", 0, 20, unit="mM"), h.Continuous("K", 0, 200, unit="mM"), h.Derived("salt", "Mg + K")],
        [h.Objective("signal", "max")],
        constraints=[h.Stocks({"Mg": 500, "K": 2000}, volume=20, unit="µL", top_up="water", drop=0.025)],
        seed=0,
    )
    mixed.tell({"Mg": 10, "K": 100, "signal": 4})
    plate = mixed.ask(2, batch="a", plate=24, replicates=2, controls=[1], blanks=1, in_order=True, empty_edge=True)
    assert {"well", "salt", "Mg_volume", "water_volume"} <= set(plate)
    told = mixed.tell({"well": ["B2", "B3"], "signal": ["1,5", None]}, fill={"batch": "a"}, decimal=",", levels=None)
    assert (told.recorded, told.still_to_do) == ([2], [3])
    assert told.runs[0].well == "B2"
    assert "1 result" in mixed.learn_from([{"Mg": 5, "y": 3}], name="old", columns={"y": "signal"}, fill={"K": 50})
    (folder / "reader.csv").write_text(",1,2,3,4,5,6\nA,,,,,,\nB,,,2.5,3,,\nC,,,,,,\nD,,,,,,\n", encoding="utf-8")
    assert mixed.tell(h.read_plate(folder / "reader.csv", "signal", sheet=None, grid=None)).recorded == [3, 4]
    assert {"id", "objective", "value", "expected"} <= set(opt.suspects())
    assert {"id", "recipe", "allowed", "within_limits"} <= set(opt.standings())
    assert opt.present_context() == {"humidity": 40}

    opt.revise(objectives=[*opt.objectives, h.Objective("purity", "max")])
    opt.finish([1, 2], reason="purity was not measured then", again=False, seen=None)
    assert opt.results["status"][:2].tolist() == ["done", "done"]

    crowder = h.Categorical("crowder", ["none", "PEG", "Ficoll"])
    amount = h.Continuous("amount", 0.5, 8, only_if={"crowder": ["PEG", "Ficoll"]})
    stocks = h.Stocks(
        {"Mg": "0.1 M", "amount": {"crowder": {"PEG": 40, "Ficoll": 30}}},
        volume=20,
        top_up="water",
        drop=0.025,
        always={"lysate": 6.6},
        smallest=0.1,
        wells={"Mg": "A1", "PEG": "A2", "Ficoll": "A3", "lysate": ["B1", "B2"], "water": "C1"},
        well_holds=400,
        source_plate=96,
    )
    cell_free = h.Optimizer([mixed.parameters[0], crowder, amount], mixed.objectives, constraints=[stocks], seed=0)
    plate = cell_free.ask(2, plate=6, controls=[{"Mg": 10, "crowder": "none"}], blanks=1)
    assert {"PEG_volume", "Ficoll_volume", "lysate_volume"} <= set(plate)
    for handler in (True, "echo", "opentrons", "tecan"):
        cell_free.export(folder / "picks.csv", pick_list=handler)
    (folder / "curves.csv").write_text("Time [min],A1,A2\n0,1,1\n10,3,1\n20,9,1\n", encoding="utf-8")
    slopes = h.read_plate(folder / "curves.csv", "signal", reduce="slope", between=(0, 10), blanks=["A2"])
    assert slopes["signal"].tolist() == [0.2, 0]

    assert "1 result" in mixed.preview_learning([{"Mg": 6, "K": 60, "signal": 2}], name="older").summary
    assert "more K" in mixed.believe({"Mg": (5, 15), "K": "more"}, name="my hunch", objective="signal", again=False)
    mixed.forget("my hunch", again=False)
    assert len(mixed.ask(2, aim="best")) == 2

    judged = h.Optimizer(
        [
            h.Continuous("temperature", 40, 100, tolerance=2),
            h.Integer("time", 1, 24, tolerance="5%"),
            h.Discrete("oil", [5, 10, 20], tolerance=0.5),
            h.Across("substrate", ["A", "B"], by="worst"),
        ],
        [
            h.Objective("throughput", "max", formula="conversion / time", reference=1, good=20, weight=3),
            h.Limit("left", upper=60, formula="100 - conversion"),
            h.Measured("conversion", unit="%", valid=(0, 100), log=False),
            h.Grade("crystals", ["no", "yes"], weight=1),
            h.Grade("look", ["precipitate", "hazy", "clear"], at_least="clear"),
        ],
        seed=0,
    )
    recipe = {"temperature": 60, "time": 4, "oil": 10, "substrate": "A"}
    judged.tell(recipe | {"conversion": 80, "crystals": True, "look": "hazy"})
    assert judged.results.loc[0, ["throughput", "left", "crystals", "look"]].tolist() == [20, 20, "yes", "hazy"]
    assert list(mixed.shifts()) == ["context", "value", "objective", "shift", "shift_low", "shift_high"]
    judged.tell([recipe | {"time": time, "conversion": 9 * time, "crystals": "no", "look": "clear"} for time in (6, 8)])
    assert len(judged.best(context={"substrate": "B"})) <= 3
    assert list(judged.recommend(n=2))[-3:] == ["desirability", "chance_best", "why"]
    assert list(judged.window(chance=0.01)) == ["parameter", "setting", "low", "high", "levels"]
