"""The control registers. This one description yields the logic, the C header and the manual."""

import enum
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from amaranth import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from hopfab.golden.limits import MAX_STEPS
from hopfab.golden.schedule import Schedule
from hopfab.hdl.axi import WORD, access_signature

MAGIC = int.from_bytes(b"HOPF", "big")


class Access(enum.StrEnum):
    STATUS = "read"
    SETTING = "read, write"
    COUNTER = "counter"
    """It wraps round, and a write sets it."""


@dataclass(frozen=True)
class Field:
    name: str
    width: int
    doc: str
    reset: int = 0


@dataclass(frozen=True)
class Register:
    """One word on the bus. Its fields fill it from bit 0 up, and the bits above them read as 0."""

    name: str
    access: Access
    fields: tuple[Field, ...]

    @property
    def offset(self) -> int:
        """Its address, in bytes."""
        return 4 * (*REGISTERS, DROPPED, SEED).index(self)

    @cached_property
    def layout(self) -> data.StructLayout:
        return data.StructLayout({field.name: field.width for field in self.fields})

    def word(self, **values: int) -> int:
        """The register with these fields, and the others as after a reset."""
        resets = {field.name: field.reset for field in self.fields}
        return self.layout.const(resets | values).as_bits()


ID = Register("id", Access.STATUS, (Field("magic", WORD, f"0x{MAGIC:08X}, which spells HOPF"),))
SHAPE = Register(
    "shape",
    Access.STATUS,
    (
        Field("units", 16, "The number of units"),
        Field("bits", 5, "The width of a weight"),
        Field("bias_bits", 6, "The width of a bias"),
        Field("learn", 1, "1 if the core can learn"),
    ),
)
LAYOUT = Register(
    "layout",
    Access.STATUS,
    (Field("digest", WORD, "The same in all cores that take the same load images"),),
)
MODE = Register(
    "mode",
    Access.SETTING,
    (Field("synchronous", 1, "1 to update threshold units all at once, 0 to sweep them in order"),),
)
LIMIT = Register(
    "limit",
    Access.SETTING,
    (
        Field(
            "steps",
            MAX_STEPS.bit_length(),
            "The most steps of a recall, or time constants if it is graded; 0 acts as 1",
            reset=Schedule().limit,
        ),
    ),
)
STEPS = Register(
    "steps",
    Access.STATUS,
    (Field("count", MAX_STEPS.bit_length(), "How many of those the latest recall took"),),
)
RECALLS = Register("recalls", Access.COUNTER, (Field("count", WORD, "Recalls that have ended"),))
UNSETTLED = Register(
    "unsettled",
    Access.COUNTER,
    (Field("count", WORD, "Recalls that have ended in a cycle or at the limit"),),
)

REGISTERS = (ID, SHAPE, LAYOUT, MODE, LIMIT, STEPS, RECALLS, UNSETTLED)
"""Those that every core has."""

DROPPED = Register(
    "dropped", Access.COUNTER, (Field("count", WORD, "Patterns to learn that found no free slot"),)
)
SEED = Register(
    "seed", Access.COUNTER, (Field("value", WORD, "Fixes the next run's noise; each run adds 1"),)
)


def manual_table() -> str:
    """The table in the manual, as Markdown."""
    lines = ["| Offset | Register | Access | Bits | Field | Reset | Meaning |", "|---" * 7 + "|"]
    for register in REGISTERS:
        head = f"0x{register.offset:02X} | `{register.name}` | {register.access}"
        for field in register.fields:
            low = register.layout[field.name].offset
            bits = f"{low + field.width - 1}:{low}" if field.width > 1 else low
            reset = "" if register in (ID, SHAPE, LAYOUT) else field.reset
            lines.append(f"| {head} | {bits} | `{field.name}` | {reset} | {field.doc} |")
            head = "| |"
    return "\n".join(lines)


class RegisterFile(wiring.Component):
    """The registers' logic. An access is answered in the clock in which it is made.

    Members
    -------
    access : In(access)
    allowed : Out(1)
        The address is a register's, and if this is a write, one that can be written.

    And one for each register, under its name: a status comes in, a setting goes out, and a counter
    takes a pulse. ``counts`` has the counters' values.
    """

    def __init__(self, registers: tuple[Register, ...], *, address_width: int) -> None:
        self._registers = registers
        members = {"access": In(access_signature(address_width)), "allowed": Out(1)}
        for register in registers:
            members[register.name] = {
                Access.STATUS: In(register.layout),
                Access.SETTING: Out(
                    register.layout, init=register.layout.from_bits(register.word())
                ),
                Access.COUNTER: In(1),
            }[register.access]
        super().__init__(members)
        self.counts = {
            register: Signal(register.layout.size, name=f"{register.name}_count")
            for register in registers
            if register.access is Access.COUNTER
        }

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        access = self.access
        m.d.comb += access.ready.eq(access.valid)

        values = {register: getattr(self, register.name) for register in self._registers}
        for register, count in self.counts.items():
            with m.If(values[register]):
                m.d.sync += count.eq(count + 1)
            values[register] = count

        with m.Switch(access.address):
            for register, value in values.items():
                with m.Case(register.offset // 4):
                    m.d.comb += access.rdata.eq(value)
                    if register.access is Access.STATUS:
                        m.d.comb += self.allowed.eq(~access.write)
                    else:
                        m.d.comb += self.allowed.eq(1)
                        with m.If(access.valid & access.write):
                            m.d.sync += value.eq(access.wdata)
        return m
