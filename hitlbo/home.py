"""What is kept for the person and not in a campaign: the recent campaigns and exports, and half-filled forms."""

import hashlib
import json
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

HOME_VARIABLE = "HITLBO_HOME"
ENDING = ".hitlbo"
FORM_TITLE = "title"
MOST_RECENT = 20
MOST_EXPORTS = 1_000


def recent_campaigns() -> list[Path]:
    """The latest first. Some may have moved since, or be on a drive that is not connected."""
    stored = _read("recent")
    return [Path(text) for text in stored if isinstance(text, str)] if isinstance(stored, list) else []


def remember(campaign: Path) -> None:
    recent = dict.fromkeys([campaign.resolve(), *recent_campaigns()])
    _write("recent", [str(path) for path in recent][:MOST_RECENT])


def forget(campaign: Path) -> None:
    _write("recent", [str(path) for path in recent_campaigns() if path != campaign])


def recent_exports() -> list[str]:
    """The checksums of the files that were exported on this computer, the latest first."""
    stored = _read("exports")
    return [text for text in stored if isinstance(text, str)] if isinstance(stored, list) else []


def remember_export(checksum: str) -> None:
    _write("exports", list(dict.fromkeys([checksum, *recent_exports()]))[:MOST_EXPORTS])


class FormDrafts:
    """What is typed in the set-up form of a campaign that has no file yet, with one small file for each key.

    The `place` is the campaign's file to be, or a folder, in which each new campaign has a `form` of its own. A form
    with no place lives in a notebook, whose kernel outlives a reload.
    """

    def __init__(self, place: Path | None, form: str = "") -> None:
        self._folder = f"{_forms_of(place)}/form{form}" if place else None

    @property
    def drafts(self) -> dict[str, str]:
        pairs = (_read(f"{self._folder}/{file.stem}") for file in _matching(self._folder, "*.json"))
        return {pair[0]: pair[1] for pair in pairs if isinstance(pair, list) and len(pair) == 2}

    def save_drafts(self, texts: Mapping[str, str]) -> None:
        for key, text in texts.items() if self._folder else ():
            _write(f"{self._folder}/{_digest(key.encode())}", text and [key, text])


def unfinished_forms(folder: Path) -> dict[str, str]:
    """The new campaigns of a folder that were begun and not created, the latest first, each with its title."""
    files = _matching(_forms_of(folder), "form?*/*.json")
    forms = dict.fromkeys(file.parent.name.removeprefix("form") for file in reversed(files))
    return {form: FormDrafts(folder, form).drafts.get(FORM_TITLE, "") for form in forms}


def with_ending(path: Path) -> Path:
    return path if path.suffix.lower() == ENDING else path.with_name(path.name + ENDING)


def _forms_of(place: Path) -> str:
    return f"forms/{_digest(os.fsencode(place.resolve()))}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _file(name: str) -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or "~/.hitlbo", f"{name}.json").expanduser()


# These files are conveniences: one that cannot be read or written must not stop the work.
def _read(name: str) -> Any:
    with suppress(OSError, ValueError, RuntimeError):
        return json.loads(_file(name).read_bytes())
    return None


def _matching(folder: str | None, pattern: str) -> list[Path]:
    """The last written last."""
    with suppress(OSError, RuntimeError):
        files = _file(folder).with_suffix("").glob(pattern) if folder else ()
        return sorted(files, key=lambda file: file.stat().st_mtime)
    return []


def _write(name: str, content: Any) -> None:
    with suppress(OSError, RuntimeError):
        file = _file(name)
        if not content:
            file.unlink()
            file.parent.rmdir()  # only if that was the last
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        unfinished.write_text(json.dumps(content), encoding="ascii")
        unfinished.replace(file)
