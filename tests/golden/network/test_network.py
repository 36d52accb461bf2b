import json

import numpy as np
import pytest

from hopfab.golden.errors import InputError
from hopfab.golden.network import BinaryNetwork, GradedNetwork, load
from hopfab.golden.patterns import Patterns

PATTERNS = Patterns(np.int8([[1, 1], [1, -1]]), ("é</script>", "b"), (1, 2))
NETWORK = BinaryNetwork.of([[0, 3], [2, 1]], [1, -1], bits=3, patterns=PATTERNS)


@pytest.fixture
def saved(tmp_path):
    NETWORK.save(tmp_path / "net")
    return tmp_path / "net"


def resave(path, **changes):
    arrays = dict(np.load(path)) | changes
    with path.open("wb") as file:
        np.savez(file, **{name: value for name, value in arrays.items() if value is not None})


def test_it_comes_back_whole(saved):
    network = load(saved)
    assert network.weights.tolist() == [[0, 3], [2, 1]]
    assert network.bias.tolist() == [1, -1]
    assert (network.names, network.shape, network.bits) == (PATTERNS.names, (1, 2), 3)
    assert network.to_bytes() == saved.read_bytes()


def test_numpy_opens_it_without_pickle(saved):
    with np.load(saved, allow_pickle=False) as file:
        assert set(file) == {"format", "meta", "weights", "bias", "patterns"}
        assert file["format"] == 1
        assert json.loads(str(file["meta"]))["kind"] == "binary"


def test_rows_feed_units():
    assert NETWORK.fields([1, -1]).tolist() == [-2, 0]
    assert NETWORK.energy([1, -1]) == 0
    assert NETWORK.lost == ("b",)
    assert NETWORK.matches(np.int8([[1, -1], [-1, -1]])) == ["b", None]


def test_it_cannot_be_changed_in_place():
    with pytest.raises(ValueError, match="read-only"):
        NETWORK.weights[0, 0] = 1


def test_no_cut_or_changed_byte_gives_another_network(saved):
    whole = saved.read_bytes()
    for place in range(0, len(whole), 7):
        changed = whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        for damaged in whole[:place], changed:
            saved.write_bytes(damaged)
            try:
                assert load(saved).to_bytes() == whole
            except InputError as error:
                assert str(saved) in str(error)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "has format 2"),
        ({"weights": None}, "'weights' is missing"),
        ({"weights": np.full((2, 2), 9)}, r"within ±3, but \[0, 0\] is 9"),
        ({"weights": np.full((2, 2), np.nan)}, "is nan"),
        ({"weights": np.zeros((2, 3))}, "square"),
        ({"bias": np.zeros(3)}, "must be 2 values"),
        ({"patterns": np.zeros((2, 2))}, "±1"),
        ({"meta": "{"}, "damaged"),
        ({"meta": '{"kind": "quantum"}'}, "kind 'quantum'"),
    ],
)
def test_damage_is_named(saved, changes, message):
    resave(saved, **changes)
    with pytest.raises(InputError, match=message):
        load(saved)


def test_saving_replaces_a_network_and_nothing_else(saved):
    NETWORK.save(saved)
    saved.write_text("1,0,1\n")
    with pytest.raises(InputError, match="not a hopfab network"):
        NETWORK.save(saved)
    assert saved.read_text() == "1,0,1\n"
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("weight", [np.nan, np.inf, -1e200])
def test_a_graded_weight_must_be_finite_and_sane(weight):
    with pytest.raises(InputError, match=r"must be finite, and within ±1e\+12, but \[1, 0\] is"):
        GradedNetwork.of([[0, 1], [weight, 0]])
