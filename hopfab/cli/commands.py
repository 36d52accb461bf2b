"""The commands."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hopfab
from hopfab.arguments import as_network
from hopfab.cli import answers, options
from hopfab.cli.options import FILE, PATH, given
from hopfab.cli.running import Answer, Commands, answering, refuse
from hopfab.golden.errors import InputError
from hopfab.toolchain import ToolError, program

if TYPE_CHECKING:
    from hopfab.golden.network import Network
    from hopfab.golden.rules.widths import Trial


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="hopfab")
def main() -> None:
    """Compile memories into Hopfield hardware, digital and analog, and check it.

    Start with `hopfab build PATTERNS -o DIR`. The exit status is 0 when done, 1 if a check failed,
    and 2 for bad input or a missing tool.
    """


@main.command()
@click.argument("patterns", nargs=-1, required=True, type=PATH)
@options.to_folder
@options.learning
@options.name
@options.core
@options.probes
@options.seed
@answering
@options.circuit
def build(patterns: tuple[Path, ...], output: Path, **rest: Any) -> Answer:
    """From patterns to verified Verilog and SPICE, with a report.

    PATTERNS are images, tables or folders of them; or one saved network, such as `solve -o` makes
    of a problem.
    """
    from hopfab.golden.network.archive import is_network

    learning = given(**{name: rest.pop(name) for name in options.LEARNING})
    if len(patterns) > 1 or not (patterns[0].suffix.lower() == ".npz" or is_network(patterns[0])):
        network, stored = _store(patterns, seed=rest["seed"], **learning)
    elif learning:
        raise InputError(
            f"{patterns[0]} is a saved network, so it takes no --{next(iter(learning))}"
        )
    else:
        network = as_network(patterns[0])
        stored = answers.of_network(network)
    built = hopfab.build(network, output, **rest)
    return answers.together(stored, answers.of_files(built.files), answers.of_verdict(built))


@main.command()
@click.argument("patterns", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="NET", help="The .npz to write.  [default: --onto's]"
)
@click.option("--onto", type=PATH, metavar="NET", help="Add to this network, by its own rule.")
@options.learning
@options.seed
@answering
def store(patterns: tuple[Path, ...], output: Path | None, **rest: Any) -> Answer:
    """Store patterns in a network.

    PATTERNS are images, tables or folders of them.
    """
    from hopfab.golden.network.archive import check_replaceable

    output = output or rest["onto"]
    if output is None:
        raise InputError("Name the network to write with -o, or the one to add to with --onto")
    check_replaceable(output)
    network, stored = _store(patterns, **given(**rest))
    network.save(output)
    return answers.together(stored, answers.of_files([output]))


def _store(patterns: tuple[Path, ...], **settings: Any) -> tuple["Network", Answer]:
    """The network, and what to say of it and of the widths that were tried for it."""
    trials: list[Trial] = []
    network = hopfab.store(patterns, on_trial=trials.append, **settings)
    tried = Answer({"tried": list(map(asdict, trials))} if trials else {}, [])
    return network, answers.together(answers.of_network(network), tried)


@main.command("import")
@click.argument("weights", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="NET", help="The .npz to write.")
@click.option("--bias", type=PATH, help="One value for each unit.")
@click.option("--patterns", type=PATH, help="The states that it is meant to hold.")
@click.option("--unit", type=click.Choice(["threshold", "atan", "tanh"]), default="threshold")
@options.bits
@options.gain
@options.level
@answering
def import_(weights: Path, output: Path, **rest: Any) -> Answer:
    """Make a network of your own weights.

    In the table WEIGHTS, row i feeds unit i. For threshold units, whole numbers are kept as they
    are, and others are scaled and rounded to --bits. Graded units take any, with R = C = 1.
    """
    network = hopfab.import_weights(weights, **rest)
    network.save(output)
    return answers.together(answers.of_network(network), answers.of_files([output]))


@main.command()
@options.network
@click.argument("probes", nargs=-1, required=True, type=PATH)
@click.option("--on", type=click.Choice(["golden", "rtl", "spice", "mixed"]), default="golden")
@click.option("--update", type=click.Choice(["async", "sync"]), help="[default: async]")
@click.option(
    "--limit", type=int, help="The most steps, or time constants, for a probe.  [default: 256]"
)
@click.option(
    "--temperature", type=float, help="Make the units stochastic, at this τ in units of a weight."
)
@options.seed
@click.option("--held", type=PATH, help="Rows with a 1 for each unit that keeps its value.")
@click.option("--release", is_flag=True, help="Let the known units of a partial probe move too.")
@click.option("--vcd", type=PATH, help="Save the core's waveforms.")
@click.option("--plot", type=PATH, help="On mixed, draw the first probe's signals in this PNG.")
@options.core
@options.simulator
@options.verilog
@click.option("--load", is_flag=True, help="Write the network over the core's bus first.")
@answering
@options.circuit
def recall(
    net: Path, probes: tuple[Path, ...], held: Path | None, release: bool, **rest: Any
) -> Answer:
    """Run probes on the golden model, the core, the circuit, or that with its controller.

    A probe may have unknown entries, ? or an empty cell. Its known units are then held.
    """
    from hopfab.readers import read_probes

    network = as_network(net)
    rows = read_probes(probes, network)
    result = hopfab.recall(network, rows, held=held or not release, **given(**rest))
    return answers.of_recall(result, rows)


@main.command()
@options.network
@options.to_folder
@options.name
@options.core
@click.option("--mixed", is_flag=True, help="Write the analog array's controller and front end.")
@answering
@options.circuit
def verilog(net: Path, output: Path, **rest: Any) -> Answer:
    """Write the core, its testbench, its C header and any load image."""
    return answers.of_files(hopfab.verilog(net, output, **rest))


@main.command()
@options.network
@options.to_folder
@options.name
@answering
@options.circuit
def spice(net: Path, output: Path, **rest: Any) -> Answer:
    """Write the subcircuit, a deck that runs it, and its parts list."""
    return answers.of_files(hopfab.spice(net, output, **rest))


@main.command()
@options.network
@click.option(
    "--on",
    type=click.Choice(["rtl", "spice", "mixed"]),
    multiple=True,
    help="[default: rtl and spice]",
)
@options.probes
@options.verilog
@click.option("--subckt", type=FILE, help="Run this edited or extracted subcircuit.")
@click.option("--name", help="Of the module and the subcircuit.  [default: as in the file]")
@options.core
@options.simulator
@click.option("--cycle-exact", is_flag=True, help="--verilog must also keep the core's timing.")
@click.option("--junit", type=PATH, help="Write the verdict here as JUnit XML.")
@click.option("--evidence", type=PATH, default=".", help="Where a mismatch leaves its folder.")
@options.seed
@options.scheduler
@answering
@options.circuit
def verify(net: Path, on: tuple[str, ...], **rest: Any) -> Answer:
    """Check the core and the circuit against the golden model."""
    return answers.of_verdict(hopfab.verify(net, on or None, **rest))


@main.command()
@options.network
@click.option("--device", default="ecp5-85f", help="ecp5-85f, ecp5-45f, ecp5-25f, hx8k or up5k.")
@options.core
@options.seed
@answering
def fit(net: Path, **rest: Any) -> Answer:
    """Synthesise, place and route the core; tell its area and speed."""
    return answers.of_fit(hopfab.fit(net, **rest))


@main.command(context_settings={"allow_interspersed_args": False})
@click.argument("name", type=click.Choice(["iverilog", "vvp", "verilator", "ngspice"]))
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def tool(name: str, arguments: tuple[str, ...]) -> None:
    """Run one of the simulators, whether it is the system's or hopfab has to install it."""
    try:
        path = program(name)
    except ToolError as error:
        refuse(str(error))
    os.execv(path, [str(path), *arguments])
