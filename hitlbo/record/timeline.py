"""The events in order, with the definitions that they brought."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hitlbo.problem import Definition
from hitlbo.record.events import Event


class Timeline(NamedTuple):
    events: Sequence[Event]
    undone: Mapping[int, int]
    """For each event that is not in force, the number of the event that undid it."""
    definitions: Mapping[int, Definition]
    """Every definition that the campaign has held, by the number of its event."""

    def definition_before(self, event: Event) -> Definition:
        """The definition that was in force when an event was written."""
        numbers = (n for n in self.definitions if n < event.number <= self.undone.get(n, event.number))
        return self.definitions[max(numbers)]

    def root(self, event: Event) -> Event:
        """The event itself or, for an undo, the one that it takes back or brings back."""
        while event.kind == "undone":
            event = self.events[event.payload["event"] - 1]
        return event
