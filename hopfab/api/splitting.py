"""A labelled table as examples to train on, and others to test on."""

import logging
from collections.abc import Sequence
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from hopfab.golden.errors import InputError, is_within, listing
from hopfab.golden.fixed import Integers
from hopfab.golden.layered.rules.learning import Examples
from hopfab.readers.cells import number
from hopfab.readers.labelled import Table, in_order

HOLDOUT = 0.2

_FEWEST_TO_SPLIT = 25
_MANY_LABELS, _MANY_FRACTIONS = 50, 10

_log = logging.getLogger(__name__)


def labels_of(table: Table) -> list[str]:
    """The labels, in order, if they are classes that can be learned."""
    labels = in_order(table.labels)
    if len(labels) < 2:
        raise InputError(
            f"{table.origin}: every row has the label {labels[0]!r}, and there must be two classes "
            "or more; the label is the last column"
        )
    fractions = sum(bool((number(label) or 0) % 1) for label in labels)
    if len(labels) > max(_MANY_LABELS, len(table.labels) / 2) or fractions > _MANY_FRACTIONS:
        raise InputError(
            f"{table.origin}: {len(table.labels):,} rows have {len(labels):,} different labels, "
            f"such as {listing(labels[:3])}; the last column must be a class, not a measurement"
        )
    return labels


def examples_of(table: Table, labels: Sequence[str], inputs: int, steps: int) -> Examples:
    """The table in sequences of so many steps, if it fits a network of these inputs and labels."""
    if table.values.shape[1] != inputs:
        raise InputError(
            f"{table.origin}: a row has {table.size} before its label, "
            f"but the network has {inputs:,} inputs"
        )
    if len(table.values) % steps:
        raise InputError(
            f"{table.origin}: {len(table.values):,} rows do not make sequences of {steps:,} steps"
        )
    places = {label: place for place, label in enumerate(labels)}
    classes = np.array([places.get(label, -1) for label in table.labels])
    if classes.min() < 0:
        row = int(classes.argmin())
        raise InputError(
            f"{table.row(row)}: the label {table.labels[row][:40]!r} was never seen in training, "
            f"which had {listing(labels)}; train on rows of it, or delete this one"
        )
    return Examples(table.values.reshape(-1, steps, inputs), classes.reshape(-1, steps), labels)


def split(examples: Examples, holdout: float | None) -> tuple[Examples, Examples]:
    """Holds out a share of each class, evenly from first to last. With none, tests on the rest."""
    if holdout is not None and not (isinstance(holdout, Real) and 0 <= holdout <= 0.9):
        raise InputError(f"--holdout is a share from 0 to 0.9, not {holdout!r}")
    share = HOLDOUT * (len(examples.rows) >= _FEWEST_TO_SPLIT) if holdout is None else holdout
    held = _evenly(examples.classes[:, -1], share)
    if not held.any():
        if holdout != 0:
            _log.warning(
                "There are too few rows to hold any out, so the test is on those trained on"
            )
        return examples, examples
    return _parted(examples, held)


def split_every(examples: Examples, period: int) -> tuple[Examples, Examples]:
    """Holds out the last row of each ``period``, whatever its class."""
    count = len(examples.rows)
    if not is_within(period, 2, count):
        raise InputError(f"For this table --test-every is from 2 to {count:,}, not {period!r}")
    held = np.arange(count) % period == period - 1
    if len(unseen := np.setdiff1d(examples.classes[held], examples.classes[~held])):
        raise InputError(
            f"--test-every {period} leaves no row to train on for the labels "
            f"{listing([examples.labels[place] for place in unseen])}; "
            "--holdout takes a share of each class"
        )
    return _parted(examples, held)


def _parted(examples: Examples, held: NDArray[np.bool_]) -> tuple[Examples, Examples]:
    kept, tested = (
        Examples(examples.rows[mask], examples.classes[mask], examples.labels)
        for mask in (~held, held)
    )
    return kept, tested


def _evenly(classes: Integers, share: float) -> NDArray[np.bool_]:
    """A class's first row is never among them."""
    order = np.argsort(classes, kind="stable")
    ranks = np.empty(len(classes), np.int64)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return np.asarray(np.floor((ranks + 1) * share + 1e-9) > np.floor(ranks * share + 1e-9))
