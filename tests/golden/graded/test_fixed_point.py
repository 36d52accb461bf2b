import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopfab
from hopfab.golden.continuous.model import ATAN, TANH
from hopfab.golden.graded.sizing import Block, fixed_point, size
from hopfab.golden.outcome import Status
from tests.reference import VECTORS, random_array


def plain_run(array, probe, limit, held):
    """One probe, in Python's own integers."""
    f, units = array.formats, range(array.units)
    block = np.repeat([0, *range(len(array.blocks))], [array.inputs, *array.blocks]).tolist()
    free = [i for i in units if i >= array.inputs and not held[i]]
    weights, bias, k = array.weights.tolist(), array.bias.tolist(), 2**f.step_shift

    def g(i, u):
        parts, half = 2**f.blend_bits, (array.curves.shape[2] - 1) // 2
        for table, shift in enumerate(f.segment_shifts):
            knots, place = array.curves[block[i], table].tolist(), u * parts // 2**shift
            if -half * parts <= place < half * parts:
                break
        place = min(max(place, -half * parts), half * parts - 1)
        segment, along = divmod(place + half * parts, parts)
        return knots[segment] + (knots[segment + 1] - knots[segment]) * along // parts

    v, one = probe.tolist(), 2**f.output_fraction
    u = [
        k * int(array.starts[block[i], (v[i] + one) * array.starts.shape[1] // (2 * one)])
        for i in units
    ]
    for step in range(1, limit * k + 1):
        sums = [sum(w * x for w, x in zip(row, v, strict=True)) for row in weights]
        errors = [sums[i] // 2**f.field_shift + k * bias[i] - u[i] + k // 2 for i in units]
        u = [u[i] + errors[i] // k for i in units]
        v = [g(i, u[i]) if i in free else v[i] for i in units]
        if all(-(2**f.rest_shift) <= errors[i] < 2**f.rest_shift for i in free):
            return v, Status.SETTLED, step
    return v, Status.LIMIT, limit * k


@settings(max_examples=25)
@given(st.integers(0, 2**16), st.integers(1, 12))
def test_equals_the_plain_loop(seed, limit):
    array, rng = random_array(seed), np.random.default_rng(seed)
    probes = array.encode(rng.uniform(-1, 1, (3, array.units)))
    held = rng.random(probes.shape) < 0.2
    run = array.run(probes, limit, held)
    for row, probe in enumerate(probes):
        got = run.outputs[row].tolist(), run.codes[row], run.steps[row]
        assert got == plain_run(array, probe, limit, held[row])


def settle(network, probes, **options):
    array = fixed_point(network, **options)
    run = array.run(array.encode(probes), 256)
    assert (run.codes == Status.SETTLED).all()
    return array.decode(run.outputs)


@pytest.mark.parametrize("accuracy", [0.05, 5e-3, 5e-4])
@pytest.mark.parametrize("alpha", [10, 60])
def test_it_neither_swings_nor_stalls_short_of_a_vector(accuracy, alpha):
    network = hopfab.store(VECTORS, "michel", alpha=alpha)
    states = settle(network, np.vstack([VECTORS + 0.1, VECTORS - 0.1]), accuracy=accuracy)
    assert np.abs(states - np.vstack([VECTORS, VECTORS])).max() < accuracy


@settings(max_examples=12)
@given(st.integers(0, 2**16), st.sampled_from(["atan", "tanh"]), st.sampled_from([0.5, 1.4, 8]))
def test_it_rests_where_the_real_equations_do(seed, unit, gain):
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(6, 6))
    network = hopfab.import_weights(weights + weights.T, rng.normal(size=6), unit=unit, gain=gain)
    states = settle(network, rng.uniform(-0.9, 0.9, (4, 6)))
    assert np.abs(hopfab.recall(network, states).states - states).max() < 5e-3


def test_a_finer_accuracy_takes_more_bits():
    network = hopfab.store(VECTORS, "michel")
    coarse, fine = (fixed_point(network, accuracy).formats for accuracy in (0.05, 0.001))
    assert coarse.weight_bits < fine.weight_bits
    assert coarse.output_fraction < fine.output_fraction


def test_layers_settle_to_their_one_pass_result_in_a_step_each():
    rng = np.random.default_rng(0)
    weights, bias = np.zeros((9, 9)), rng.normal(size=9)
    weights[3:7, :3], weights[7:, 3:7] = rng.normal(size=(4, 3)), rng.normal(size=(2, 4))
    array = size(weights, bias, [Block(4, TANH, 1), Block(2, ATAN, 2)])
    probes = rng.uniform(-1, 1, (5, 9))
    hidden = np.tanh(probes[:, :3] @ weights[3:7, :3].T + bias[3:7])
    last = 2 / np.pi * np.arctan(np.pi * (hidden @ weights[7:, 3:7].T + bias[7:]))

    run = array.run(array.encode(probes), 256)
    assert np.allclose(
        array.decode(run.outputs), np.hstack([probes[:, :3], hidden, last]), atol=0.02
    )
    assert run.steps.tolist() == [3] * 5


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (-1e6 * np.eye(2), {}, "steps for each time constant"),
        ([[0, 1e9], [0, 0]], {}, "needs weights of"),
        (np.eye(2), {"accuracy": 0}, "accuracy is from"),
    ],
)
def test_what_the_array_cannot_follow_is_refused(weights, options, message):
    with pytest.raises(hopfab.InputError, match=message):
        fixed_point(hopfab.import_weights(weights, unit="tanh"), **options)
