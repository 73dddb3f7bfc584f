"""What the parts of a panel share: the campaign, the banner, and a way to follow changes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from IPython import get_ipython

from hitlbo.panels.banner import Banner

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
    """Keeps widgets in step with a campaign. Whatever touches them holds `lock`, on whichever thread it runs."""

    # One lock for all, since a write made in one panel redraws the others.
    lock = threading.RLock()

    def __init__(self, optimizer: Optimizer, lab: Lab | None = None) -> None:
        self.optimizer = optimizer
        self.lab = lab
        self.banner = Banner()
        self._followers: list[Action] = []
        self._jobs: list[Action] = []
        self._due: set[Action] = set()
        self._working = False
        self._family = [self]
        self._holds = 0
        self._stale = False
        optimizer.observe(self.refresh)

    def guard(self, handler: Callable[..., object]) -> Callable[..., None]:
        """Wrap a widget's handler, so that errors and warnings show in the banner.

        The panel follows the handler's writes once it has returned, so its confirmation is seen first.
        """

        def guarded(*args: Any, **kwargs: Any) -> None:
            with self.lock:
                self.banner.clear_errors()
                family = list(self._family)
                for session in family:
                    session.hold()
                with self.banner.catching():
                    handler(*args, **kwargs)
                for session in reversed(family):  # the part in use before the charts, which take longer
                    session.release()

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
        """Bring every widget up to date, or note that it is due if the session is on hold."""
        with self.lock:
            self._stale = self._holds > 0
            if self._stale:
                return
            for follower in self._followers:
                with self.banner.catching():
                    follower()
            self._schedule(self._jobs)

    def hold(self) -> None:
        """Put off following the campaign until `release`, as for a tab that is out of sight."""
        with self.lock:
            self._holds += 1

    def release(self) -> None:
        with self.lock:
            self._holds -= 1
            if self._stale:
                self.refresh()

    def branch(self) -> Session:
        """A session on the same campaign with a banner of its own, for another part of the same panel."""
        branch = Session(self.optimizer, self.lab)
        self._family.append(branch)
        branch._family = self._family
        return branch

    def close(self) -> None:
        for session in self._family:
            self.optimizer.unobserve(session.refresh)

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
