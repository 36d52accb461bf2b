import numpy as np
import pytest

import hopfab
from hopfab.golden.errors import InputError
from hopfab.golden.patterns import corrupt, random_states
from hopfab.golden.rules.refusal import Fault, UnstorableError

PAIR = [[-0.6, 0.5, -0.4], [0.4, 0.8, -0.7]]
STIFF = [[0.9, 0.1], [0.1, 0.9]]


def s(vectors, gain=1.4):
    return 2 / np.pi * np.tan(np.pi / 2 * np.asarray(vectors)) / gain


def slopes(vector, gain=1.4):
    return 1 / (gain * np.cos(np.pi / 2 * vector) ** 2)


def curvatures(network, vector):
    return np.linalg.eigvalsh(np.diag(slopes(vector, network.gain)) - network.weights)


def slowest_rate(network):
    jacobians = (network.weights / slopes(vector, network.gain) for vector in network.patterns)
    return min(1 - np.linalg.eigvals(jacobian).real.max() for jacobian in jacobians)


def assert_holds(network):
    vectors = network.patterns
    assert np.array_equal(network.weights, network.weights.T)
    fields = vectors @ network.weights + network.bias
    assert np.allclose(fields, s(vectors, network.gain), rtol=1e-7, atol=1e-7)
    assert min(curvatures(network, vector)[0] for vector in vectors) > 0
    assert network.lost == ()


def signs(count, units, seed=0):
    return random_states(np.random.default_rng(seed), count, units)


def uneven(count, units):
    """Vectors with a level of its own for each unit, which symmetric weights can hold."""
    return signs(count, units) * np.linspace(0.5, 0.9, units)


def test_the_example_has_its_known_values(icons):
    network = hopfab.store(icons.parent / "vectors.csv", "michel", alpha=10)
    weights = [[-0.9161, 3.2827, -2.9584], [3.2827, -8.8479, -1.0548], [-2.9584, -1.0548, -9.0425]]
    assert network.weights == pytest.approx(np.array(weights), abs=5e-5)
    assert network.bias == pytest.approx([-4.0002, 6.4264, -5.1950], abs=5e-5)
    first, second = (curvatures(network, vector) for vector in network.patterns)
    assert first == pytest.approx([0.6806, 11.1631, 11.5502], abs=5e-5)
    assert second == pytest.approx([0.4831, 13.2755, 17.0849], abs=5e-5)


@pytest.mark.parametrize("gain", [0.01, 1.4, 300])
@pytest.mark.parametrize(
    "vectors",
    [
        pytest.param(PAIR, id="a pair"),
        pytest.param(PAIR[:1], id="one"),
        pytest.param([[0, 0]], id="zero"),
        pytest.param(PAIR + PAIR, id="duplicates"),
        pytest.param(STIFF, id="one orthant"),
        pytest.param([[0.999999, 0.5], [-0.999999, 0.2]], id="near 1"),
        pytest.param([[0.01, 0.01], [-0.01, 0.01]], id="near 0"),
        pytest.param([[1, 1, 1], [1, -1, 1], [-1, 1, 1], [-1, -1, 1]], id="dependent"),
        pytest.param(signs(40, 8), id="more than units"),
        pytest.param(uneven(6, 20), id="uneven levels"),
    ],
)
def test_the_chosen_alpha_holds_every_vector(vectors, gain):
    assert_holds(hopfab.store(vectors, "michel", gain=gain))


def test_the_chosen_alpha_is_no_larger_than_half_the_limiting_rate_needs():
    vectors = [[-0.8, -0.8, 0.7], [0.2, 0, -0.6]]
    chosen = hopfab.store(vectors, "michel")
    smaller, limit = (hopfab.store(vectors, "michel", alpha=a) for a in (chosen.alpha / 2, 1e7))
    assert slowest_rate(smaller) < slowest_rate(limit) / 2 <= slowest_rate(chosen)


def test_an_alpha_is_refused_just_when_it_leaves_a_vector_unstable():
    vectors = np.array([[0.8, 0.1, 0.3], [0.1, 0.8, -0.2]])
    ample = hopfab.store(vectors, "michel", alpha=100)
    direction = np.diff(vectors, axis=0) / np.linalg.norm(np.diff(vectors, axis=0))
    outcomes = set()
    for alpha in 0, 0.03, 0.1, 0.3, 1, 3, 10:
        weights = ample.weights + (100 - alpha) * (np.eye(3) - direction.T @ direction)
        stable = all(np.linalg.eigvalsh(np.diag(slopes(v)) - weights)[0] > 0 for v in vectors)
        outcomes.add(stable)
        if stable:
            assert hopfab.store(vectors, "michel", alpha=alpha).weights == pytest.approx(weights)
        else:
            with pytest.raises(InputError, match=r"would be unstable: .* With --alpha \d+ all"):
                hopfab.store(vectors, "michel", alpha=alpha)
    assert outcomes == {True, False}


@pytest.mark.parametrize("alpha", [-1, np.nan, np.inf, 1e12, "ten"])
def test_an_alpha_out_of_range_is_refused(alpha):
    with pytest.raises(InputError, match="Alpha is from 0 to"):
        hopfab.store(PAIR, "michel", alpha=alpha)


@pytest.mark.parametrize(
    ("vectors", "faults"),
    [
        ([*PAIR, [0.1, -0.5, 0.3]], {"2": Fault.ASYMMETRIC}),
        ([*PAIR, [0.1, -0.5, 0.3], PAIR[0]], {"2": Fault.ASYMMETRIC}),
        ([[0.2, 0.2], [0.4, 0.4], [0.8, 0.8]], {"2": Fault.DEPENDENT}),
        ([[0.1, 0.1], [0.9, 0.9]], {"0": Fault.UNSTABLE}),
        ([[1e-5, 1e-5], [-1e-5, 1e-5]], {"0": Fault.UNSTABLE, "1": Fault.UNSTABLE}),
        ([[-0.9, 0.2], [0.99999999, 0.5]], {"1": Fault.EXTREME}),
    ],
)
def test_a_refusal_prints_a_set_that_stores(vectors, faults, tmp_path):
    with pytest.raises(UnstorableError) as refusal:
        hopfab.store(vectors, "michel")
    assert refusal.value.faults == faults
    (tmp_path / "pasted.csv").write_text(str(refusal.value).split("takes it:")[1])
    network = hopfab.store(tmp_path / "pasted.csv", "michel")
    assert_holds(network)
    assert len(np.unique(network.patterns, axis=0)) == len(np.unique(vectors, axis=0))
    assert np.array_equal(hopfab.store(vectors, "michel", nearest=True).weights, network.weights)


def test_the_nearest_set_is_no_further_than_one_known_to_store():
    known = uneven(4, 12)
    noisy = known + np.random.default_rng(1).normal(0, 0.02, known.shape)
    found = hopfab.store(noisy, "michel", nearest=True).patterns
    assert 0 < np.linalg.norm(found - noisy) < np.linalg.norm(known - noisy) / 2


def test_a_set_too_large_to_search_falls_back_on_its_signs():
    vectors = np.random.default_rng(0).uniform(-0.9, 0.9, (40, 100))
    network = hopfab.store(vectors, "michel", nearest=True)
    assert np.array_equal(np.sign(network.patterns), np.sign(vectors))
    assert_holds(network)


def test_the_letters_are_held_with_wide_basins(data):
    network = hopfab.store(data / "letters", "michel")
    assert_holds(network)
    wrong = corrupt(np.random.default_rng(0), np.sign(network.patterns).astype(np.int8), 5)
    potentials = s(network.level * wrong)
    for _ in range(400):
        outputs = 2 / np.pi * np.arctan(np.pi / 2 * 1.4 * potentials)
        potentials += (outputs @ network.weights + network.bias - potentials) / 10
    assert np.sum(np.abs(outputs - network.patterns).max(axis=1) < 0.02) >= 24


@pytest.mark.parametrize("alpha", [None, 40])
@pytest.mark.parametrize(
    "vectors",
    [PAIR, STIFF, PAIR + PAIR, signs(30, 70), signs(20, 6), uneven(6, 20)],
    ids=["a pair", "alpha must rise", "duplicates", "signs", "more than units", "uneven levels"],
)
def test_the_recursive_rule_equals_the_synthesis(vectors, alpha, tmp_path):
    whole = hopfab.store(vectors, "michel", alpha=alpha)
    hopfab.store(vectors[:1], "michel", alpha=alpha).save(tmp_path / "net.npz")
    first = hopfab.load(tmp_path / "net.npz")
    for vector in vectors[1:]:
        hopfab.store(vector, onto=tmp_path / "net.npz").save(tmp_path / "net.npz")
    for grown in hopfab.load(tmp_path / "net.npz"), hopfab.store(vectors[1:], onto=first):
        assert np.abs(grown.weights - whole.weights).max() < 1e-10
        assert np.abs(grown.bias - whole.bias).max() < 1e-10
        assert (grown.names, grown.alpha, grown.level) == (whole.names, whole.alpha, whole.level)
        assert_holds(grown)


def test_a_vector_that_would_unsettle_an_earlier_one_is_refused():
    network = hopfab.store([[0.1, 0.1]], "michel")
    with pytest.raises(UnstorableError) as refusal:
        hopfab.store([[0.9, 0.9]], onto=network)
    assert refusal.value.faults == {"0": Fault.UNSTABLE}


def test_the_nearest_addition_leaves_the_earlier_vectors_alone():
    network = hopfab.store([[0.3, -0.5, 0.3]], onto=hopfab.store(PAIR, "michel"), nearest=True)
    assert network.patterns[:2].tolist() == PAIR
    assert_holds(network)


def test_weights_that_were_changed_take_no_additions(tmp_path):
    hopfab.store(signs(2, 8), "michel").save(tmp_path / "net.npz")
    arrays = dict(np.load(tmp_path / "net.npz"))
    arrays["weights"][1, 2] += 1e-3
    np.savez(tmp_path / "net.npz", **arrays)
    with pytest.raises(InputError, match="not those that --rule michel gave"):
        hopfab.store(signs(1, 8, seed=1), onto=tmp_path / "net.npz")
