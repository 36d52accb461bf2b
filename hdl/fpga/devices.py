"""The FPGAs that a core can be fitted to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    """What the parts of one family share.

    Attributes:
        name: As in ``synth_ecp5`` and ``nextpnr-ecp5``.
        luts: The LUT4s that each kind of cell takes.
        ff, ram, dsp: How the names of those cells begin.
        dsp_width: Of a multiplier's operands.
        ram_shapes: Depth and width of each way to use a block RAM.
        dual_port_width: The widest of those with two read ports, or 0 if none has.
        enable_width: The bits that one write enable covers, in shapes from ``masked_from`` wide.
        lut_ram: Whether LUTs can serve as RAM.
        shared_cells: Whether a flip-flop takes a LUT's place.
    """

    name: str
    luts: dict[str, int]
    ff: str
    ram: str
    dsp: str
    dsp_width: int
    ram_shapes: tuple[tuple[int, int], ...]
    dual_port_width: int
    enable_width: int
    masked_from: int
    lut_ram: bool
    shared_cells: bool


ECP5 = Family(
    "ecp5",
    luts={"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
    ff="TRELLIS_FF",
    ram="DP16KD",
    dsp="MULT18X18D",
    dsp_width=18,
    ram_shapes=((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1)),
    dual_port_width=18,
    enable_width=9,
    masked_from=9,
    lut_ram=True,
    shared_cells=False,
)
ICE40 = Family(
    "ice40",
    luts={"SB_LUT4": 1},
    ff="SB_DFF",
    ram="SB_RAM40_4K",
    dsp="SB_MAC16",
    dsp_width=16,
    ram_shapes=((256, 16), (512, 8), (1024, 4), (2048, 2)),
    dual_port_width=0,
    enable_width=1,
    masked_from=16,
    lut_ram=False,
    shared_cells=True,
)


@dataclass(frozen=True)
class Device:
    """One part: its size, and the options that name it to nextpnr."""

    name: str
    family: Family
    luts: int
    rams: int
    dsps: int
    options: str


DEVICES = {
    device.name: device
    for device in (
        Device("up5k", ICE40, 5280, 30, 8, "--up5k --package sg48"),
        Device("hx8k", ICE40, 7680, 32, 0, "--hx8k --package ct256"),
        Device("ecp5-25f", ECP5, 24288, 56, 28, "--25k --speed 6 --package CABGA381"),
        Device("ecp5-45f", ECP5, 43848, 108, 72, "--45k --speed 6 --package CABGA381"),
        Device("ecp5-85f", ECP5, 83640, 208, 156, "--85k --speed 6 --package CABGA381"),
    )
}
