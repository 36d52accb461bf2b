"""A core's area, foreseen without synthesis, so that what cannot fit is told at once."""

from dataclasses import dataclass

from hopfab.hdl.binary.columns import LONGEST_REGISTER_RING
from hopfab.hdl.binary.plan import GROUP, BinaryPlan
from hopfab.hdl.fpga.devices import Device, Family

_SHALLOW = 32  # rows, up to which an ECP5 keeps a memory in its LUTs
_FEW_BITS = 128  # up to which any part keeps a memory in flip-flops


@dataclass(frozen=True)
class Estimate:
    """Block RAMs, counted as Yosys maps them; and logic cells, to within about a tenth."""

    cells: int
    brams: int

    def share(self, device: Device) -> float:
        """Of the device, by whichever runs out first."""
        return max(self.cells / device.luts, self.brams / device.rams)


def estimate(plan: BinaryPlan, family: Family) -> Estimate:
    # Each memory: its depth, its width, the width of one write, and its read ports.
    memories = [
        (plan.units * plan.passes, plan.lanes * plan.bits, plan.per_word * plan.bits, 1),
        (plan.passes, plan.lanes * plan.bias_bits, plan.bias_bits, 1),
    ]
    lane_bits = plan.sum_bits if plan.tables else plan.field_bits
    luts = 750 + 11 * plan.units + plan.lanes * (2 * lane_bits + 3 * plan.bits + plan.bias_bits)
    luts += plan.learn * (150 + 2 * plan.units)
    ffs = 450 + 13 * plan.units + plan.lanes * 2 * (plan.bits + plan.bias_bits)
    if plan.tables or plan.passes <= LONGEST_REGISTER_RING:
        ffs += plan.units * plan.field_bits
    else:
        word = plan.lanes * plan.field_bits
        memories.append((plan.passes, word, word, 1))
    if plan.tables:
        word = plan.lanes * plan.sum_bits
        memories.append((plan.groups * 2**GROUP, plan.passes * word, word, 2))
        luts += plan.units * (plan.sum_bits + 1 + plan.field_bits)
        ffs += plan.units * (2 * plan.sum_bits + 3)

    brams = 0
    for depth, width, written, ports in memories:
        if family.lut_ram and depth <= _SHALLOW:
            luts += 6 * ports * -(-depth // 16) * (width // written) * -(-written // 4)
        elif depth * written <= _FEW_BITS // 4:
            luts, ffs = luts + depth * width * 2 // 3, ffs + depth * width
        else:
            brams += _blocks(family, depth, width, written, ports)
    # Where the two share cells, a flip-flop that follows no LUT of its own takes a whole one.
    return Estimate(luts + ffs * 5 // 6 * family.shared_cells, brams)


def _blocks(family: Family, depth: int, width: int, written: int, ports: int) -> int:
    """The fewest block RAMs for one memory. Each write is padded to whole write enables."""
    counts = []
    for rows, bits in family.ram_shapes:
        enabled = family.enable_width if bits >= family.masked_from else bits
        padded = width // written * -(-written // enabled) * enabled
        copies = 1 if bits <= family.dual_port_width else ports
        counts.append(copies * -(-(padded * -(-depth // rows)) // bits))
    return min(counts)
