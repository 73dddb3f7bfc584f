"""What the parts of a panel share: the campaign, the banner, and a way to follow changes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from IPython import get_ipython

from hitlbo.errors import HitlboError, Message
from hitlbo.panels.banner import Banner, collecting_warnings
from hitlbo.panels.draft_store import DraftStore
from hitlbo.report.snapshot import Snapshot

if TYPE_CHECKING:
    from hitlbo.labs import Lab
    from hitlbo.optimizer import Optimizer

T = TypeVar("T")
Action = Callable[[], None]


def in_background(work: Action) -> None:
    """Start `work` on a thread if a kernel is serving a page. A script has no page to keep alive, so it waits."""
    if hasattr(get_ipython(), "kernel"):
        threading.Thread(target=work, daemon=True).start()
    else:
        work()


class Session:
    """Keeps widgets in step with a campaign. Whatever touches them holds `lock`, on whichever thread it runs.

    `state` is the campaign as this session's widgets show it.
    """

    # One lock for all, since a write made in one panel redraws the others.
    lock = threading.RLock()

    def __init__(self, optimizer: Optimizer, lab: Lab | None = None, parent: Session | None = None) -> None:
        self.optimizer = optimizer
        self.lab = lab
        self.banner = Banner()
        self.state = Snapshot.of(optimizer)
        self.draft_store: DraftStore = parent.draft_store if parent else DraftStore(optimizer)
        self._parent = parent
        self._root: Session = parent._root if parent else self
        self._branches: list[Session] = []
        self._followers: list[Action] = []
        self._jobs: list[Action] = []
        self._due: set[Action] = set()
        self._working = False
        self._holds = 0
        self._stale = False
        self._is_acting = False
        self._out_of_reach = False
        if parent is None:
            optimizer.observe(self.refresh)

    def guard(self, handler: Callable[..., object]) -> Callable[..., None]:
        """Wrap a widget's handler, so that errors and warnings show in the banner.

        The panel follows the handler's writes once it has returned, so its confirmation is seen first.
        """

        def guarded(*args: Any, **kwargs: Any) -> None:
            with self.lock:
                self.banner.clear_errors()
                self._root.hold()
                was_acting, self._is_acting = self._is_acting, True
                try:
                    with self.banner.catching():
                        handler(*args, **kwargs)
                finally:
                    self._root.release()
                    self._is_acting = was_acting

        return guarded

    def on_change(self, callback: Action) -> None:
        """Run a cheap callback now and after every change of the campaign."""
        self._followers.append(callback)
        with self.lock, self.banner.catching():
            callback()

    def on_model(self, compute: Callable[[], T], show: Callable[[T], None]) -> Action:
        """Run `show(compute())` in the background, now and after every change. Returns a way to run it again."""

        def job() -> None:
            result = compute()
            with self.lock:
                show(result)

        self._jobs.append(job)
        self._schedule([job])
        return lambda: self._schedule([job])

    def refresh(self) -> None:
        """Bring every widget up to date, in the whole panel. Those on hold catch up when released."""
        with self.lock:
            self._root._mark_stale()
            self._root._catch_up()

    def look_around(self) -> None:
        """Take up what other windows have saved or typed."""
        with self.lock:
            try:
                with collecting_warnings() as warned:
                    self.optimizer.refresh()
                for warning in warned:
                    self.banner.add(warning, "warning")
                    if Message.of(warning).cause == "older-copy":
                        self.draft_store.write_again()
                self.draft_store.exchange()
            except HitlboError as refusal:
                self._out_of_reach = True
                self.banner.say(refusal, "error")
                return
            if self._out_of_reach:
                self._out_of_reach = False
                self.banner.clear_errors()

    def hold(self) -> None:
        """Put off following the campaign until `release`, as for a tab that is out of sight."""
        with self.lock:
            self._holds += 1

    def release(self) -> None:
        with self.lock:
            self._holds -= 1
            self._catch_up()

    def branch(self) -> Session:
        """A session with a banner of its own, for a piece of this one's part. It is on hold whenever this one is."""
        branch = Session(self.optimizer, self.lab, self)
        self._branches.append(branch)
        return branch

    def close(self) -> None:
        self.optimizer.unobserve(self._root.refresh)

    def _is_held(self) -> bool:
        return self._holds > 0 or (self._parent is not None and self._parent._is_held())

    def _mark_stale(self) -> None:
        self._stale = True
        for branch in self._branches:
            branch._mark_stale()

    def _catch_up(self) -> None:
        if self._is_held():
            return
        for branch in list(self._branches):  # the part in use before the charts around it, which take longer
            branch._catch_up()
        if self._stale:
            self._stale = False
            for follower in [self._read_state, *self._followers]:
                with self.banner.catching():
                    follower()
            self._schedule(self._jobs)

    def _read_state(self) -> None:
        """A change made in another part may have undone what this one last confirmed."""
        before, self.state = self.state, Snapshot.of(self.optimizer)
        if self.state.version != before.version and not self._is_acting:
            self.banner.clear_confirmations()

    def _schedule(self, jobs: list[Action]) -> None:
        with self.lock:
            self._due.update(jobs)
            if self._due and not self._working:
                self._working = True
                in_background(self._work)

    def _work(self) -> None:
        try:
            while job := self._next_job():
                with self.banner.catching():
                    job()
        except KeyboardInterrupt:
            self._working = False
            raise

    def _next_job(self) -> Action | None:
        """The first job that is due. However many changes came meanwhile, it runs once, on the latest."""
        with self.lock:
            job = next((job for job in self._jobs if job in self._due), None)
            self._due -= {job}
            self._working = job is not None
            return job
