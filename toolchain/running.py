"""Runs an outside program, and turns its failure into one message."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from .errors import ToolError

_LINES_SHOWN = 6


def run(
    command: Sequence[str | Path], folder: Path | None = None, *, what: str, feed: str = ""
) -> str:
    """Runs ``command`` in ``folder`` with ``feed`` as its input, and gives what it printed."""
    done = subprocess.run(
        command, cwd=folder, input=feed, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        lines = (done.stderr.strip() or done.stdout.strip()).splitlines()
        errors = [line for line in lines if "error" in line.lower()][:_LINES_SHOWN]
        said = "".join(f"\n  {line}" for line in errors or lines[-_LINES_SHOWN:])
        raise ToolError(f"{what} failed with status {done.returncode}{said}")
    return done.stdout
