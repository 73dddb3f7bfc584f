"""The workbench as an app in the browser, for people who write no code."""

import importlib.util
import tempfile
from pathlib import Path

from hitlbo import labs
from hitlbo.app.shelf import Shelf, moved_to
from hitlbo.errors import HitlboError
from hitlbo.labs.coupling import WITH_PRIORITIES
from hitlbo.optimizer import Optimizer

__all__ = ["serve"]


def serve(path: Path | None, *, port: int | None, browser: bool) -> int:
    """Serve the campaign at `path`, the start page if it is a folder, or the demo if there is none.

    It runs until interrupted, and returns the exit status.
    """
    if importlib.util.find_spec("voila") is None:
        raise HitlboError('The app needs Voila. Install hitlbo with its "app" extra, or start it with run.py.')
    from hitlbo.app.server import run_server

    # Each visit to the page starts a kernel, so even the demo needs a file to outlive a reload.
    with tempfile.TemporaryDirectory(prefix="hitlbo-") as scratch:
        shelf = _demo(Path(scratch, "demo.hitlbo")) if path is None else _shelf(path.resolve())
        run_server(shelf, port, browser, scratch)
    return 0


def _demo(path: Path) -> Shelf:
    """One round measured and one waiting, so that the charts have points and there is something to type."""
    lab = labs.reaction()
    optimizer = lab.optimizer(path=path, objectives=WITH_PRIORITIES)
    primary = next(source.name for source in optimizer.sources if source.primary)
    optimizer.tell(lab.measure(optimizer.ask(6, batch="round 1", source=primary)))
    optimizer.ask(4, batch="round 2", source=primary)
    return Shelf(Path.cwd(), path, demo=True)


def _shelf(path: Path) -> Shelf:
    """Refuse in the terminal what the page could not open or create."""
    if path.is_dir():
        return Shelf(path)
    if path.exists():
        Optimizer.open(path)
    elif not path.parent.is_dir():
        moved = " or ".join(map(str, moved_to(path)))
        way_out = f"Did you mean {moved}?" if moved else "Create it, or give a file in another folder."
        raise HitlboError(f"There is no folder {path.parent}. {way_out}")
    return Shelf(path.parent, path)
