"""A browser, and servers for it to visit. Every page is checked for requests that leave this computer."""

import os
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from launching import NO_BROWSER, PATIENCE, launch, serving
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = launch(playwright)
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
        yield found
        found.close()


@pytest.fixture
def requested():
    """Every address that the test's browser has asked for."""
    return []


@pytest.fixture
def page(browser, requested):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE * 1000)
    context.on("request", lambda request: requested.append(urlsplit(request.url)))
    yield context.new_page()
    context.close()
    assert [url.geturl() for url in requested if url.hostname not in (None, "127.0.0.1")] == []


@pytest.fixture
def start(tmp_path):
    """start("module", *arguments) runs a server in tmp_path until the test ends."""
    with ExitStack() as servers:
        yield lambda *command: servers.enter_context(serving(tmp_path, *command))


@pytest.fixture
def open_app(page, start):
    """open_app(path) shows that campaign in the app, and open_app() the demo. Gives the page and its `server`."""

    def open_page(path=None):
        page.server = start("hitlbo", *(["open", path] if path else ["demo"]))
        page.goto(page.server.address)
        expect(page.locator(".hitlbo").first).to_be_visible()
        return page

    return open_page
