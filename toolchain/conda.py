"""A script that installs one conda-forge package, without root: ``conda.py SPEC PREFIX``."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import rattler


async def install(spec: str, prefix: Path) -> None:
    """Puts ``spec`` and what it depends on into ``prefix``, and leaves nothing elsewhere."""
    with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
        records = await rattler.solve(
            ["conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=Path(downloads, "packages"), show_progress=False
        )


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:  # rattler's errors share no base class
        print(*str(error).split(), file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # before rattler's threads can crash on the interpreter's way out
