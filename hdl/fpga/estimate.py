"""A core's area, foreseen without synthesis, so that what cannot fit is told at once."""

from dataclasses import dataclass, field
from functools import singledispatch

from hopfab.golden.stochastic.dynamics import REPLICAS
from hopfab.golden.stochastic.noise import MAGNITUDE_BITS, magnitudes
from hopfab.hdl.arithmetic import count_latency
from hopfab.hdl.axi import WORD
from hopfab.hdl.binary.columns import LONGEST_REGISTER_RING
from hopfab.hdl.binary.plan import ROWS, BinaryPlan
from hopfab.hdl.dense.plan import DensePlan
from hopfab.hdl.fpga.devices import Device, Family
from hopfab.hdl.graded.plan import GradedPlan
from hopfab.hdl.plan import Plan
from hopfab.hdl.stochastic.plan import StochasticPlan
from hopfab.hdl.wired.plan import PipelinePlan, WiredPlan

_SHALLOW = 32  # rows, up to which a memory is kept in LUTs where they can be RAM
_FEW_BITS = 32  # in one word's place of every row, up to which it is kept in flip-flops


@dataclass(frozen=True)
class Estimate:
    """Block RAMs and multipliers as Yosys maps them; and logic cells, to within about a tenth."""

    cells: int
    brams: int
    dsps: int = 0

    def fits(self, device: Device, room: float = 1) -> bool:
        logic = self.cells * room <= device.luts
        return logic and self.brams <= device.rams and self.dsps <= device.dsps


@dataclass(frozen=True)
class _Ram:
    depth: int
    width: int
    words: int = 1  # that can be written apart
    read_ports: int = 1


@dataclass
class _Parts:
    luts: int
    ffs: int
    rams: list[_Ram]
    products: list[tuple[int, int]] = field(default_factory=list)


def estimate(plan: Plan, family: Family) -> Estimate:
    parts = _parts(plan)
    luts, ffs, brams = parts.luts, parts.ffs, 0
    for ram in parts.rams:
        if family.lut_ram and ram.depth <= _SHALLOW:
            luts += 6 * ram.read_ports * -(-ram.depth // 16) * ram.words * -(-ram.width // 4)
        elif ram.depth * ram.width <= _FEW_BITS:
            bits = ram.depth * ram.width * ram.words
            luts, ffs = luts + bits * 2 // 3, ffs + bits
        else:
            brams += _blocks(family, ram)
    dsps = sum(-(-a // family.dsp_width) * -(-b // family.dsp_width) for a, b in parts.products)
    # Where the two share cells, a flip-flop that follows no LUT of its own takes a whole one.
    return Estimate(max(luts + ffs * 5 // 6 * family.shared_cells, ffs), brams, dsps)


@singledispatch
def _parts(plan: Plan) -> _Parts:
    raise NotImplementedError(type(plan))


@_parts.register
def _binary(plan: BinaryPlan) -> _Parts:
    units, lanes = plan.units, plan.lanes
    lane_bits = plan.sum_bits if plan.tables else plan.field_bits
    parts = _Parts(
        luts=750 + 14 * units + lanes * (2 * lane_bits + 3 * plan.bits + plan.bias_bits),
        ffs=450 + 13 * units + lanes * 2 * (plan.bits + plan.bias_bits),
        rams=[
            _Ram(units * plan.passes, plan.per_word * plan.bits, lanes // plan.per_word),
            _Ram(plan.passes, plan.bias_bits, lanes),
        ],
    )
    if plan.learn:
        parts.luts += 150 + 2 * units
    if plan.tables:
        parts.rams.append(_Ram(plan.groups * ROWS, lanes * plan.sum_bits, plan.passes, 2))
        parts.luts += units * (plan.sum_bits + 1 + plan.field_bits)
        parts.ffs += units * (2 * plan.sum_bits + 3 + plan.field_bits)
    elif plan.passes <= LONGEST_REGISTER_RING:
        parts.ffs += units * plan.field_bits
    else:
        parts.rams.append(_Ram(plan.passes, lanes * plan.field_bits))
    return parts


@_parts.register
def _stochastic(plan: StochasticPlan) -> _Parts:
    units, bits, samples = plan.units, plan.field_bits, plan.samples
    return _Parts(
        luts=1200 + units * (12 + 4 * bits + 3 * plan.bits + plan.bias_bits) + 90 * samples,
        ffs=1000 + units * (32 + (REPLICAS + 3) * bits + 3 * plan.bits) + 90 * samples,
        rams=[
            _Ram(units, plan.per_word * plan.bits, plan.lanes // plan.per_word),
            _Ram(1, plan.bias_bits, plan.lanes),
            *[_Ram(magnitudes().size, MAGNITUDE_BITS)] * samples,
        ],
        products=[(MAGNITUDE_BITS, plan.temperature_bits)] * samples,
    )


@_parts.register
def _dense(plan: DensePlan) -> _Parts:
    units, lanes = plan.units, plan.lanes
    return _Parts(
        luts=600 + units * (8 + plan.field_bits + 7 * lanes) + 150 * plan.learn,
        ffs=550 + units * (10 + count_latency(units) + plan.field_bits + 3 * lanes),
        rams=[_Ram(plan.rows, min(units, WORD), lanes * plan.beats), _Ram(plan.rows, 1, lanes)],
    )


@_parts.register
def _graded(plan: GradedPlan) -> _Parts:
    blend = plan.formats.blend_bits
    return _Parts(
        luts=1500 + plan.units + plan.lanes * (plan.sum_bits + plan.field_bits + 2 * plan.bits),
        ffs=1300 + plan.units + plan.lanes * (2 * plan.sum_bits + plan.field_bits + plan.bits),
        rams=[
            _Ram(plan.rows, plan.bits, plan.lanes),
            _Ram(plan.units, plan.bias_bits),
            _Ram(plan.units, plan.potential_bits),
            *[_Ram(plan.units, plan.output_bits)] * 2,
            _Ram(plan.segments, plan.output_bits + blend),
            _Ram(plan.starts, plan.bias_bits),
        ],
        products=[(plan.bits, plan.output_bits)] * plan.lanes + [(blend, blend)],
    )


@_parts.register
def _wired_memory(plan: WiredPlan) -> _Parts:
    return _Parts(luts=400 + 8 * plan.units + plan.luts * 9 // 8, ffs=300 + 4 * plan.units, rams=[])


@_parts.register
def _wired_layers(plan: PipelinePlan) -> _Parts:
    probe, result = (slots.count * slots.width for slots in (plan.probe, plan.result))
    return _Parts(
        luts=100 + 3 * plan.units + result + plan.luts,
        ffs=150 + probe + result + plan.ffs,
        rams=[_Ram(plan.queue, result)],
    )


def _blocks(family: Family, ram: _Ram) -> int:
    """The fewest block RAMs for one memory. Each word is padded to whole write enables."""
    counts = []
    for rows, bits in family.ram_shapes:
        enabled = family.enable_width if bits >= family.masked_from else bits
        padded = ram.words * -(-ram.width // enabled) * enabled
        copies = 1 if bits <= family.dual_port_width else ram.read_ports
        counts.append(copies * -(-(padded * -(-ram.depth // rows)) // bits))
    return min(counts)
