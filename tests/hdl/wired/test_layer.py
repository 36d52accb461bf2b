# amaranth: UnusedElaboratable=no
import itertools
import subprocess

import numpy as np
import pytest
from amaranth.sim import Simulator
from hypothesis import given
from hypothesis import strategies as st

from hopfab import InputError
from hopfab.hdl.sim.simulators import compile_for_icarus
from hopfab.hdl.wired.layer import WiredLayer
from hopfab.hdl.wired.memory import WiredMemory
from hopfab.hdl.wired.trees import Trees
from hopfab.toolchain import program
from tests.reference import random_network, textbook_recall

RANGES = range(2), range(2), range(17), range(-8, 8), range(-1, 2), range(5, 9), range(3, 4)


def simulate(component, bench):
    simulator = Simulator(component)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()


def outputs(layer, rows):
    """Feeds a row in every clock, and reads each one's outputs ``latency`` clocks later."""
    seen, (width, signed) = [], (layer.output_shape.width, layer.output_shape.signed)

    async def bench(context):
        bits = layer.input_shape.width
        for row in [*rows.tolist(), *[[0]] * layer.latency]:
            context.set(layer.inputs, sum(x % 2**bits << bits * i for i, x in enumerate(row)))
            slots = (
                layer.outputs[low : low + width] for low in range(0, len(layer.outputs), width)
            )
            seen.append([context.get(slot.as_signed() if signed else slot) for slot in slots])
            await context.tick()

    simulate(layer, bench)
    return seen[layer.latency :]


@given(st.integers(0, 2**16), st.sampled_from([1, 7, 7, 127, 2**15 - 1]), st.booleans())
def test_a_layer_gives_a_product_in_every_clock(seed, most, threshold):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, [6, 10])
    weights = rng.integers(-most, most + 1, shape) * (rng.random(shape) < rng.choice([0.3, 1]))
    ranges = [RANGES[kind] for kind in rng.choice(rng.integers(len(RANGES), size=2), shape[1])]
    low, high = np.array([(each[0], each[-1]) for each in ranges]).T
    extremes = np.where(np.vstack([weights, -weights]) < 0, low, high)
    rows = np.vstack([rng.integers(low, high + 1, (12, shape[1])), extremes])
    bias = -weights @ rows[0] - rng.integers(2, size=shape[0])  # sums of 0 and -1
    sums = rows @ weights.T + bias

    layer = WiredLayer(weights, bias, ranges=ranges, threshold=threshold)
    assert outputs(layer, rows) == (sums >= 0 if threshold else sums).tolist()
    if not threshold:
        assert layer.output_ranges == list(map(range, sums.min(axis=0), sums.max(axis=0) + 1))


def test_a_layer_is_a_verilog_module_of_its_own(tmp_path):
    layer = WiredLayer([[3, -5], [7, 1]], [1, -2], ranges=range(16), threshold=False)
    (tmp_path / "layer.v").write_text(layer.verilog("layer"))
    (tmp_path / "bench.v").write_text(f"""
        module bench;
          reg clk = 0;
          wire signed [7:0] first, second;
          layer layer (.clk(clk), .rst(1'b0), .inputs({{4'd9, 4'd2}}), .outputs({{second, first}}));
          initial begin
            repeat ({2 * layer.latency}) #1 clk = ~clk;
            #1 $display("%0d %0d", first, second);
          end
        endmodule""")
    compiled = compile_for_icarus(tmp_path, ["bench.v", "layer.v"], "bench")
    assert subprocess.check_output([program("vvp"), compiled]).split() == [b"-38", b"21"]


def test_every_node_reaches_both_ends_of_its_range():
    weights, ranges = np.random.default_rng(0).integers(-7, 8, (8, 5)), RANGES[:5]
    rows = np.array(list(itertools.product(*ranges)))
    for node in Trees.of(weights, ranges).nodes:
        values = rows[:, list(node.weights)] @ list(node.weights.values()) + node.offset
        assert (node.low, node.high) == (values.min(), values.max())


def test_sharing_halves_the_adders_of_a_matrix_that_spans_blocks():
    weights = np.random.default_rng(0).integers(-7, 8, (24, 150))
    trees = Trees.of(weights, [range(16)] * 150)
    for row, root in zip(weights.tolist(), trees.roots, strict=True):
        assert [root.factor * root.node.weights.get(i, 0) for i in range(150)] == row
    digits = np.array([0, 1, 1, 2, 1, 2, 2, 2])[abs(weights)].sum()
    assert len(trees.nodes) < digits / 2


def test_a_bare_memory_takes_one_sweep_a_clock():
    network = random_network(12, 2, symmetric=True)
    memory, rng = WiredMemory(network), np.random.default_rng(0)

    async def bench(context):
        for probe in rng.choice([-1, 1], (12, 12)):
            context.set(memory.probe, sum(int(x > 0) << i for i, x in enumerate(probe)))
            context.set(memory.load, 1)
            await context.tick()
            context.set(memory.load, 0)
            for _ in range(5):
                await context.tick()
                probe, status, *_ = textbook_recall(network.weights, network.bias, probe, "sync", 1)
                assert context.get(memory.state) == sum((x > 0) << i for i, x in enumerate(probe))
                assert context.get(memory.settled) == (status == "settled")

    simulate(memory, bench)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([[0.5]],), {}, "weights must be whole numbers"),
        (([1, 2],), {}, "a row for each unit"),
        (([[1, 2]], [1, 2]), {}, "take 1 biases and 2 ranges"),
        (([[1, 2]],), {"ranges": range(0)}, "none empty"),
    ],
)
def test_what_is_no_layer_is_refused(arguments, options, message):
    with pytest.raises(InputError, match=message):
        WiredLayer(*arguments, **options)
