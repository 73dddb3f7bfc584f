"""Small matrices are faster on one BLAS thread."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

_MEASUREMENTS_WORTH_THREADS = 1500


def threads_for(measurements: int) -> AbstractContextManager[object]:
    if measurements >= _MEASUREMENTS_WORTH_THREADS:
        return nullcontext()
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
