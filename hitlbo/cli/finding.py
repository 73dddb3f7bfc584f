"""From a name as it was typed to the file that is meant. Windows hides endings, so people leave them out."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from hitlbo import home
from hitlbo.app.shelf import near_misses
from hitlbo.errors import HitlboError, HitlboWarning
from hitlbo.optimizer import Optimizer

SHEET_ENDINGS = (".xlsx", ".csv", ".tsv", ".txt")


def open_campaign(typed: Path) -> Optimizer:
    path = find_file(typed, [home.ENDING], "campaign", 'To see your campaigns, or start one, run "hitlbo open".')
    optimizer = Optimizer.open(path)
    home.remember(path)
    return optimizer


def find_sheet(typed: Path) -> Path:
    return find_file(typed, SHEET_ENDINGS, "sheet")


def find_file(typed: Path, endings: Sequence[str], noun: str, way_out: str = "Check its name and folder.") -> Path:
    path = typed.expanduser()
    if found := _existing(path, endings):
        return found
    raise HitlboError(f"There is no {noun} {path}. {_question(path, endings) or way_out}")


def campaign_to_serve(typed: Path) -> Path:
    """A campaign, a folder to list, or the file of a new campaign. A near miss may be meant, as suzuki2 may."""
    path = typed.expanduser()
    if found := _existing(path, [home.ENDING]):
        return found
    if path.is_dir():
        return path
    path = path if path.suffix[1:].isalpha() else home.with_ending(path)
    if question := _question(path, [home.ENDING]):
        advice = "The page offers that, and the form for a new campaign."
        warnings.warn(f"There is no campaign {path}. {question} {advice}", HitlboWarning, stacklevel=1)
    return path


def _existing(path: Path, endings: Sequence[str]) -> Path | None:
    if path.exists() and not path.is_dir():
        return path
    found = [file for ending in endings if path.name and (file := path.with_name(path.name + ending)).is_file()]
    if len(found) > 1:
        raise HitlboError(f"{path} could be {' or '.join(file.name for file in found)}. Give the ending too.")
    return found[0] if found else None


def _question(path: Path, endings: Sequence[str]) -> str:
    near = near_misses(path, endings)
    return f"Did you mean {' or '.join(map(str, near))}?" if near else ""
