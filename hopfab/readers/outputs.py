"""Sheets as the outputs of graded units: reals in (-1, 1)."""

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.readers.sheet import Sheet


def are_bits(sheet: Sheet) -> bool:
    """Whether it is a picture, or rows in ±1 or 0/1. Zeros alone are outputs like any other."""
    values = sheet.values
    if values.dtype.kind == "b":
        return True
    full = (values == 1) | (values == -1)
    return bool(full.any() and (full | (values == 0) | np.isnan(values)).all())


def as_outputs(sheet: Sheet, *, gaps: bool) -> Reals:
    """Its values as they are, with NaN for a gap if ``gaps`` are allowed."""
    values = sheet.values.astype(np.float64)
    if (outside := np.abs(values) >= 1).any():
        value, place = sheet.first(outside)
        if are_bits(sheet):
            hint = (
                "; no output stands for +1 in this network, so give reals, or make it with --level"
            )
        else:
            hint = "; a first column of names needs the heading 'name'" * place.endswith("column 1")
        raise InputError(
            f"{sheet.origin}, {place}: {value:.10g} is outside (-1, 1), "
            f"where a graded unit's output lies{hint}"
        )
    if not gaps and (missing := np.isnan(values)).any():
        raise InputError(
            f"{sheet.origin}, {sheet.first(missing)[1]}: a value is missing; "
            "only a probe may have unknown values"
        )
    return values
