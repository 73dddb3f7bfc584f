"""Voila, set to serve one notebook to this computer alone, and only to someone who has the token."""

import asyncio
import logging
import secrets
import signal
import socket
import threading
import webbrowser
from pathlib import Path

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler
from traitlets.config import Config
from voila.app import Voila
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler

from hitlbo.errors import HitlboError

HOST = "127.0.0.1"
LAST_WORDS_SECONDS = 3
HERE = Path(__file__).parent
# Ctrl+C, a request to terminate, and the closing of the terminal on POSIX and on Windows.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class ThisPython(KernelSpecManager):
    """Offers only the interpreter that runs the server. A kernel the user once registered may not have hitlbo."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class UnhurriedShutdown(VoilaShutdownKernelHandler):
    """A page that closes or reloads ends its kernel, which may still be saving the last thing typed."""

    async def prepare(self) -> None:
        await super().prepare()
        await asyncio.sleep(LAST_WORDS_SECONDS)


def run_server(port: int | None, browser: bool, scratch: str) -> None:
    """Print the address and serve until a signal arrives, then stop every kernel."""
    sockets = _bind(port)
    voila = _configure(scratch)
    stop = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    address = f"http://{HOST}:{sockets[0].getsockname()[1]}/?token={voila.token}"
    print(f"The workbench is at {address}\nKeep this window open while you work. Ctrl+C stops it.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    asyncio.run(_serve(voila, sockets, stop))


def _bind(port: int | None) -> list[socket.socket]:
    if port is not None and not 0 <= port <= 65535:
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
    }
    # Unencrypted, each kernel prints an alarming warning in the user's terminal.
    kernels = {"transport_encryption": "auto"} if zmq.has("curve") else {}
    voila = Voila(
        config=Config({"VoilaConfiguration": settings, "KernelManager": kernels}),
        config_file_paths=[],
        notebook_path=str(HERE / "hitlbo.ipynb"),
        connection_dir=scratch,
        token=secrets.token_hex(24),
        log_level=logging.ERROR,
    )
    voila.initialize([])
    voila.template_paths.insert(0, str(HERE / "template"))
    logging.getLogger("tornado").setLevel(logging.ERROR)
    return voila


def _set_xsrf_cookie(request: RequestHandler, **_: object) -> None:
    """Without it a page may not end its kernel, and every reload would leave one running."""
    request.xsrf_token  # noqa: B018 - reading it sets the cookie


async def _serve(voila: Voila, sockets: list[socket.socket], stop: threading.Event) -> None:
    application = Application(**{**voila.init_settings(), "allow_remote_access": False})
    application.add_handlers(".*$", [("/voila/api/shutdown/(.*)", UnhurriedShutdown), *voila.init_handlers()])
    server = HTTPServer(application)
    server.add_sockets(sockets)
    # On Windows a signal does not wake the loop, so it looks for one.
    while not stop.is_set():
        await asyncio.sleep(0.2)
    server.stop()
    await voila.kernel_manager.shutdown_all()
