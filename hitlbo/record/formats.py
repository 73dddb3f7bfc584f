"""The oldest file format that can hold an event. A file stays in format 1, which every version reads, while it can."""

from hitlbo.problem.encoding import decode, needs_format_2
from hitlbo.record.events import Event

NEWEST_FORMAT = 2

_KEYS_OF_FORMAT_2 = {"layout", "rename_levels", "skips_ids"}
_RUN_FIELDS_OF_FORMAT_2 = {"well", "control", "blank"}


def format_of(event: Event) -> int:
    payload = event.payload
    is_new = (
        event.kind == "learned"
        or not _KEYS_OF_FORMAT_2.isdisjoint(payload)
        or any(not _RUN_FIELDS_OF_FORMAT_2.isdisjoint(change) for change in event.changes)
        or ("definition" in payload and needs_format_2(decode(payload["definition"])))
    )
    return 2 if is_new else 1
