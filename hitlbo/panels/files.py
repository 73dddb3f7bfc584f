"""Files in and out of the page."""

import base64
import mimetypes
import tempfile
from collections.abc import Callable
from html import escape
from pathlib import Path

import ipywidgets as w

from hitlbo.optimizer import Optimizer

# Jupyter drops a message of over 10 MiB without a word, so the page can only state the limit.
UPLOAD_LIMIT = "CSV or Excel, up to 8 MB"


def campaign_name(optimizer: Optimizer) -> str:
    return Path(optimizer.path).stem if optimizer.path else "campaign"


def exported(optimizer: Optimizer, suffix: str, *, shuffle: bool = False) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"export{suffix}")
        optimizer.export(path, shuffle=shuffle)
        return path.read_bytes()


def download_link(text: str, filename: str, content: bytes) -> str:
    """A link that holds the file itself, since the app serves no files."""
    kind = mimetypes.guess_type(filename)[0] or "application/octet-stream"
    address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return f'<a class="hl-download" download="{escape(filename)}" href="{address}">{escape(text)}</a>'


def upload_button(text: str, receive: Callable[[str, bytes], None]) -> w.FileUpload:
    """Calls receive(name, content) with each file chosen."""
    upload = w.FileUpload(description=text, tooltip=text, accept=".csv,.tsv,.txt,.xlsx")

    def take(_: object) -> None:
        for file in upload.value:
            upload.value = ()  # or the same file, chosen again once mended, would not count as a change
            receive(file.name, bytes(file.content))

    upload.observe(take, "value")
    return upload
