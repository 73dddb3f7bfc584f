"""The workbench as an app in the browser, for people who write no code."""

import importlib.util
import os
import tempfile
from pathlib import Path

from hitlbo.app.page import CAMPAIGN_VARIABLE, DEMO_VARIABLE, start_demo
from hitlbo.errors import HitlboError
from hitlbo.optimizer import Optimizer

__all__ = ["serve"]


def serve(path: Path | None, *, port: int | None, browser: bool) -> int:
    """Serve the campaign at `path`, or the demo if there is none, until interrupted. Returns the exit status."""
    if importlib.util.find_spec("voila") is None:
        raise HitlboError('The app needs Voila. Install hitlbo with its "app" extra, or start it with run.py.')
    from hitlbo.app.server import run_server

    # Each visit to the page starts a kernel, so even the demo needs a file to outlive a reload.
    with tempfile.TemporaryDirectory(prefix="hitlbo-") as folder:
        campaign = Path(folder, "demo.hitlbo") if path is None else path.resolve()
        if path is None:
            start_demo(campaign)
        else:
            _check(campaign)
        os.environ.update({CAMPAIGN_VARIABLE: str(campaign), DEMO_VARIABLE: str(path is None)})
        run_server(port, browser, folder)
    return 0


def _check(campaign: Path) -> None:
    """Refuse in the terminal what the page could not open or create."""
    if campaign.exists():
        Optimizer.open(campaign)
    elif not campaign.parent.is_dir():
        raise HitlboError(f"There is no folder {campaign.parent}. Create it, or give a file in another folder.")
