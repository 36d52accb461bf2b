"""What every command does around its work: messages, ``--json``, errors and the exit status."""

import atexit
import functools
import gc
import io
import json
import logging
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, NoReturn

import click

from hopfab.golden.errors import InputError
from hopfab.toolchain.errors import ToolError

FAILED, REFUSED, INTERRUPTED = 1, 2, 130

_OBJECTS_BETWEEN_SEARCHES = 20_000


@dataclass(frozen=True)
class Answer:
    """What a command has to say, to a program and to a person. Facts may hold NumPy's arrays."""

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
            refuse(_message(error), as_json)
        if as_json:
            click.echo(json.dumps(answer.facts, default=methodcaller("tolist")))
        else:
            click.echo("\n".join(answer.lines))
        if not answer.passed:
            sys.exit(FAILED)

    return run


def refuse(message: str, as_json: bool = False) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    if as_json:
        click.echo(json.dumps({"error": message}))
    sys.exit(REFUSED)


class Commands(click.Group):
    """Answers a mistyped flag as it does other bad input, and Ctrl-C as a shell expects."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Imports make many objects that last. To search them for cycles, as they come and again at
        # the exit, would take a third of a small job's time.
        gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            where = error.ctx.command_path if error.ctx else ctx.command_path
            refuse(f"{error.format_message().rstrip('.')}. See `{where} --help`", as_json)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"There is not enough memory. {error}" if isinstance(error, MemoryError) else str(error)
