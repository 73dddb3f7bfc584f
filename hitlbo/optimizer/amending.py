"""The part of `Optimizer` that amends the record."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from hitlbo.campaign import amendments, issuing, undoing
from hitlbo.campaign.events import Draft
from hitlbo.campaign.record import Record
from hitlbo.campaign.reruns import fingerprint
from hitlbo.problem import values as check


class Amending:
    """Nothing is ever erased: each amendment is a new event of `history`.

    A call that is in the history already is taken for a notebook cell that ran again, and changes nothing.
    `again=True` says that it is meant.
    """

    _record: Record

    def correct(self, id: int | str, values: Mapping[str, Any], reason: str = "", *, again: bool = False) -> None:
        """Replace what was recorded for a run, as in `correct(3, {"yield": 85})`. None clears a value.

        The keys are objectives, `<name>_error`, `<name>_bound`, parameters, label, batch, source, status and note.
        """
        self._amend(amendments.correct, again, reason, id=id, values=values)

    def exclude(self, id: int | str, reason: str = "", *, again: bool = False) -> None:
        """Keep a result in the record but out of the model. Its cost stays spent."""
        self._amend(amendments.exclude, again, reason, id=id)

    def include(self, id: int | str, reason: str = "", *, again: bool = False) -> None:
        """Take an excluded result back into the model."""
        self._amend(amendments.include, again, reason, id=id)

    def fail(self, id: int | str, reason: str = "", *, infeasible: bool = False, again: bool = False) -> None:
        """Mark a run as failed. It costs budget.

        A dropped flask teaches nothing. With `infeasible=True` the conditions were to blame, and later runs avoid them.
        """
        self._amend(amendments.fail, again, reason, id=id, infeasible=check.flag(infeasible, "infeasible="))

    def cancel(self, id: int | str, reason: str = "", *, again: bool = False) -> None:
        """Drop a pending run. It costs nothing, and its id is not used again."""
        self._amend(amendments.cancel, again, reason, id=id)

    def repeat(self, id: int | str, n: int = 1, *, batch: str | None = None, again: bool = False) -> pd.DataFrame:
        """Queue a run `n` more times, as a control or a confirmation, and return the new runs as `ask` does.

        To repeat the same run in several rounds, give each repeat a `batch` name of its own.
        """
        return issuing.repeat(self._record, id, issuing.batch_size(n), issuing.batch_name(batch), again)

    def undo(self, event: int | None = None, *, again: bool = False) -> None:
        """Reverse an event of `history`. By default it is this object's last write, and never another kernel's.

        Each further `undo()` goes one more write back. Undoing an undo brings its event back.
        """
        undoing.undo(self._record, event, again)

    def _amend(self, amendment: Callable[..., Draft | None], again: bool, reason: Any, **arguments: Any) -> None:
        arguments["reason"] = check.optional_text(reason, "The reason") or ""
        call = fingerprint(amendment.__name__, arguments)
        self._record.amend(call, again, lambda state: amendment(state, **arguments))
