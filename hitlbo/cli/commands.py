"""What each command does."""

import argparse
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hitlbo import app, home, plates
from hitlbo.cli.finding import SHEET_ENDINGS, campaign_to_serve, find_file, find_sheet, open_campaign
from hitlbo.cli.printing import as_text, runs_by_id
from hitlbo.cli.status import describe, trust
from hitlbo.errors import HitlboError, Message, warn
from hitlbo.optimizer import Optimizer
from hitlbo.plates.reader.grades import read_grades
from hitlbo.problem.beliefs import belief_in_words
from hitlbo.problem.names import find, listing, resolve
from hitlbo.sheets import check_sheet_path


def demo(options: argparse.Namespace) -> int:
    return app.serve(None, port=options.port, browser=not options.no_browser)


def open_(options: argparse.Namespace) -> int:
    return app.serve(campaign_to_serve(options.file or Path()), port=options.port, browser=not options.no_browser)


def ask(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    if options.out:
        check_sheet_path(options.out)
    if options.pick_list or options.handler:
        _check_pick_list(options, optimizer)
    runs = optimizer.ask(
        options.n,
        batch=options.batch,
        source=options.source,
        fixed=_fixed(options.fixed, optimizer),
        shared=dict(options.shared),
        plate=options.plate,
        replicates=options.replicates,
        controls=[control for typed in options.control for control in _controls(typed)],
        blanks=options.blanks,
        in_order=options.in_order,
        empty_edge=options.empty_edge,
        aim=options.aim,
    )
    if options.shuffle:
        runs = runs.iloc[random.sample(range(len(runs)), len(runs))]
    print(as_text(runs))
    if options.pick_list:
        _write(optimizer, runs, options.pick_list, pick_list=options.handler or True)
        print(f"\nWrote the pick list {options.pick_list}.")
    if options.out:
        _write(optimizer, runs, options.out, excess=options.excess)
        print(f'\nWrote {options.out}. Fill it in, then run: hitlbo tell "{options.file}" "{options.out}"')


def _ids(typed: list[str]) -> list[int | str]:
    return [int(id) if id.isdecimal() else id for ids in typed for id in re.split(r"\s*[,;]\s*", ids) if id]


def _controls(typed: str) -> Sequence[int | str | dict[str, str]]:
    if "=" not in typed:
        return _ids([typed])
    settings = [entry.partition("=") for entry in typed.split(";") if entry.strip()]
    return [{name.strip(): value.strip() for name, _, value in settings}]


def _fixed(pairs: list[tuple[str, str | None]], optimizer: Optimizer) -> dict[str, Any]:
    """A setting that is named twice, or with ; between values, may take any of them."""
    levels = {str(level) for item in optimizer.parameters for level in getattr(item, "levels", ())}
    allowed: dict[str, list[str | None]] = {}
    for name, text in pairs:
        allowed.setdefault(name, []).extend([text] if text is None or text in levels else text.split(";"))
    return {name: values[0] if len(values) == 1 else values for name, values in allowed.items()}


def _check_pick_list(options: argparse.Namespace, optimizer: Optimizer) -> None:
    """Before any run is handed out."""
    handler = options.handler or plates.PLAIN
    if options.pick_list in (None, options.out):
        raise HitlboError(f"A pick list is a file of its own, as in --pick-list picks{plates.suffix_for(handler)}.")
    plates.check_pick_list_name(options.pick_list, handler)
    check_sheet_path(options.pick_list.with_suffix(".csv"))
    if options.plate is None:
        raise HitlboError(Message("A pick list needs a well for each run.", "needs-plate"))
    plates.pick_list([], optimizer.snapshot().definition, handler)


def _write(optimizer: Optimizer, runs: pd.DataFrame, out: Path, **how: Any) -> None:
    try:
        optimizer.export(out, ids=runs["id"], **how)
    except HitlboError as error:
        way_out = 'The runs are saved as pending: write them with "hitlbo export", and do not ask again.'
        raise HitlboError(f"{error.message.statement}\n{way_out}") from None


def tell(options: argparse.Namespace) -> None:
    optimizer, results, reading = open_campaign(options.file), find_sheet(options.results), _reading(options)
    if options.batch:
        reading["fill"]["batch"] = options.batch
    if options.reading:
        how = {"sheet": reading.pop("sheet"), "decimal": reading.pop("decimal")}
        results = _plate(results, optimizer, options, reading["fill"], **how)
    elif given := [flag for flag in ("grid", "reduce", "between", "less_blanks") if getattr(options, flag)]:
        option = f"--{given[0].replace('_', '-')}"
        raise HitlboError(f"{option} is for a plate reader's export. Also say what it holds, as in --reading yield.")
    receipt = (optimizer.preview if options.preview else optimizer.tell)(
        results, replicate=options.replicate, prior=options.prior, as_run=options.as_run, again=options.again, **reading
    )
    if options.preview:
        print(as_text(receipt.table), end="\n\n")
        for warning in receipt.warnings:
            warn(warning)
    print(f"{'Would record' if options.preview else 'Recorded'} {runs_by_id(receipt.recorded)}.")
    if receipt.skipped:
        print(f"Skipped {runs_by_id(receipt.skipped)}, with nothing new.")
    if receipt.ignored:
        print(f"Ignored columns: {listing(receipt.ignored, most=30)}.")


def _plate(
    file: Path, optimizer: Optimizer, options: argparse.Namespace, fill: dict[str, Any], **how: Any
) -> pd.DataFrame:
    definition = optimizer.snapshot().definition
    name = resolve(options.reading, definition.measured, "an objective of this campaign")
    if name in definition.grades:
        return read_grades(file, definition.grades[name], how["sheet"])
    grid = int(options.grid) if options.grid and options.grid.isdecimal() else options.grid
    blanks = _blank_wells(optimizer, fill) if options.less_blanks else ()
    return plates.read_plate(
        file, name, grid=grid, reduce=options.reduce, between=options.between, blanks=blanks, **how
    )


def _blank_wells(optimizer: Optimizer, fill: dict[str, Any]) -> list[str]:
    """Those of the plate that is named, or else of the only one that waits."""
    runs = [
        run for run in optimizer.snapshot().runs if run.well and str(fill.get("plate", run.plate)) == str(run.plate)
    ]
    if batch := fill.get("batch"):
        runs = [run for run in runs if find(batch, {run.batch, plates.plate_title(run.batch, run.plate)})]
    meant = {run.plate_name for run in runs if run.awaited} or {run.plate_name for run in runs}
    if len(meant) != 1:
        raise HitlboError("To take off a plate's blanks, say which plate was read with --batch.")
    blanks = [run for run in runs if run.plate_name in meant and run.blank and run.status in ("pending", "blank")]
    if not blanks:
        raise HitlboError("This plate has no blank wells. Leave out --less-blanks.")
    return [run.well for run in blanks if run.well]


def learn(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    files = [find_file(typed, [home.ENDING, *SHEET_ENDINGS], "campaign or sheet") for typed in options.earlier]
    if options.name and len(files) > 1:
        raise HitlboError("--name fits one earlier campaign. Give them one at a time, or leave it out.")
    for file in files:
        print(optimizer.learn_from(file, name=options.name, again=options.again, **_reading(options)))
    print(f"\n{trust(optimizer)}")


def believe(options: argparse.Namespace) -> None:
    from hitlbo.panels.setup.conditions import outlines_of, read_belief

    optimizer = open_campaign(options.file)
    record = optimizer.snapshot()
    if options.expected:
        expected = read_belief("\n".join(options.expected), outlines_of(record.definition))
        print(optimizer.believe(expected, name=options.name, objective=options.objective, again=True))
        return
    beliefs = [one for one in record.earlier if one.expects]
    lines = [f"{one.name}: {belief_in_words(one.expects, one.objective, record.definition)}." for one in beliefs]
    print("\n".join(lines) or "Nothing is believed.")


def forget(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    optimizer.forget(options.name, again=True)
    print(optimizer.history["details"].iloc[-1])


def _reading(options: argparse.Namespace) -> dict[str, Any]:
    levels: dict[str, dict[str, str]] = {}
    for name, text, meaning in options.level:
        levels.setdefault(name, {})[text] = meaning
    return {
        "sheet": options.sheet,
        "columns": dict(options.column),
        "levels": levels,
        "fill": dict(options.fill),
        "decimal": options.decimal,
    }


def finish(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    partly = [run.id for run in optimizer.snapshot().runs if run.status == "partial"]
    optimizer.finish(_ids(options.ids) or partly, options.reason, again=True)
    now = optimizer.snapshot().by_id
    print(f"Finished {runs_by_id([id for id in partly if now[id].status == 'done'])}.")


def status(options: argparse.Namespace) -> None:
    print(describe(open_campaign(options.file)))


def export(options: argparse.Namespace) -> None:
    optimizer, ids = open_campaign(options.file), None
    if options.batch:
        runs = [run for run in optimizer.snapshot().runs if run.batch and run.status != "cancelled"]
        if not runs:
            raise HitlboError("This campaign has no named batch. Leave out --batch.")
        batch = resolve(options.batch, dict.fromkeys(run.batch for run in runs), "a batch of this campaign")
        ids = [run.id for run in runs if run.batch == batch]
    pick_list = options.handler or options.pick_list
    optimizer.export(options.out, ids=ids, shuffle=options.shuffle, excess=options.excess, pick_list=pick_list)
    print(f"Wrote {options.out}.")
