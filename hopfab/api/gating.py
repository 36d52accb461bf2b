"""Makes a network from a truth table."""

import re

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Integers
from hopfab.golden.layered.rules.gates import Rule, synthesise
from hopfab.golden.network import LayeredNetwork
from hopfab.golden.threshold import MAX_INPUTS, corners
from hopfab.readers.sheet import Sheet
from hopfab.readers.sources import Source, read_sheet

_WORDS = re.compile(r"[01?x]+(,[01?x]+)*")
_SIGNS = {"0": -1, "1": 1, "?": 0, "x": 0}


def gate(table: Source, *, outputs: int | None = None, rule: Rule = "program") -> LayeredNetwork:
    """Threshold units that compute a truth table: one layer if that can be, or else two.

    Args:
        table: The outputs as a word, such as ``"0110"``, for inputs that count up from all 0;
            commas part several outputs. Or rows of inputs and then outputs, in 0/1 or ±1, or a
            file of them. A row that is left out, or an output of ``?`` or None, may be either.
        outputs: How many of the last columns are outputs. Left out, 1.
        rule: What finds the weights: a linear ``program``, or for a threshold function also the
            ``perceptron`` or the ``delta`` rule.
    """
    if isinstance(table, str) and _WORDS.fullmatch(table):
        if outputs is not None:
            raise InputError("--outputs is for rows; part the words of several outputs with commas")
        rows, wanted = _of_words(table.split(","))
    else:
        sheet = read_sheet(table, "The truth table", binary=True)
        rows, wanted = _of_rows(sheet, 1 if outputs is None else outputs)
    if not (given := wanted.any(axis=0)).all():
        raise InputError(f"Output {given.argmin() + 1} is given for no row")
    cared = wanted.any(axis=1)
    return synthesise(rows[cared], wanted[cared], rule)


def _of_words(words: list[str]) -> tuple[Integers, Integers]:
    inputs = len(words[0]).bit_length() - 1
    if not 1 <= inputs <= MAX_INPUTS or any(len(word) != 2**inputs for word in words):
        raise InputError(
            f"A word has an output for each row, so 2, 4, 8… up to {2**MAX_INPUTS:,}, and all "
            f"words as many; not {', '.join(str(len(word)) for word in words)}"
        )
    return corners(inputs), np.array([[_SIGNS[letter] for letter in word] for word in words]).T


def _of_rows(sheet: Sheet, outputs: int) -> tuple[Integers, Integers]:
    """The distinct rows of inputs in ±1, and their outputs, with 0 where none is given."""
    values, origin = sheet.values.astype(np.float64), sheet.origin
    inputs, gaps = values.shape[1] - outputs, np.isnan(values)
    if sheet.names or sheet.shape or len(values) < 2:
        hint = "; its first column is taken for names, so delete or rename it" * bool(sheet.names)
        raise InputError(
            f"{origin}: a truth table has 2 rows or more, of bits only, as in 0,1,1{hint}"
        )
    if outputs < 1 or not 1 <= inputs <= MAX_INPUTS:
        raise InputError(
            f"{origin}: {sheet.size} to a row cannot be {outputs} outputs, from 1 up, "
            f"after 1 to {MAX_INPUTS} inputs"
        )
    low = -1 if (values == -1).any() else 0
    gaps[:, :inputs] = False
    if (bad := ~np.isin(values, (low, 1)) & ~gaps).any():
        raise InputError(
            f"{origin}, {sheet.first(bad)[1]}: not {low} or 1; only an output may be left open"
        )
    signs = np.where(values == 1, 1, -1) * ~gaps
    rows, places = np.unique(signs[:, :inputs], axis=0, return_inverse=True)
    wanted = np.zeros((len(rows), outputs), np.int64)
    np.bitwise_or.at(wanted, places, signs[:, inputs:])  # -1 prevails over 1, and both over 0
    if (clash := wanted[places] * signs[:, inputs:] < 0).any():
        place = sheet.first(np.pad(clash, ((0, 0), (inputs, 0))))[1]
        raise InputError(f"{origin}, {place}: another row has these inputs and the other output")
    return rows, wanted
