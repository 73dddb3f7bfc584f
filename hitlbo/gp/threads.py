"""Linear algebra runs on one thread.

numpy and scipy each bring their own BLAS, and on a busy laptop their threads mostly wait for each other, even at
thousands of results. One thread also gives the same digits however many cores there are.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limit, _callers = Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the first caller sets it and the last one to leave lifts it."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
