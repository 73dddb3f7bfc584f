"""What the app's one notebook shows. The server names the campaign to it in environment variables."""

import os
from pathlib import Path

import ipywidgets as w

from hitlbo import labs
from hitlbo.optimizer import Optimizer
from hitlbo.panels import setup_form
from hitlbo.panels.banner import Banner

CAMPAIGN_VARIABLE = "HITLBO_APP_CAMPAIGN"
DEMO_VARIABLE = "HITLBO_APP_DEMO"


def start_demo(path: Path) -> None:
    """One round measured and one waiting, so that the charts have points and there is something to type."""
    lab = labs.reaction()
    optimizer = lab.optimizer(path=path)
    primary = next(source.name for source in optimizer.sources if source.primary)
    optimizer.tell(lab.measure(optimizer.ask(6, batch="round 1", source=primary)))
    optimizer.ask(4, batch="round 2", source=primary)


def page() -> w.Widget:
    path = Path(os.environ[CAMPAIGN_VARIABLE])
    banner = Banner()
    with banner.catching():
        if os.environ[DEMO_VARIABLE] == "True":
            return Optimizer.open(path).panel(lab=labs.reaction())
        return setup_form(path)
    banner.add("Reload this page to try again.", "info")
    return banner
