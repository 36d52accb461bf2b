"""A user's own weights and bias: finite reals."""

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.readers.arrays import read_array
from hopfab.readers.sheet import Sheet
from hopfab.readers.sources import Source, paths_in, read_file


def read_matrix(source: Source) -> Reals:
    """A square matrix of weights."""
    sheet = _read(source, "The weights")
    rows, columns = sheet.values.shape
    if rows != columns:
        raise InputError(
            f"{sheet.origin}: the weights must be a square matrix, not {rows} rows of {sheet.size}"
        )
    return sheet.values.astype(np.float64)


def read_vector(source: Source) -> Reals:
    """A bias, given as a row or as a column."""
    sheet = _read(source, "The bias")
    if 1 not in sheet.values.shape:
        hint = "; in a single column, write decimals with a point" * bool(sheet.lines)
        raise InputError(
            f"{sheet.origin}: the bias must be one row or one column, "
            f"not {len(sheet.values)} rows of {sheet.size}{hint}"
        )
    return sheet.values.astype(np.float64).ravel()


def _read(source: Source, what: str) -> Sheet:
    paths = paths_in(source)
    if len(paths) > 1:
        raise InputError(f"{what} must be in one file, not {len(paths)}")
    sheet = read_file(paths[0], binary=False) if paths else read_array(what, source)
    if sheet.shape:
        raise InputError(f"{sheet.origin}: has three dimensions, and may have two at most")
    if (gaps := np.isnan(sheet.values)).any():
        raise InputError(
            f"{sheet.origin}, {sheet.first(gaps)[1]}: a value is missing; write 0 for none"
        )
    return sheet
