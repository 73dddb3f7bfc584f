"""Voila, set to serve one notebook to this computer alone, and only to someone who has the token."""

import asyncio
import logging
import mimetypes
import secrets
import signal
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler
from traitlets.config import Config
from voila.app import Voila

from hitlbo.app.handlers import TEMPLATES, routes
from hitlbo.app.shelf import Shelf
from hitlbo.errors import HitlboError

HOST = "127.0.0.1"
# The same port each day, so that yesterday's tab or bookmark reaches a page of ours.
USUAL_PORT = 8871
# A tab that crashes or is discarded says no goodbye. Its kernel ends after this long with no page connected.
ABANDONED_SECONDS = 60
# Time for what was typed just before Ctrl+C to reach the file.
LAST_TYPING_SECONDS = 1
# Past its limit, 10 MiB by default, Tornado closes the websocket, and the page stops working without a word.
MESSAGE_BYTES = 128 * 2**20
# Python takes these from the Windows registry, which often calls a script text/plain. Browsers then refuse to run it.
MIME_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json", ".svg": "image/svg+xml"}
# Voila would load every JupyterLab extension installed, and those built for a newer JupyterLab fail inside it.
EXTENSIONS = ["@jupyter-widgets/jupyterlab-manager", "@voila-dashboards/widgets-manager8", "bqplot", "bqscales"]
# Ctrl+C, a request to terminate, and the closing of the terminal on POSIX and on Windows.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class ThisPython(KernelSpecManager):
    """Offers only the interpreter that runs the server. A kernel the user once registered may not have hitlbo."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


def run_server(shelf: Shelf, port: int | None, browser: bool, scratch: str) -> None:
    """Print the address and serve until a signal arrives, then stop every kernel."""
    sockets = _bind(port)
    shelf.publish()
    for ending, kind in MIME_TYPES.items():
        mimetypes.add_type(kind, ending)
    voila = _configure(scratch)
    stop = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    address = f"http://{HOST}:{sockets[0].getsockname()[1]}/?token={voila.token}"
    print(f"The workbench is at {address}\nKeep this window open while you work. Ctrl+C stops it.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[_way_in(address, scratch)], daemon=True).start()
    asyncio.run(_serve(voila, sockets, stop))


def _way_in(address: str, scratch: str) -> str:
    """A file that sends the browser on. Other users of a computer can read a command line, but not this folder."""
    file = Path(scratch, "open.html")
    link = f'<a href="{address}">Open hitlbo</a>'
    file.write_text(f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={address}">{link}', encoding="ascii")
    return file.as_uri()


def _bind(port: int | None) -> list[socket.socket]:
    if port is None:
        with suppress(OSError):
            return bind_sockets(USUAL_PORT, HOST)
    elif not 0 <= port <= 65535:
        raise HitlboError(f"There is no port {port}. Give one from 1024 to 65535, or leave out --port.")
    try:
        return bind_sockets(port or 0, HOST)
    except OSError as error:
        raise HitlboError(
            f"Port {port} cannot be used ({error.strerror}). Give another, or leave out --port."
        ) from None


def _configure(scratch: str) -> Voila:
    settings = {
        "kernel_spec_manager_class": ThisPython,
        "prelaunch_hook": _set_xsrf_cookie,
        "allow_template_override": "NO",
        "file_allowlist": [],
        "extension_allowlist": EXTENSIONS,
    }
    # A restarted kernel would look alive, and know nothing of the page's widgets.
    kernel: dict[str, object] = {"autorestart": False}
    # Unencrypted, each kernel prints an alarming warning in the user's terminal.
    kernel |= {"transport_encryption": "auto"} if zmq.has("curve") else {}
    culling = {"cull_idle_timeout": ABANDONED_SECONDS, "cull_interval": max(ABANDONED_SECONDS // 6, 1)}
    voila = Voila(
        config=Config({"VoilaConfiguration": settings, "KernelManager": kernel, "MappingKernelManager": culling}),
        config_file_paths=[],
        notebook_path=str(Path(__file__).parent / "hitlbo.ipynb"),
        connection_dir=scratch,
        token=secrets.token_hex(24),
        log_level=logging.ERROR,
    )
    voila.initialize([])
    voila.template_paths.insert(0, str(TEMPLATES))
    logging.getLogger("tornado").setLevel(logging.ERROR)
    return voila


def _set_xsrf_cookie(request: RequestHandler, **_: object) -> None:
    """Without it a page may not end its kernel, and every reload would leave one running."""
    request.xsrf_token  # noqa: B018 - reading it sets the cookie


async def _serve(voila: Voila, sockets: list[socket.socket], stop: threading.Event) -> None:
    ours = {"allow_remote_access": False, "websocket_max_message_size": MESSAGE_BYTES}
    application = Application(**voila.init_settings() | ours)
    application.add_handlers(".*$", routes(voila.init_handlers()))
    server = HTTPServer(application, max_buffer_size=2 * MESSAGE_BYTES)
    server.add_sockets(sockets)
    # On Windows a signal does not wake the loop, so it looks for one.
    while not stop.is_set():
        await asyncio.sleep(0.2)
    server.stop()
    if len(voila.kernel_manager):
        await asyncio.sleep(LAST_TYPING_SECONDS)
    await voila.kernel_manager.shutdown_all()
