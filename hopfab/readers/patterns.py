"""Patterns and probes, from any source: rows of ±1, or of graded units' outputs."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError
from hopfab.golden.network import GradedNetwork, LayeredNetwork, Network
from hopfab.golden.patterns import UNKNOWN, Patterns, States, distinct
from hopfab.readers.arrays import read_array
from hopfab.readers.labelled import read_rows
from hopfab.readers.outputs import are_bits, as_outputs
from hopfab.readers.sheet import Sheet, check_size
from hopfab.readers.sources import Source, files_in, paths_in, read_file


def read_patterns(source: Source) -> Patterns:
    """Memories to store: all of one size, with every value given."""
    with _redirecting(source):
        return _read(source, "The patterns", None, lambda sheet: _signs(sheet, gaps=False))


def read_outputs(source: Source, level: float | None) -> tuple[Patterns, bool]:
    """Memories for graded units, and whether any were bits, which are scaled to ±``level``."""
    scaled = []

    def meaning(sheet: Sheet) -> NDArray[Any]:
        scaled.append(are_bits(sheet))
        return _outputs(sheet, level, gaps=False)

    with _redirecting(source):
        return _read(source, "The patterns", None, meaning), any(scaled)


def read_probes(source: Source, network: Network) -> Patterns:
    """Probes that fit ``network``.

    An empty cell, ``?`` or None becomes ``UNKNOWN``, or NaN if the units are graded. A layered
    network takes raw rows, with every value given.
    """
    if isinstance(network, LayeredNetwork):
        return _raw_rows(source, network)
    if isinstance(network, GradedNetwork):
        level = network.level
        return _read(source, "The probes", network, lambda sheet: _outputs(sheet, level, gaps=True))
    return _read(source, "The probes", network, lambda sheet: _signs(sheet, gaps=True))


def read_held(source: Source, network: Network) -> NDArray[np.bool_]:
    """Rows with a 1 for each unit of ``network`` that is to keep its value."""
    rows = _read(source, "The held units", network, lambda sheet: _signs(sheet, gaps=True))
    return rows.values > 0


@contextlib.contextmanager
def _redirecting(source: Source) -> Iterator[None]:
    """Adds to an error which command the file is for, if it is plainly for another."""
    try:
        yield
    except InputError as error:
        from hopfab.readers.mistaken import advice  # the problems' readers are slow to import

        if len(paths := paths_in(source)) == 1 and (other := advice(paths[0])):
            raise InputError(f"{str(error).rstrip('.')}\n{other}") from None
        raise


def _raw_rows(source: Source, network: LayeredNetwork) -> Patterns:
    source = list(source) if isinstance(source, Iterator) else source
    files = [file for path in paths_in(source) for file in files_in(path)]
    given: list[Source] = [*files] or [source.values if isinstance(source, Patterns) else source]
    tables = [read_rows(each, "The probes", network.inputs) for each in given]
    if network.recurrent and len(tables) > 1:
        raise InputError(f"A recurrent network takes one file, as one stream, not {len(tables)}")
    if network.recurrent:
        return Patterns(tables[0].values.reshape(-1, *tables[0].shape or (network.inputs,)))
    return Patterns(np.concatenate([table.values for table in tables]))


def _read(
    source: Source, what: str, network: Network | None, meaning: Callable[[Sheet], NDArray[Any]]
) -> Patterns:
    source = list(source) if isinstance(source, Iterator) else source
    files = [file for path in paths_in(source) for file in files_in(path)]
    if not files:
        sheet = _given(source, what)
        sheet = _fitted(replace(sheet, values=meaning(sheet)), network)
        return Patterns(sheet.values, distinct(sheet.names), sheet.shape)

    sheets: list[Sheet] = []
    model, rows = None, 0  # the first picture, or else the first sheet
    units = network.units if network else None
    for file in files:
        sheet = read_file(file, binary=True, units=units)
        sheet = _fitted(replace(sheet, values=meaning(sheet)), network)
        if model and not _alike(sheet, model.values.shape[1], model.shape):
            raise InputError(
                f"{file} has {sheet.size}, but {model.origin} has {model.size}; "
                "all must be of one size"
            )
        model = model if model and (model.shape or not sheet.shape) else sheet
        rows += len(sheet.values)
        check_size(f"{file}, with the files before it", rows, sheet.values.shape[1])
        sheets.append(sheet)
    states = np.concatenate([sheet.values for sheet in sheets])
    return Patterns(states, _names(files, sheets), model.shape if model else None)


def _given(source: Source, what: str) -> Sheet:
    if not isinstance(source, Patterns):
        return read_array(what, _inked(source, what))
    real = np.asarray(source.values).dtype.kind == "f"
    sheet = read_array(what, source.values, nan_is_gap=real)
    if len(source.names) not in (0, len(sheet.values)):
        raise InputError(f"{what}: {len(sheet.values)} rows cannot have {len(source.names)} names")
    values = sheet.values
    if not real and np.count_nonzero(values) < values.size:
        values = np.where(values == UNKNOWN, np.float32("nan"), values)
    return Sheet(what, values, source.names, source.shape)


def _inked(source: Source, what: str) -> Source:
    """Pillow's images as their files are read. As plain arrays, they would have white for +1."""
    items = source if isinstance(source, list | tuple) else [source]
    if not (items and all(hasattr(item, "getbands") for item in items)):
        return source
    from hopfab.readers.images import ink_of  # Pillow is slow to import

    return [ink_of(cast(Any, item), what, len(items)) for item in items]


def _alike(sheet: Sheet, units: int, shape: tuple[int, int] | None) -> bool:
    both_pictures = sheet.shape and shape
    return sheet.shape == shape if both_pictures else sheet.values.shape[1] == units


def _fitted(sheet: Sheet, network: Network | None) -> Sheet:
    """The sheet, if its size suits patterns; or if there is a ``network``, probes for that."""
    if network is None:
        if sheet.values.shape[1] < 2:
            raise InputError(
                f"{sheet.origin} has {sheet.size} to a pattern; a pattern is a row of at least 2"
            )
        return sheet
    if sheet.values.shape == network.shape and not sheet.shape and len(sheet.values) > 1:
        return Sheet(sheet.origin, sheet.values.reshape(1, -1), shape=network.shape)
    if not _alike(sheet, network.units, network.shape):
        picture = " ({1}×{0} pixels)".format(*network.shape) if network.shape else ""
        raise InputError(
            f"{sheet.origin}: a probe has {sheet.size}, "
            f"but the network has {network.units:,} units{picture}"
        )
    return sheet


def _outputs(sheet: Sheet, level: float | None, *, gaps: bool) -> NDArray[np.float64]:
    if level is None or not are_bits(sheet):
        return as_outputs(sheet, gaps=gaps)
    signs = _signs(sheet, gaps=gaps)
    return np.where(signs == UNKNOWN, np.nan, level * signs)


def _signs(sheet: Sheet, *, gaps: bool) -> States:
    values = sheet.values
    if values.dtype == np.int8 and _are_signs(values):
        return values

    plus, zero, minus, gap = values == 1, values == 0, values == -1, np.isnan(values)
    if not (good := plus | zero | minus | gap).all():
        value, place = sheet.first(~good)
        hint = "; a first column of names needs the heading 'name'" * place.endswith("column 1")
        raise InputError(f"{sheet.origin}, {place}: {value:.10g} is not ±1, nor 0 or 1{hint}")
    if zero.any() and minus.any():
        hint = "; an unknown value is ? in a file and None in Python" * gaps
        raise InputError(
            f"{sheet.origin}: 0 at {sheet.first(zero)[1]}, but -1 at {sheet.first(minus)[1]}; "
            f"use either ±1 or 0/1 throughout{hint}"
        )
    if not gaps and gap.any():
        raise InputError(
            f"{sheet.origin}, {sheet.first(gap)[1]}: a value is missing; "
            "only a probe may have unknown values"
        )
    return plus.view(np.int8) - (zero | minus).view(np.int8)


def _are_signs(values: States) -> bool:
    """Reductions that allocate nothing: millions of probes a second come this way."""
    return bool(
        values.min() >= -1 and values.max() <= 1 and np.count_nonzero(values) == values.size
    )


def _names(files: list[Path], sheets: list[Sheet]) -> tuple[str, ...]:
    """A row's own name, or else its file's, numbered if that has several rows."""
    if len(sheets) == 1 and not sheets[0].names and len(sheets[0].values) > 1:
        return ()
    names = []
    for file, sheet in zip(files, sheets, strict=True):
        stem, rows = os.fsencode(file.stem).decode(errors="replace"), len(sheet.values)
        for row, name in enumerate(sheet.names or [""] * rows):
            names.append(name or (f"{stem}:{row}" if rows > 1 else stem))
    return distinct(names)
