"""What is kept for the person and not in a campaign: the recent campaigns and exports, and half-filled forms."""

import hashlib
import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

HOME_VARIABLE = "HITLBO_HOME"
ENDING = ".hitlbo"
MOST_RECENT = 20
MOST_EXPORTS = 1_000


def recent_campaigns() -> list[Path]:
    """The latest first. Some may have moved since, or be on a drive that is not connected."""
    stored = _read("recent")
    return [Path(text) for text in stored if isinstance(text, str)] if isinstance(stored, list) else []


def remember(campaign: Path) -> None:
    recent = dict.fromkeys([campaign.resolve(), *recent_campaigns()])
    _write("recent", [str(path) for path in recent][:MOST_RECENT])


def recent_exports() -> list[str]:
    """The checksums of the files that were exported on this computer, the latest first."""
    stored = _read("exports")
    return [text for text in stored if isinstance(text, str)] if isinstance(stored, list) else []


def remember_export(checksum: str) -> None:
    _write("exports", list(dict.fromkeys([checksum, *recent_exports()]))[:MOST_EXPORTS])


def kept_form(place: Path | None, part: str = "") -> str:
    """The draft of the set-up form, or a `part` such as its sheet, for a campaign that has no file to keep it in."""
    stored = place and _read(_form_name(place, part))
    return stored if isinstance(stored, str) else ""


def keep_form(place: Path | None, draft: str, part: str = "") -> None:
    """A form with no place lives in a notebook, whose kernel outlives a reload."""
    if place:
        _write(_form_name(place, part), draft)


def with_ending(path: Path) -> Path:
    return path if path.suffix.lower() == ENDING else path.with_name(path.name + ENDING)


def _form_name(place: Path, part: str) -> str:
    return "form-" + hashlib.sha256(os.fsencode(place.resolve()) + part.encode()).hexdigest()[:16]


def _file(name: str) -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or "~/.hitlbo", f"{name}.json").expanduser()


# These files are conveniences: one that cannot be read or written must not stop the work.
def _read(name: str) -> Any:
    with suppress(OSError, ValueError, RuntimeError):
        return json.loads(_file(name).read_bytes())
    return None


def _write(name: str, content: Any) -> None:
    with suppress(OSError, RuntimeError):
        file = _file(name)
        if not content:
            file.unlink(missing_ok=True)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        unfinished.write_text(json.dumps(content), encoding="ascii")
        unfinished.replace(file)
