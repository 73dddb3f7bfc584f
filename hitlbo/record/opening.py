"""Starting a campaign, or resuming one."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from hitlbo.errors import HitlboError, Message, warn
from hitlbo.problem import Definition
from hitlbo.problem.differences import differences
from hitlbo.problem.encoding import encode
from hitlbo.record.events import Draft, seal
from hitlbo.record.journal import FileJournal, Journal
from hitlbo.record.record import Record


def start(journal: Journal, definition: Definition, has_seed: bool, check: Callable[[Definition], None]) -> Record:
    """The record of a new campaign, or of the one in the file if it has ever held this definition."""
    record = Record(journal)
    if not isinstance(journal, FileJournal) or journal.is_blank():
        check(definition)
        first = definition if has_seed else replace(definition, seed=secrets.randbelow(2**31))
        with journal.writing(create=True) as append:
            # Another kernel may have got there first.
            if not journal.events:
                append(seal(Draft("defined", {"definition": encode(first)}), None))
    with record.reading() as state:
        held, latest = state.definitions, state.revision

    def as_if(stored: Definition) -> Definition:
        return definition if has_seed else replace(definition, seed=stored.seed)

    matches = [number for number, stored in held.items() if as_if(stored) == stored]
    if not matches:
        statement = (
            f"{journal.path} holds a campaign that is defined differently. Compared with the file: "
            f"{'; '.join(differences(held[latest], as_if(held[latest])))}."
        )
        advice = (
            "To change that campaign, open it with Optimizer.open(path) and call revise(...). "
            "To start a new one, give another path."
        )
        raise HitlboError(Message(statement, "defined-differently", advice))
    if latest not in matches:
        record.reruns.revision = matches[0]
        changes = "; ".join(differences(held[matches[0]], held[latest]))
        warn(f"This campaign has been revised since ({changes}). It resumes with the latest definition.")
    return record
