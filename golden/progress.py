"""The one style of progress bar."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Yields ``items``, with a bar on standard error if that is a terminal and the wait is long."""
    from tqdm import tqdm

    return tqdm(items, desc=what, total=total, delay=1, leave=False, disable=None)
