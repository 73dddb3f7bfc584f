"""The app's own addresses, which come before Voila's."""

import asyncio
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.utils import ensure_async
from tornado.web import HTTPError, RequestHandler, authenticated
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from hitlbo.app.shelf import Shelf, query_for
from hitlbo.app.summary import summarise

LAST_WORDS_SECONDS = 3
TEMPLATES = Path(__file__).parent / "template"
_PAGES = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)


def routes(voila_routes: list[Any]) -> list[Any]:
    notebook_options = next(route[2] for route in voila_routes if route[1] is TornadoVoilaHandler)
    return [
        ("/", Workbench, notebook_options),
        ("/campaigns", StartPage),
        ("/summary", Summary),
        ("/alive/(.*)", Alive),
        ("/login", OldAddress),
        ("/voila/api/shutdown/(.*)", UnhurriedShutdown),
        *voila_routes,
    ]


class Workbench(TornadoVoilaHandler):
    """Starts a kernel only if the address names something to open."""

    @authenticated
    async def get(self, path: str | None = None) -> None:
        if await asyncio.to_thread(Shelf.published().find, self.request.query):
            await super().get(path)
        else:
            await _start_page(self, missing=self.get_argument("campaign", None))


class StartPage(JupyterHandler):
    @authenticated
    async def get(self) -> None:
        await _start_page(self)


class Summary(APIHandler):
    """The start page asks for each campaign's best result in turn, since a large one takes seconds."""

    @authenticated
    async def get(self) -> None:
        path = await asyncio.to_thread(Shelf.published().find, self.request.query)
        if path is None:
            raise HTTPError(404)
        self.finish(await asyncio.to_thread(summarise, path))


class Alive(APIHandler):
    """Succeeds while the kernel behind a page is running."""

    @authenticated
    async def get(self, kernel_id: str) -> None:
        kernels = self.kernel_manager
        running = kernel_id in kernels and await ensure_async(kernels.get_kernel(kernel_id).is_alive())
        self.set_status(204 if running else 410)
        self.finish()


class OldAddress(RequestHandler):
    """Where a visit without today's token is sent. Jupyter would ask for a password that nobody has."""

    def get(self) -> None:
        self.finish(_PAGES.get_template("old-address.html").render())


class UnhurriedShutdown(VoilaShutdownKernelHandler):
    """A page that closes or reloads ends its kernel, which may still be saving the last thing typed."""

    async def prepare(self) -> None:
        await super().prepare()
        await asyncio.sleep(LAST_WORDS_SECONDS)


async def _start_page(handler: JupyterHandler, missing: str | None = None) -> None:
    shelf = Shelf.published()
    here, elsewhere = await asyncio.to_thread(lambda: (shelf.here(), shelf.elsewhere()))
    page = _PAGES.get_template("start.html").render(
        folder=shelf.folder, demo=shelf.demo, here=here, elsewhere=elsewhere, missing=missing, query_for=query_for
    )
    handler.set_header("Cache-Control", "no-store")
    handler.finish(page.encode(errors="replace"))
