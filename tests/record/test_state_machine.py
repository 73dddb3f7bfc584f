"""Random sequences of calls, against a plain dictionary of what should be there."""

import copy
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import hitlbo as h

OBJECTIVES = [h.Objective("a", "max"), h.Objective("b", "min")]
values, picks, names = st.integers(0, 5), st.integers(0, 50), st.sampled_from("ab")
has_runs = precondition(lambda self: self.runs)


class Campaign(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.opt = h.Optimizer([h.Continuous("x", 0, 1)], OBJECTIVES, path=Path(self.folder.name, "c"), seed=0)
        self.runs, self.name, self.asked, self.issued, self.earlier = {}, "x", False, 0, []

    def teardown(self):
        self.folder.cleanup()

    def pick(self, number):
        return list(self.runs.items())[number % len(self.runs)]

    def remember(self):
        self.earlier.append(copy.deepcopy((self.runs, self.name, self.asked)))

    def add(self, x, cost, **readings):
        self.issued += 1
        self.runs[self.issued] = {
            "x": x,
            "cost": cost,
            "values": readings,
            "mark": None,
            "excluded": False,
            "told": set(),
        }

    def status(self, run):
        return "excluded" if run["excluded"] else run["mark"] or ("pending", "partial", "done")[len(run["values"])]

    def change(self, allowed, call, run, **fields):
        """A call is refused, changes nothing, or sets these fields."""
        if not allowed:
            with pytest.raises(h.HitlboError):
                call()
            return
        call()
        if any(run[name] != value for name, value in fields.items()):
            self.remember()
            run.update(fields)

    @rule(n=st.integers(1, 3))
    def ask(self, n):
        self.remember()
        for x in self.opt.ask(n)[self.name]:
            self.add(x, 1)
        self.asked = True

    @rule(value=values)
    def tell_new(self, value):
        self.remember()
        x = (self.issued + 0.37) / 997
        self.opt.tell({self.name: x, "a": value})
        self.add(x, int(self.asked), a=value)
        self.runs[self.issued]["told"] = {("a", value)}

    @has_runs
    @rule(number=picks, name=names, value=values)
    def tell(self, number, name, value):
        id, run = self.pick(number)
        known = (name, value) in run["told"]
        fields = {} if known else {"values": run["values"] | {name: value}, "told": run["told"] | {(name, value)}}
        allowed = known or (name not in run["values"] and not run["mark"])
        self.change(allowed, lambda: self.opt.tell({"id": id, name: value}, again=True), run, **fields)

    @has_runs
    @rule(number=picks, name=names, value=values)
    def correct(self, number, name, value):
        id, run = self.pick(number)
        fields = {"values": run["values"] | {name: value}, "told": run["told"] | {(name, value)}}
        allowed = self.status(run) not in ("pending", "cancelled")
        self.change(allowed, lambda: self.opt.correct(id, {name: value}, again=True), run, **fields)

    @has_runs
    @rule(number=picks, out=st.booleans())
    def exclude_or_include(self, number, out):
        id, run = self.pick(number)
        allowed = not out or self.status(run) not in ("pending", "cancelled")
        self.change(allowed, lambda: (self.opt.exclude if out else self.opt.include)(id, again=True), run, excluded=out)

    @has_runs
    @rule(number=picks, mark=st.sampled_from(["failed", "infeasible"]))
    def fail(self, number, mark):
        id, run = self.pick(number)
        allowed = run["mark"] != "cancelled"
        self.change(allowed, lambda: self.opt.fail(id, infeasible=mark == "infeasible", again=True), run, mark=mark)

    @has_runs
    @rule(number=picks)
    def cancel(self, number):
        id, run = self.pick(number)
        allowed = self.status(run) in ("pending", "cancelled")
        self.change(allowed, lambda: self.opt.cancel(id, again=True), run, mark="cancelled")

    @has_runs
    @rule(number=picks)
    def repeat(self, number):
        id, run = self.pick(number)
        self.remember()
        self.opt.repeat(id, again=True)
        self.add(run["x"], 1)

    @rule()
    def rename(self):
        self.remember()
        self.opt.revise(rename={self.name: self.name + "x"}, again=True)
        self.name += "x"

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.opt.undo()
        self.runs, self.name, self.asked = self.earlier.pop()

    @rule()
    def reopen(self):
        self.opt, self.earlier = h.Optimizer.open(self.opt.path), []

    @rule()
    def tell_results_back(self):
        assert not self.opt.tell(self.opt.results).recorded

    @invariant()
    def agrees(self):
        shown = {
            row["id"]: (row[self.name], row.get("status", "pending"), {n: row[n] for n in "ab" if pd.notna(row[n])})
            for row in self.opt.results.to_dict("records") + self.opt.pending.to_dict("records")
        }
        live = {id: run for id, run in self.runs.items() if run["mark"] != "cancelled"}
        assert shown == {id: (run["x"], self.status(run), run["values"]) for id, run in live.items()}
        assert self.opt.spent == sum(run["cost"] for run in live.values() if self.status(run) != "pending")


TestCampaign = pytest.mark.filterwarnings("ignore::hitlbo.HitlboWarning")(Campaign.TestCase)
TestCampaign.settings = settings(
    max_examples=25,
    stateful_step_count=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
