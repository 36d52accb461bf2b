"""Saved networks: those in ``released/`` were written by the first release, and never change."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import hopfab
from hopfab.golden.network import archive
from tests.networks import NETWORKS

RELEASED = Path(__file__).parent / "released"
ODD_META = [None, True, -1, 10**30, 1e999, 0.5, "x", [], [[1]], {"a": 1}]


@pytest.mark.parametrize("kind", ["binary", "graded"])
def test_a_released_network_opens_whole(kind):
    path = RELEASED / f"{kind}.npz"
    network = hopfab.load(path)
    with np.load(path) as file:
        for name in set(file) - {"format", "meta"}:
            assert np.array_equal(getattr(network, name), file[name])
        for name, value in json.loads(str(file["meta"])).items():
            assert getattr(network, name) == (tuple(value) if isinstance(value, list) else value)
    assert list(hopfab.recall(network, network.patterns).matches) == ["Ж", "b"]


def odd_arrays(array):
    yield from (array.ravel()[:1], array[None], np.zeros(0), np.array("x"), np.array(7))
    yield from (np.full(array.shape, value) for value in (np.nan, -1, 2**62, "x"))


@pytest.mark.parametrize("sort", NETWORKS)
def test_any_part_replaced_is_read_or_refused(tmp_path, sort):
    NETWORKS[sort]().save(path := tmp_path / "net.npz")
    arrays, meta = archive.read(path)
    changed = [(arrays, meta | {name: odd}) for name in meta for odd in ODD_META]
    changed += [(arrays | {name: odd}, meta) for name in arrays for odd in odd_arrays(arrays[name])]
    for parts in changed:
        path.write_bytes(archive.pack(*parts))
        with suppress(hopfab.InputError):
            assert hopfab.load(path).to_bytes()
