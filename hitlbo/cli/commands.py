"""What each command does."""

import argparse
import math
import random
from pathlib import Path

import pandas as pd

from hitlbo import app
from hitlbo.cli.finding import campaign_to_serve, find_sheet, open_campaign
from hitlbo.cli.printing import as_text, runs_by_id
from hitlbo.errors import HitlboError
from hitlbo.optimizer import Optimizer
from hitlbo.problem.names import listing
from hitlbo.sheets import check_sheet_path


def demo(options: argparse.Namespace) -> int:
    return app.serve(None, port=options.port, browser=not options.no_browser)


def open_(options: argparse.Namespace) -> int:
    return app.serve(campaign_to_serve(options.file or Path()), port=options.port, browser=not options.no_browser)


def ask(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    if options.out:
        check_sheet_path(options.out)
    fixed = dict(options.fixed) if options.fixed else None
    runs = optimizer.ask(
        options.n, batch=options.batch, source=options.source, fixed=fixed, shared=options.shared or ()
    )
    if options.shuffle:
        runs = runs.iloc[random.sample(range(len(runs)), len(runs))]
    print(as_text(runs))
    if options.out:
        _write_work_sheet(optimizer, runs, options.out)
        print(f'\nWrote {options.out}. Fill it in, then run: hitlbo tell "{options.file}" "{options.out}"')


def _write_work_sheet(optimizer: Optimizer, runs: pd.DataFrame, out: Path) -> None:
    try:
        optimizer.export(out, ids=runs["id"])
    except HitlboError as error:
        raise HitlboError(f"{error}\nThe runs are saved as pending: write them with export, not another ask.") from None


def tell(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    receipt = (optimizer.preview if options.preview else optimizer.tell)(
        find_sheet(options.results),
        replicate=options.replicate,
        prior=options.prior,
        as_run=options.as_run,
        again=options.again,
        sheet=options.sheet,
        columns=dict(options.column or ()),
    )
    if options.preview:
        print(as_text(receipt.table), end="\n\n")
    print(f"{'Would record' if options.preview else 'Recorded'} {runs_by_id(receipt.recorded)}.")
    if receipt.skipped:
        print(f"Skipped {runs_by_id(receipt.skipped)}, with nothing new.")
    if receipt.ignored:
        print(f"Ignored columns: {listing(receipt.ignored, most=30)}.")


def status(options: argparse.Namespace) -> None:
    optimizer = open_campaign(options.file)
    results, pending = optimizer.results, optimizer.pending
    counts = ", ".join(f"{count} {status}" for status, count in results["status"].value_counts().items())
    left = "no budget set" if math.isinf(optimizer.remaining) else f"{optimizer.remaining:g} left after pending runs"
    print(f"Results: {len(results)}{f' ({counts})' if counts else ''}\nPending: {len(pending)}")
    print(f"Spent: {optimizer.spent:g} ({left})")
    if len(best := optimizer.best()):
        print(f"\nBest so far:\n{as_text(best)}")
    if len(pending):
        print(f"\nPending runs:\n{as_text(pending.drop(columns='why'))}")


def export(options: argparse.Namespace) -> None:
    open_campaign(options.file).export(options.out, shuffle=options.shuffle)
    print(f"Wrote {options.out}.")
