"""Arrays, from Python or from ``.npy`` files."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.network.archive import NPY_DAMAGE
from hopfab.readers.cells import Values
from hopfab.readers.sheet import Sheet, check_size


def read_npy(path: Path) -> Sheet:
    try:
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    except NPY_DAMAGE as error:
        raise InputError(
            f"{path}: damaged, cut off or pickled ({error}); save an array of numbers again"
        ) from error
    _layout(str(path), mapped)
    return read_array(str(path), np.array(mapped))


def read_array(origin: str, given: Any, *, nan_is_gap: bool = False) -> Sheet:
    """One row, rows, or a stack of pictures. None and masked entries are gaps."""
    if isinstance(given, np.ma.MaskedArray):
        given = np.where(np.ma.getmaskarray(given), np.array(None), given.data)
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise InputError(f"{origin}: the rows differ in length; all must be as long") from error
    rows, shape = _layout(origin, array)
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind in "OSU":
        array = _spelled(origin, array)
    elif array.dtype.kind not in "biuf":
        raise InputError(f"{origin}: holds {array.dtype}, where real numbers are needed")
    elif (
        array.dtype.kind == "f"
        and (bad := np.isinf(array) if nan_is_gap else ~np.isfinite(array)).any()
    ):
        index = np.argwhere(bad)[0].tolist()
        raise InputError(f"{origin}, index {index}: {array[*index]} is not a finite number")
    return Sheet(origin, array.reshape(rows, -1), shape=shape)


def _layout(origin: str, array: NDArray[Any]) -> tuple[int, tuple[int, int] | None]:
    """How many rows there are, and their shape if they are pictures."""
    if not 1 <= array.ndim <= 3:
        raise InputError(
            f"{origin}: the shape {array.shape} is not one row, rows, or a stack of pictures"
        )
    if not array.nbytes:
        raise InputError(f"{origin}: empty, with the shape {array.shape}; give at least one row")
    rows = len(array) if array.ndim > 1 else 1
    check_size(origin, rows, array.size // rows)
    return rows, (array.shape[1], array.shape[2]) if array.ndim == 3 else None


def _spelled(origin: str, array: NDArray[Any]) -> NDArray[np.float64]:
    """Objects and strings, each read as a table's cell is."""
    values, numbers = Values(), np.empty(array.shape)
    for index, item in np.ndenumerate(array):
        cell = item.decode(errors="replace") if isinstance(item, bytes) else str(item)
        try:
            numbers[index] = math.nan if item is None else values[cell]
        except KeyError as error:
            reason = error.args[1]
            raise InputError(f"{origin}, index {list(index)}: {cell[:40]!r} {reason}") from None
    return numbers
