"""How many threads to use: every core for separate jobs, and one where rounding would differ."""

import functools
import os
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")

# Finding the libraries takes longer than many of the functions that run under the limit.
_controller = functools.cache(ThreadpoolController)


def cores() -> int:
    """Those that this process may use, which in a container can be far fewer than there are.

    ``OMP_NUM_THREADS`` lowers it, as in a sweep's workers, which share the cores among them.
    """
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(count, int(asked) or count) if asked.isdecimal() else count


def one_thread(function: Callable[P, T]) -> Callable[P, T]:
    """Decorates a function whose result must be the same, to the bit, on any number of cores."""

    @functools.wraps(function)
    def limited(*args: P.args, **kwargs: P.kwargs) -> T:
        with _controller().limit(limits=1):
            return function(*args, **kwargs)

    return limited
