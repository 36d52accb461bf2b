"""The workers of a Dask scheduler, which gives the jobs of one that dies to the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from hopfab.toolchain import ToolError
from hopfab.workers import Workers

_PATIENCE_SECONDS = 10


@contextmanager
def joined(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise ToolError(
            "--scheduler needs Dask's `distributed`: pip install 'hopfab[cluster]'"
        ) from error
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError(address)
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise ToolError(
            f"No Dask scheduler answers at {address!r}; "
            "`dask scheduler` prints its address, such as tcp://127.0.0.1:8786"
        ) from error
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a `dask worker %s`", address)
            client.wait_for_workers(1)
        yield Workers(client.get_executor(pure=False), len(client.nthreads()) or 1, KilledWorker)
