"""A user's own weights and bias: finite reals."""

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.readers.headings import is_count
from hopfab.readers.sheet import Sheet
from hopfab.readers.sources import Source, read_sheet


def read_matrix(source: Source) -> Reals:
    """A square matrix of weights."""
    sheet = complete(read_sheet(source, "The weights", binary=False))
    rows, columns = sheet.values.shape
    if rows != columns:
        raise _misshapen(sheet, "the weights must be a square matrix")
    return sheet.values.astype(np.float64)


def read_vector(source: Source) -> Reals:
    """A bias, given as a row or as a column."""
    sheet = complete(read_sheet(source, "The bias", binary=False))
    if 1 not in sheet.values.shape:
        raise _misshapen(sheet, "the bias must be one row or one column")
    return sheet.values.astype(np.float64).ravel()


def complete(sheet: Sheet) -> Sheet:
    """Refuses a stack of pictures, and a table with gaps."""
    if sheet.shape:
        raise InputError(f"{sheet.origin}: has three dimensions, and may have two at most")
    if (gaps := np.isnan(sheet.values)).any():
        raise InputError(
            f"{sheet.origin}, {sheet.first(gaps)[1]}: a value is missing; write 0 for none"
        )
    return sheet


def _misshapen(sheet: Sheet, wanted: str) -> InputError:
    rows, columns = sheet.values.shape
    message = f"{sheet.origin}: {wanted}, not {rows} by {columns}"
    if sheet.lines and (is_count(sheet.values[0]) or is_count(sheet.values[:, 0])):
        message += "; if the first row or column only numbers the others, delete it"
    if sheet.lines and columns == 2:
        message += "; in a single column, decimals need a point"
    return InputError(message)
