"""Finds the files that a source names, and gives each to the reader of its format."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from hopfab.golden.errors import InputError, listing
from hopfab.golden.limits import MAX_FILE_BYTES
from hopfab.golden.network.archive import is_network
from hopfab.golden.patterns import Patterns
from hopfab.readers.arrays import read_array, read_npy
from hopfab.readers.sheet import Sheet
from hopfab.readers.tables import read_table

Source: TypeAlias = str | os.PathLike[str] | Iterable[Any] | Patterns | ArrayLike
"""A path, several paths, or the values themselves."""

_TEXT_SUFFIXES = {".csv", ".dat", ".tab", ".tsv", ".txt"}
_STRAY = re.compile(
    r"\..*|~\$.*|.*~|.*\.md|thumbs\.db|desktop\.ini|icon\r|__macosx|(readme|licen[cs]e)(\.txt)?"
    r"|report\.html",
    re.IGNORECASE,
)


def paths_in(source: Source) -> list[Path]:
    """The paths that a source consists of; none, if it is values."""
    items = source if isinstance(source, list | tuple) else [source]
    paths = [item for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) < len(items):
        return []
    if "" in paths:
        raise InputError("An empty path names no file")
    return [Path(path) for path in paths]


def only_path(source: Source, what: str) -> Path | None:
    """The one path that a source may be; none, if it is values."""
    paths = paths_in(source)
    if len(paths) > 1:
        raise InputError(f"{what} must be in one file, not {len(paths)}")
    return paths[0] if paths else None


def files_in(path: Path) -> Iterator[Path]:
    """A file; or a folder's in name order, but for what systems, editors and hopfab leave there."""
    try:
        if not path.is_dir():
            yield path
            return
        entries = sorted(entry for entry in path.iterdir() if not _STRAY.fullmatch(entry.name))
        folders = [entry.name for entry in entries if entry.is_dir()]
        files = [entry for entry in entries if not (entry.is_dir() or _is_saved(entry))]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not files:
        hint = f"; name the folders in it that do: {listing(folders)}" * bool(folders)
        raise InputError(f"{path}: the folder holds no images, tables or .npy arrays{hint}")
    if folders:
        logging.getLogger(__name__).warning(
            "%s: the folders in it are not read: %s", path, listing(folders)
        )
    yield from files


def _is_saved(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and is_network(path)


def read_sheet(source: Source, what: str, *, binary: bool) -> Sheet:
    """Reads one file, or the values themselves."""
    path = only_path(source, what)
    return read_file(path, binary=binary) if path else read_array(what, source)


def read_file(path: Path, *, binary: bool, units: int | None = None) -> Sheet:
    """Reads one file. ``binary`` and ``units`` are those of `read_table`."""
    content = content_of(path)
    if isinstance(content, Sheet):
        return content
    if binary and path.suffix.lower() not in _TEXT_SUFFIXES:
        from hopfab.readers.images import read_image  # Pillow is slow to import

        if sheet := read_image(path, content):
            return sheet
    return read_table(str(path), content, binary=binary, units=units)


def content_of(path: Path) -> Sheet | bytes:
    """The array in a ``.npy`` file, or the bytes of any other that may be readable."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: a folder, where a file is needed; name the files to read")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(f"{path}: {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
        with path.open("rb") as file:
            if file.peek().startswith(b"\x93NUMPY"):
                return read_npy(path)
            content = file.read(size or MAX_FILE_BYTES)  # a pipe has no size
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file or folder") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error

    if not content:
        raise InputError(f"{path}: the file is empty")
    if content.startswith(b"PK\x03\x04"):
        what = "a saved network" if is_network(path) else "an archive or a workbook"
        raise InputError(f"{path}: {what}, where a CSV table, a .npy array or an image is needed")
    return content
