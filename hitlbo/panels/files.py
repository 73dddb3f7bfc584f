"""Files in and out of the page."""

import base64
import mimetypes
from collections.abc import Callable
from html import escape
from pathlib import Path

import ipywidgets as w

from hitlbo.optimizer import Optimizer
from hitlbo.panels import page
from hitlbo.panels.banner import Banner

# Jupyter closes the connection at a message of over 10 MiB.
_MOST_MEGABYTES = 8
_MOST_BYTES = _MOST_MEGABYTES * 2**20
SHEETS = ".csv,.tsv,.txt,.xlsx"
UPLOAD_LIMIT = f"CSV or Excel, up to {_MOST_MEGABYTES} MB"


def campaign_name(optimizer: Optimizer) -> str:
    return Path(optimizer.path).stem if optimizer.path else "campaign"


def download_link(text: str, filename: str, content: bytes) -> str:
    """A link that holds the file itself, since the app serves no files."""
    kind = mimetypes.guess_type(filename)[0] or "application/octet-stream"
    address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return f'<a class="hl-download" download="{escape(filename)}" href="{address}">{escape(text)}</a>'


def upload_button(
    text: str,
    receive: Callable[[str, bytes], None],
    banner: Banner | None = None,
    *,
    accept: str = SHEETS,
) -> w.FileUpload:
    """Calls receive(name, content) with each file chosen. The `banner` is told of one that is too large."""
    upload = w.FileUpload(description=text, tooltip=text, accept=accept)

    def refuse(name: str) -> None:
        if banner:
            banner.say(
                f"{name} is over the {_MOST_MEGABYTES} MB that this page can take, and was not read. Copy the cells "
                "that matter into a new file, and upload that.",
                "error",
            )

    def take(_: object) -> None:
        for file in upload.value:
            upload.value = ()  # or the same file, chosen again once mended, would not count as a change
            if file.size > _MOST_BYTES:
                refuse(file.name)
            else:
                receive(file.name, bytes(file.content))

    page.on_too_large(upload, _MOST_BYTES, refuse)
    upload.observe(take, "value")
    return upload
