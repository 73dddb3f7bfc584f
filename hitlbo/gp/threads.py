"""Linear algebra runs on one thread.

numpy and scipy each bring their own BLAS, and on a busy laptop their threads mostly wait for each other, even at
thousands of results. One thread also gives the same digits however many cores there are.
"""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
