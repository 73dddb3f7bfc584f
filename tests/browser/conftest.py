"""A browser, and servers for it to visit. Every page is checked for requests that leave this computer."""

import os
import re
import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

PATIENCE = 90  # seconds; only a failing test waits this long
expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    on_path = filter(None, map(shutil.which, ["chromium", "chromium-browser"]))
    choices = [*({"executable_path": path} for path in on_path), {}, {"channel": "chrome"}, {"channel": "msedge"}]
    with sync_playwright() as playwright:
        for choice in choices:
            try:
                found = playwright.chromium.launch(
                    args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"], **choice
                )
            except Error:
                continue
            yield found
            found.close()
            return
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up("No Chromium, Chrome or Edge was found. `python -m playwright install chromium` fetches one.")


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE * 1000)
    requested = []
    context.on("request", lambda request: requested.append(urlsplit(request.url)))
    yield context.new_page()
    context.close()
    assert [url.geturl() for url in requested if url.hostname not in (None, "127.0.0.1")] == []


@pytest.fixture
def start(tmp_path):
    """start("module", *arguments) runs a server in tmp_path, and gives its process with the `address` it printed."""
    processes = []

    def start_server(*command):
        log = tmp_path / f"server{len(processes)}.log"
        settings = {
            name: str(tmp_path / "jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
        }
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", *map(str, command), "--no-browser"],
                cwd=tmp_path,
                env=os.environ | settings,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        processes.append(process)
        process.log = log
        process.address = wait_for_address(process)
        return process

    yield start_server
    for process in processes:
        process.terminate()
        process.wait(PATIENCE)


def wait_for_address(process):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(rb"(http://127\.0\.0\.1:\d+/\S*token=\w+)\s", process.log.read_bytes()):
            return found[1].decode()
        time.sleep(0.1)
    pytest.fail(f"The server printed no address:\n{process.log.read_text(encoding='utf-8', errors='replace')}")


@pytest.fixture
def open_app(page, start):
    """open_app(path) shows that campaign file in the app, and open_app() the demo. Gives the page."""

    def open_page(path=None):
        page.goto(start("hitlbo", *(["open", path] if path else ["demo"])).address)
        expect(page.locator(".hitlbo").first).to_be_visible()
        return page

    return open_page
