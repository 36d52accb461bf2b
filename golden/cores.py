"""How many threads or processes are worth starting."""

import os
import sys


def cores() -> int:
    """Those that this process may use, which in a container can be far fewer than there are."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
