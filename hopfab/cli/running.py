"""What every command does around its work: messages, ``--json``, errors and the exit status."""

import functools
import io
import json
import logging
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import click

from hopfab.golden.errors import InputError
from hopfab.toolchain.errors import ToolError

FAILED, REFUSED = 1, 2


@dataclass(frozen=True)
class Answer:
    """What a command has to say, to a program and to a person."""

    facts: dict[str, Any]
    lines: Iterable[str]
    passed: bool = True


def answering(command: Callable[..., Answer]) -> Callable[..., None]:
    """Prints a command's `Answer`, or else its one error, and exits accordingly."""

    @click.option(
        "--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else."
    )
    @click.option("-q", "--quiet", is_flag=True, help="Do not tell of progress.")
    @functools.wraps(command)
    def run(as_json: bool, quiet: bool, **options: Any) -> None:
        logging.basicConfig(format="%(message)s", force=True)
        logging.getLogger("hopfab").setLevel(logging.WARNING if quiet or as_json else logging.INFO)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # names come in any script
        try:
            answer = command(**options)
        except (InputError, ToolError, OSError, MemoryError) as error:
            click.echo(f"Error: {_message(error)}", err=True)
            if as_json:
                click.echo(json.dumps({"error": _message(error)}))
            sys.exit(REFUSED)
        click.echo(json.dumps(answer.facts) if as_json else "\n".join(answer.lines))
        if not answer.passed:
            sys.exit(FAILED)

    return run


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"There is not enough memory. {error}" if isinstance(error, MemoryError) else str(error)
