"""The campaigns that the app can open, and the address of each."""

import difflib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from hitlbo import home

_VARIABLE = "HITLBO_APP_SHELF"


@dataclass(frozen=True)
class Shelf:
    """The campaigns of a folder, the recent ones, and the one that the command named, which need not exist yet."""

    folder: Path
    named: Path | None = None
    demo: bool = False

    def publish(self) -> None:
        """Hand the shelf to every kernel that starts from now on."""
        os.environ[_VARIABLE] = json.dumps([str(self.folder), self.named and str(self.named), self.demo])

    @classmethod
    def published(cls) -> "Shelf":
        folder, named, demo = json.loads(os.environ[_VARIABLE])
        return cls(Path(folder), named and Path(named), demo)

    def here(self) -> list[Path]:
        """The campaigns of the folder, the last changed first."""
        return sorted(_with_endings(self.folder, [home.ENDING]), key=_changed, reverse=True)

    def elsewhere(self) -> list[Path]:
        here = self.here()
        return [path for path in home.recent_campaigns() if path not in here and _changed(path)]

    def missing(self) -> dict[Path, list[Path]]:
        """The recent campaigns that are not where they were, each with the places where it may be now."""
        return {path: moved_to(path) for path in home.recent_campaigns() if not _changed(path)}

    def find(self, query: str) -> Path | None:
        """The campaign that an address names, or the folder for a new one. It is never a path off the shelf.

        Only the one that the command named need not exist. Any other would open as an empty form, as if it were lost.
        """
        wanted = parse_qs(query, errors="surrogateescape").get("campaign", [str(self.named)])[0]
        if self.named and wanted == str(self.named) and self.named.parent.is_dir():
            return self.named
        allowed = chain([self.folder], self.here(), home.recent_campaigns(), self._moved())
        return next((path for path in allowed if str(path) == wanted and _changed(path)), None)

    def _moved(self) -> Iterator[Path]:
        for places in self.missing().values():
            yield from places


def query_for(path: Path, form: str = "") -> str:
    return urlencode({"campaign": str(path)} | ({"form": form} if form else {}), errors="surrogateescape")


def form_in(query: str) -> str:
    """Which of a folder's new campaigns an address means. It becomes a folder's name, so it is a plain word."""
    form = parse_qs(query).get("form", [""])[0]
    return form if re.fullmatch(r"[0-9a-f]{1,32}", form) else ""


def moved_to(path: Path) -> list[Path]:
    """Where a file would be if a folder above it had been renamed: the highest of those that no longer exist."""
    with suppress(OSError):
        if gone := [folder for folder in path.parents[:-1] if not folder.exists()]:
            places = (other / path.relative_to(gone[-1]) for other in sorted(gone[-1].parent.iterdir()))
            return [place for place in places if _changed(place)]
    return []


def near_misses(path: Path, endings: Iterable[str] = (home.ENDING,)) -> list[Path]:
    """The files that may have been meant by a name that does not exist: beside it, or among the recent campaigns."""
    endings = list(endings)
    recent = [other for other in home.recent_campaigns() if home.ENDING in endings and _changed(other)]
    files = {file.resolve(): file for file in [*recent, *moved_to(path), *_with_endings(path.parent, endings)]}.values()
    typed = (path.stem if path.suffix.lower() in endings else path.name).casefold()

    def likeness(file: Path) -> float:
        name = file.stem.casefold()
        begun = len(typed) > 2 and name.startswith(typed)
        return max(
            0.8 * begun, *(difflib.SequenceMatcher(None, typed, n).ratio() for n in (name, file.name.casefold()))
        )

    return sorted((file for file in files if likeness(file) >= 0.75), key=likeness, reverse=True)[:3]


def _with_endings(folder: Path, endings: list[str]) -> list[Path]:
    with suppress(OSError):
        return [file for file in sorted(folder.iterdir()) if file.suffix.lower() in endings and file.is_file()]
    return []


def _changed(path: Path) -> float:
    """When the file was last written, or 0 if it cannot be reached."""
    with suppress(OSError, ValueError):
        return path.stat().st_mtime
    return 0
