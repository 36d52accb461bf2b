"""The saved network's container: a ``.npz`` of arrays, with a format number and JSON ``meta``."""

import io
import json
import math
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from hopfab.golden.atomic import replacing
from hopfab.golden.errors import InputError
from hopfab.golden.limits import MAX_FILE_BYTES, MAX_UNITS

FORMAT = 1

NPY_DAMAGE = (ValueError, TypeError, EOFError, OverflowError, SyntaxError, tokenize.TokenError)
"""What NumPy lets out, between reading a header as Python and taking what that describes."""
_DAMAGE = (*NPY_DAMAGE, zipfile.BadZipFile, zlib.error, RuntimeError, OSError)


def pack(arrays: dict[str, NDArray[Any]], meta: dict[str, Any]) -> bytes:
    """The file's content."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, format=FORMAT, meta=json.dumps(meta), **arrays)
    return buffer.getvalue()


def is_network(path: Path) -> bool:
    """Whether ``path`` is a file of the kind that `write` makes, of any format."""
    try:
        with zipfile.ZipFile(path) as file:
            return {"format.npy", "meta.npy"} <= set(file.namelist())
    except _DAMAGE:
        return False


def check_replaceable(path: Path) -> None:
    """Refuses a path at which saving would destroy something that is not a network."""
    if path.exists() and not (path.is_file() and (is_network(path) or not path.stat().st_size)):
        raise InputError(
            f"{path} exists and is not a hopfab network; move it or choose another name"
        )


def write(path: Path, content: bytes) -> None:
    check_replaceable(path)
    with replacing(path) as draft:
        draft.write_bytes(content)


def read(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The arrays, and ``meta``, which has a ``kind``."""
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if not is_network(path):
        raise InputError(f"{path}: not a saved network, or cut off; `hopfab store` makes one")
    try:
        with np.load(path, allow_pickle=False) as file:
            _check_sizes(file.zip)
            arrays = dict(file)
        version = int(arrays.pop("format"))
        meta = dict(json.loads(str(arrays.pop("meta"))))
        meta["kind"] = str(meta.get("kind"))
    except _DAMAGE as error:
        raise InputError(f"{path}: the network is damaged: {error}") from error
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, and this hopfab reads {FORMAT}; upgrade it")
    return arrays, meta


def _check_sizes(file: zipfile.ZipFile) -> None:
    """Reads only headers. NumPy would allocate whatever one claims."""
    if sum(member.file_size for member in file.infolist()) > MAX_FILE_BYTES:
        raise ValueError(f"it unpacks to more than {MAX_FILE_BYTES:,} bytes")
    for member in file.infolist():
        if not member.filename.endswith(".npy"):
            continue
        with file.open(member) as stream:
            first = npy.read_magic(stream) == (1, 0)
            shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
                stream
            )
        if math.prod(shape) * max(dtype.itemsize, 1) > member.file_size:
            raise ValueError(f"{member.filename} is too short for its shape, {shape}")
        if member.filename == "weights.npy" and math.prod(shape) > MAX_UNITS**2:
            raise ValueError(f"its weights are {shape}, and the limit is {MAX_UNITS:,} units")
