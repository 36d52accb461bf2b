"""Keeps BLAS to one thread, so that its rounding does not depend on the number of cores."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")

# Finding the libraries takes longer than many of the functions that run under the limit.
_controller = functools.cache(ThreadpoolController)


def one_thread(function: Callable[P, T]) -> Callable[P, T]:
    """Decorates a function whose result must be the same, to the bit, on any number of cores."""

    @functools.wraps(function)
    def limited(*args: P.args, **kwargs: P.kwargs) -> T:
        with _controller().limit(limits=1):
            return function(*args, **kwargs)

    return limited
