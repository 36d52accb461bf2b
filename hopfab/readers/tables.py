"""Text tables: CSV and its kin, and rows typed as ``0101…``."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from hopfab.golden.errors import InputError
from hopfab.golden.fixed import Reals
from hopfab.readers import headings
from hopfab.readers.cells import Row, Values, filled, number, ragged, split
from hopfab.readers.sheet import Sheet, check_size

_TYPED = re.compile(r"[01?]{2,}")


@dataclass
class _Body:
    """A table below its headings. The first column may be names, so it is still text."""

    lines: list[int]
    firsts: list[str]
    rest: Reals
    margin: int  # empty columns to the left of the first


def read_table(origin: str, content: bytes, *, binary: bool, units: int | None = None) -> Sheet:
    """Reads a table of states if ``binary``, or else of reals.

    A caller that knows how many values a row should have gives ``units``, which tells unknown
    values at the ends of the rows from empty columns around the table.
    """
    delimiter, rows = split(origin, content)
    header, row = _start(origin, rows)
    values = Values(delimiter)
    if binary and _is_typed(filled(row[1])):
        named = len(filled(row[1])) == 2
        body = _parse(origin, _spell_out(chain([row], rows), named), values)
        return _sheet(origin, body, values, named=named, units=units, column=1 - named)

    body = _parse(origin, chain([row], rows), values)
    header = header[body.margin :]
    if _has_numbered_header(body, binary, units):
        header = [body.firsts[0], *map(str, body.rest[0])]
        headings.pass_over(origin, [row])
        body = _Body(body.lines[1:], body.firsts[1:], body.rest[1:], body.margin)
    named = body.rest.size > 0 and (
        _announces_names(header, body) or headings.are_names(body.firsts, binary=binary)
    )
    return _sheet(origin, body, values, named=named, units=units, column=1 + body.margin)


def _start(origin: str, rows: Iterator[Row]) -> tuple[list[str], Row]:
    """Reads past titles and headers. Gives the last of those, and the first row of data."""
    above: list[Row] = []
    for row in rows:
        if not headings.is_heading(row[1]):
            break
        above.append(row)
    else:
        raise InputError(f"{origin}: holds no rows of numbers, such as 1,-1,1 or 101")
    headings.pass_over(origin, above, lambda cells: headings.resembles(cells, row[1]))
    return above[-1][1] if above else [], row


def _is_typed(cells: list[str]) -> bool:
    """Whether a row is ``0101``, perhaps after a name; ``1,11`` and ``0101 0011`` are not."""
    *name, word = cells
    if len(name) > 1 or not _TYPED.fullmatch(word):
        return False
    return not name or number(name[0]) is None or (len(word) > 2 and len(name[0]) < 4)


def _spell_out(rows: Iterable[Row], named: bool) -> Iterator[Row]:
    for line, cells in rows:
        words = filled(cells)
        yield line, [*words[:named], *"␣".join(words[named:]).replace(" ", "␣")]


def _parse(origin: str, rows: Iterable[Row], values: Values) -> _Body:
    rows = iter(rows)
    start, top = next(rows)
    width = len(top)
    check_size(f"{origin}, line {start}", 1, len(filled(top)) - 1)
    indent = next(column for column, cell in enumerate(top) if cell.strip())
    margin = indent if number(top[indent]) is None else 0  # so that the names come first

    lines, firsts, rest = [], [], array("d")
    for line, cells in chain([(start, top)], rows):
        if any(cells[:margin]):
            raise _unreadable(origin, start, margin + 1, KeyError(top[margin], "is not a number"))
        if len(cells) != width:
            raise ragged(origin, (start, top), (line, cells))
        try:
            rest.fromlist(list(map(values.__getitem__, cells[margin + 1 :])))
        except KeyError as error:
            column = cells.index(error.args[0], margin + 1) + 1
            raise _unreadable(origin, line, column, error) from None
        lines.append(line)
        firsts.append(cells[margin])
    return _Body(lines, firsts, np.frombuffer(rest).reshape(len(lines), -1), margin)


def _has_numbered_header(body: _Body, binary: bool, units: int | None) -> bool:
    """Whether the first row is 0, 1, 2…, as pandas labels columns, and cannot be data."""
    corner, top, below = body.firsts[0], body.rest[0], body.rest[1:]
    if not len(below):
        return False
    if headings.heads_names(corner):
        return headings.is_count(top) and (len(top) + 1 != units or top[-1] > 1)
    if (value := number(corner)) is not None:
        top = np.r_[value, top]
    if not headings.is_count(top):
        return False
    if not binary:
        # Any numbers may be weights, so it takes fractions below, in a square or in one row.
        return top[0] == 0 and len(below) in (1, len(top)) and bool((below % 1).any())
    unlike_bits = (below == -1) | (below % 1 > 0)
    return top[-1] > 2 or (top[0] == 0 and top[-1] == 2 and bool(unlike_bits.any()))


def _announces_names(header: list[str], body: _Body) -> bool:
    """Whether there is a label for each column of values, and the corner speaks of names."""
    width = body.rest.shape[1]
    if len(header) == width:  # R leaves out the corner
        return width > 1 and filled(body.firsts[:2]) == ["1", "2"]
    if len(header) != width + 1 or not filled(body.firsts):
        return False
    labelled = len(filled(header[1:])) >= np.isfinite(body.rest[0]).sum()
    return bool(labelled) and headings.heads_names(header[0])


def _sheet(
    origin: str, body: _Body, values: Values, *, named: bool, units: int | None, column: int
) -> Sheet:
    """Takes the first column as names or as values, and leaves out empty columns at the sides."""
    table = body.rest
    if not named:
        try:
            table = np.column_stack([[values[cell] for cell in body.firsts], table])
        except KeyError as error:
            line = body.lines[body.firsts.index(error.args[0])]
            raise _unreadable(origin, line, column, error) from None
    start, stop = 0, table.shape[1]
    while stop > (units or 1) and np.isnan(table[:, stop - 1]).all():
        stop -= 1
    while stop - start > (units or 1) and np.isnan(table[:, start]).all():
        start += 1
    check_size(origin, len(table), stop - start)
    names = [cell.strip() for cell in body.firsts] if named else []
    return Sheet(origin, table[:, start:stop], names, None, body.lines, column + named + start)


def _unreadable(origin: str, line: int, column: int, error: KeyError) -> InputError:
    cell, reason = error.args
    is_word = number(cell) is None and cell[:2].isalpha() and len(cell) > 1
    hint = "; names go in the first column, under the heading 'name'" * is_word
    return InputError(f"{origin}, line {line}, column {column}: {cell[:40]!r} {reason}{hint}")
