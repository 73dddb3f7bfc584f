"""The app's own addresses, which come before Voila's."""

import asyncio
import secrets
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.utils import ensure_async
from tornado.web import HTTPError, RequestHandler, authenticated
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from hitlbo import home
from hitlbo.app.shelf import Shelf, form_in, query_for
from hitlbo.app.summary import summarise

LAST_WORDS_SECONDS = 3
TEMPLATES = Path(__file__).parent / "template"
_PAGES = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)


def routes(voila_routes: list[Any]) -> list[Any]:
    notebook_options = next(route[2] for route in voila_routes if route[1] is TornadoVoilaHandler)
    return [
        ("/", Workbench, notebook_options),
        ("/campaigns", StartPage),
        ("/summary", CampaignSummary),
        ("/alive/(.*)", Alive),
        ("/login", OldAddress),
        ("/voila/api/shutdown/(.*)", UnhurriedShutdown),
        *voila_routes,
    ]


class Workbench(TornadoVoilaHandler):
    """Starts a kernel only if the address names something to open."""

    @authenticated
    async def get(self, path: str | None = None) -> None:
        shelf, query = Shelf.published(), self.request.query
        found = await asyncio.to_thread(shelf.find, query)
        if found is None:
            await _start_page(self, wanted=self.get_argument("campaign", shelf.named and str(shelf.named)))
        elif found == shelf.folder and not form_in(query):
            # Each New campaign gets an address of its own, under which its typing is kept.
            self.redirect(f"/?{query_for(found, secrets.token_hex(6))}")
        else:
            await super().get(path)


class StartPage(JupyterHandler):
    @authenticated
    async def get(self) -> None:
        await _start_page(self)

    @authenticated
    def post(self) -> None:
        """Take a campaign that is missing off the list, or discard an unfinished form. No campaign is touched."""
        for path in home.recent_campaigns():
            if query_for(path) == self.get_body_argument("forget", None):
                home.forget(path)
        if form := form_in(self.get_body_argument("discard", "")):
            drafts = home.FormDrafts(Shelf.published().folder, form)
            drafts.save_drafts(dict.fromkeys(drafts.drafts, ""))
        self.redirect("/campaigns", status=303)


class CampaignSummary(APIHandler):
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


async def _start_page(handler: JupyterHandler, wanted: str | None = None) -> None:
    shelf = Shelf.published()

    def look() -> dict[str, Any]:
        campaigns = {"here": shelf.here(), "elsewhere": shelf.elsewhere(), "missing": shelf.missing()}
        return campaigns | {"begun": home.unfinished_forms(shelf.folder), "has_folder": shelf.folder.is_dir()}

    page = _PAGES.get_template("start.html").render(
        shelf=shelf, wanted=wanted, query_for=query_for, xsrf=handler.xsrf_form_html(), **await asyncio.to_thread(look)
    )
    handler.set_header("Cache-Control", "no-store")
    handler.finish(page.encode(errors="replace"))
