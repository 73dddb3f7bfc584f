"""Who may reach the app, and how it stops."""

import re
import signal
import socket
import sys
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from launching import PATIENCE

import hitlbo as h
from hitlbo.app import serve


def fetch(address):
    try:
        with build_opener(ProxyHandler({})).open(address, timeout=90) as response:
            return response.url, response.read().decode()
    except HTTPError as refusal:
        return refusal.url, refusal.read().decode()


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_only_the_token_starts_a_kernel_and_a_signal_stops_it(start, tmp_path, stop):
    server = start("hitlbo", "open", tmp_path / "new.hitlbo")
    (tmp_path / "notes.svg").write_text("private", encoding="utf-8")
    process, root = psutil.Process(server.pid), server.address.partition("?")[0]
    family = [process, *process.children(recursive=True)]  # on Windows, a launcher and the interpreter behind it
    listening = [c.laddr.ip for member in family for c in member.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"]
    for address in (root, f"{root}?token=mistyped"):
        answer = fetch(address)[1]
        assert "hitlbo open" in answer
        assert "password" not in answer.lower()
    assert "Your campaigns" not in fetch(f"{root}campaigns")[1]
    assert "is not in this folder" in fetch(f"{server.address}&{urlencode({'campaign': tmp_path / 'notes.svg'})}")[1]
    assert process.children(recursive=True) == family[1:]

    assert "widget-view" in fetch(server.address)[1]
    missing = fetch(server.address.replace("/?", "/voila/files/notes.svg?"))[1]
    assert "private" not in missing
    assert "https://" not in missing
    kernels = process.children(recursive=True)
    assert len(kernels) >= len(family)
    if sys.platform != "win32":  # there a test cannot send Ctrl+C to one process alone
        server.send_signal(getattr(signal, stop))
        assert server.wait(60) == 0
        assert psutil.wait_procs(kernels, timeout=10)[1] == []
        assert b"Traceback" not in server.log.read_bytes()


AS_ON_WINDOWS = """import mimetypes, sys
from hitlbo.app import server
from hitlbo.cli import main
mimetypes.add_type("text/plain", ".js")
server.ABANDONED_SECONDS = 1
sys.exit(main())"""


def test_scripts_are_served_as_scripts_and_a_kernel_without_a_page_is_ended(start, tmp_path):
    (tmp_path / "as_on_windows.py").write_text(AS_ON_WINDOWS, encoding="utf-8")
    server = start("as_on_windows", "open", "new")
    script = server.address.replace("/?", "/voila/static/voila.js?")
    with build_opener(ProxyHandler({})).open(script, timeout=PATIENCE) as response:
        assert response.headers.get_content_type() == "text/javascript"
    kernel = re.search(r'"kernelId": "(.*?)"', fetch(server.address)[1])[1]
    children = psutil.Process(server.pid).children(recursive=True)
    kernels = [child for child in children if kernel in " ".join(child.cmdline())]
    assert kernels
    assert psutil.wait_procs(kernels, timeout=PATIENCE)[1] == []


def test_what_cannot_be_served_is_refused_in_the_terminal(tmp_path):
    (tmp_path / "notes.txt").write_text("not a campaign", encoding="utf-8")
    for path, cause in [(tmp_path / "notes.txt", "notes.txt"), (tmp_path / "absent" / "a.hitlbo", "no folder")]:
        with pytest.raises(h.HitlboError, match=cause):
            serve(path, port=None, browser=False)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(h.HitlboError, match="cannot be used"):
        serve(tmp_path / "a.hitlbo", port=taken.getsockname()[1], browser=False)
