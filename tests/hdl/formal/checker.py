"""Makes one and-inverter graph of a core's Verilog and its harness, and puts questions to ABC."""

import re
from itertools import islice
from pathlib import Path

from hopfab.toolchain import program, run

FREE = None
"""For a forced register: any value, anew in every clock."""

_PATIENCE = 600  # seconds, after which ABC gives up and the test fails

# Whatever the Verilog leaves undefined becomes a free input.
_SCRIPT = """
read_verilog core.v; hierarchy -top hopfield; proc -norom; flatten
memory_collect; memory_map; expose {taps}
read_rtlil harness.il; hierarchy -check -top harness; proc -norom; flatten
setundef -undriven -anyseq; opt_expr -keepdc; wreduce -keepdc; opt_clean -purge
techmap; aigmap; setundef -anyseq; write_aiger -zinit model.aig
"""


class Model:
    """In each question, ``given`` names claims to take as true, and ``forced`` maps hooked
    registers to a constant or to `FREE`."""

    def __init__(self, harness, verilog: str, folder: Path):
        self._folder = folder
        self.claims = {name for name, kind in harness.outputs if kind == "fails"}
        taps = " ".join(f"w:core.{re.sub(r'[][]', '?', path)}" for path in harness.taps)
        (folder / "core.v").write_text(_with_named_rams(verilog))
        (folder / "harness.il").write_text(harness.rtlil())
        (folder / "model.ys").write_text(_SCRIPT.format(taps=taps))
        run([program("yosys"), "-q", "model.ys"], folder, what="Yosys")

        # In AIGER, a line for each latch's next value and for each output comes before the gates.
        header, rest = (folder / "model.aig").read_bytes().split(b"\n", 1)
        self._size, self._inputs, latches, outputs, self._gates = map(int, header.split()[1:6])
        *lines, self._graph = rest.split(b"\n", latches + outputs)
        literals = map(int, lines)
        self._latches = list(islice(literals, latches))
        self._outputs = {key: list(islice(literals, len(v))) for key, v in harness.outputs.items()}

    def pdr(self, claim, given=(), forced=None) -> bool:
        """Whether property-directed reachability proves it. Registers come in as it needs them."""
        commands = f"dc2; pdr -t -T {_PATIENCE}"
        return "Property proved" in self._ask((claim, "fails"), commands, given, forced)

    def induction(self, claim, given, clocks: int) -> bool:
        """Whether it holds for ``clocks`` from power-up, and after any as many in which it held."""
        commands = f"dc2; bmc3 -F {clocks} -T {_PATIENCE}; ind -F {clocks}"
        said = self._ask((claim, "fails"), commands, given)
        return f"No output asserted in {clocks} frames" in said and "are equivalent" in said

    def reaches(self, claim, event: str, given=(), forced=None) -> bool:
        """Whether it finds a run from power-up in which the claim ``applies``, or ``fails``."""
        return "was asserted in frame" in self._ask((claim, event), "bmc3 -F 40", given, forced)

    def _ask(self, output, commands, given, forced=None) -> str:
        latches = list(self._latches)
        for path, value in (forced or {}).items():
            bits = zip(self._outputs[path, "register"], self._outputs[path, "free"], strict=True)
            for place, (literal, free) in enumerate(bits):
                latch = literal // 2 - self._inputs - 1
                assert 0 <= latch < len(latches), f"{path} is not a register"
                latches[latch] = (free if value is FREE else value >> place & 1) ^ (literal & 1)

        constraints = [self._outputs[claim, "fails"][0] ^ 1 for claim in given]
        counts = self._size, self._inputs, len(latches), 0, self._gates, 1, len(constraints)
        lines = [
            "aig " + " ".join(map(str, counts)),
            *latches,
            *self._outputs[output],
            *constraints,
        ]
        text = "".join(f"{line}\n" for line in lines)
        (self._folder / "question.aig").write_bytes(text.encode() + self._graph)
        script = f"read question.aig; {'fold; ' if given else ''}strash; scleanup; {commands}"
        return run([program("yosys-abc"), "-s", "-c", script], self._folder, what="ABC")


def _with_named_rams(verilog):
    """Calls each memory ``NAME_ram``, for Amaranth numbers those that share a signal's name."""
    modules = verilog.split("endmodule")
    for index, module in enumerate(modules):
        for name, stem in re.findall(r"reg \[\S+\] ((\w+)\S*) \[", module):
            module = re.sub(rf"(?<![\w$]){re.escape(name)}(?= ?\[)", f"{stem}_ram", module)
        modules[index] = module
    return "endmodule".join(modules)
