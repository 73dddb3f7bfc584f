"""Starting a browser and a server, for the tests and for the benchmark of the panel."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import Error

PATIENCE = 90  # seconds; only a failure waits this long
NO_BROWSER = "No Chromium, Chrome or Edge was found. `python -m playwright install chromium` fetches one."
# .ci/windows serves the app from Windows's Python, while the tests and the browser stay outside.
SERVER_PYTHON = os.environ.get("HITLBO_SERVER_PYTHON", sys.executable)
# Page script that gives a text which changes whenever a chart's points or lines do.
SHAPES = """chart => [...chart.querySelectorAll('.line, .object_grp')]
    .map(shape => shape.getAttribute('d') ?? shape.getAttribute('transform')).join()"""


def launch(playwright):
    """The first browser that starts, unable to look up any host, or None."""
    on_path = filter(None, map(shutil.which, ["chromium", "chromium-browser"]))
    for choice in [*({"executable_path": path} for path in on_path), {}, {"channel": "chrome"}, {"channel": "msedge"}]:
        with suppress(Error):
            return playwright.chromium.launch(
                args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"], **choice
            )
    return None


@contextmanager
def serving(folder, *command):
    """Run `python -m command` in a folder. Gives the process, with its `log` file and the `address` that it printed.

    It takes any free port, so that tests can run side by side, unless the command names one.
    """
    port = [] if "--port" in command else ["--port=0"]
    log = folder / "server.log"
    settings = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), str(folder / "jupyter"))
    settings["HITLBO_HOME"] = str(folder / "home")
    with log.open("wb") as output:
        process = subprocess.Popen(
            [SERVER_PYTHON, "-m", *map(str, command), *port, "--no-browser"],
            cwd=folder,
            env=os.environ | settings,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        process.log, process.address = log, _address(process, log)
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE)


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def _address(process, log):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(rb"(http://127\.0\.0\.1:\d+/\S*token=\w+)\s", log.read_bytes()):
            return found[1].decode()
        time.sleep(0.1)
    raise RuntimeError(f"The server printed no address:\n{log.read_text(encoding='utf-8', errors='replace')}")
