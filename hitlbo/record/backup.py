"""A copy of the record in another file."""

from pathlib import Path

from hitlbo.errors import HitlboError, Message
from hitlbo.problem.names import listing
from hitlbo.record.events import Event
from hitlbo.record.journal import FileJournal, Journal


def back_up(journal: Journal, target: FileJournal) -> list[str]:
    """Returns warnings. If the campaign's own file has gone or is damaged, what was last read is still worth saving."""
    if target.path == journal.path and target.path.exists():
        raise HitlboError(f"{target.path} is the campaign's own file. Give the backup another name.")
    warnings: list[str] = []
    try:
        journal.refresh()
    except HitlboError as error:
        warnings.append(error.message.after("The backup holds the campaign as it was last read, because: "))
    events = journal.events
    if len(journal.lost) > len(events) and journal.lost[: len(events)] == events:
        events = journal.lost
        warnings.append("The backup holds the campaign as it was last read, before an older copy replaced its file.")
    _copy(events, target)
    return warnings


def rescue(journal: Journal, path: Path) -> Message:
    """Save what was known before an older copy took the file's place, and say so."""
    lost, kept = journal.lost, set(journal.events)
    missing = [event for event in lost if event not in kept]
    ids = sorted({id for event in missing for id in event.ids})
    statement = (
        f"{path} was replaced by an older copy, as a sync tool or a restored backup may do. It lacks the last "
        f"{'change' if len(missing) == 1 else f'{len(missing)} changes'}{f', to run {listing(ids)}' if ids else ''}."
    )
    target = path.with_stem(f"{path.stem} (rescued {lost[-1].checksum:08x})")
    try:
        _copy(lost, FileJournal(target))
    except HitlboError:
        advice = "To rescue them, call backup(path) with a path in another folder, before any other change."
        return Message(statement, "older-copy", advice, path=None)
    return Message(
        f"{statement} Nothing is lost: the campaign as it was is saved as {target}. To go on from there, open that.",
        "older-copy",
        'Or add its results here, with tell(Optimizer.open(that file).results.drop(columns="id")).',
        path=target,
    )


def _copy(events: list[Event], target: FileJournal) -> None:
    """Make a new file of these events, or bring an earlier copy up to date. Any other file is refused."""
    with target.writing(create=True) as append:
        if target.events != events[: len(target.events)]:
            raise HitlboError(f"{target.path} holds work that this campaign lacks. Give the backup another name.")
        for event in events[len(target.events) :]:
            append(event)
