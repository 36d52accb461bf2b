"""Recalls probes on the board."""

from pathlib import Path

import click
import numpy as np
import serial

import hopfab
from hopfab.cli import answers
from hopfab.cli.running import Answer, answering
from hopfab.golden.binary import Schedule, Update, fill_in
from hopfab.golden.outcome import Recall
from hopfab.golden.patterns import UNKNOWN, States
from hopfab.hdl.axi import Trailer
from hopfab.hdl.binary import driver
from hopfab.hdl.binary.core import shape_word
from hopfab.hdl.binary.image import Image
from hopfab.hdl.binary.plan import Plan
from hopfab.hdl.registers import SHAPE, STEPS
from hopfab.readers import read_probes

from .link import Link
from .protocol import BAUD


class Board:
    """A board whose core has the shape for ``network``."""

    def __init__(self, link: Link, network: hopfab.BinaryNetwork) -> None:
        plan = Plan.of(network)
        self._link, self._network = link, network
        self._image = Image.of(plan, network.weights, network.bias)
        (shape,) = link.read([SHAPE.offset])
        if shape != shape_word(plan):
            raise hopfab.InputError(
                f"The board has {_described(shape)}, and the network needs "
                f"{_described(shape_word(plan))}. Build a bitstream for it"
            )

    def load(self) -> None:
        """Writes the network, and checks that it arrived."""
        self._link.write(self._image.addresses, self._image.words)
        if not self.holds_network():
            raise hopfab.ToolError("The network did not read back as it was written")

    def holds_network(self) -> bool:
        """Reads every weight and bias back."""
        return self._link.read(self._image.addresses) == self._image.words.tolist()

    def recall(self, probes: States, update: Update = "async") -> Recall:
        """As `hopfab.recall`: a probe that has unknown units keeps its known ones."""
        settings = driver.settings(Schedule(update=update))
        self._link.write([register.offset for register in settings], settings.values())

        known = probes != UNKNOWN
        held = None if known.all() else known & ~known.all(axis=1, keepdims=True)
        states, trailers, steps = [], [], []
        for packet in driver.packets(fill_in(self._network, probes), held):
            *state, trailer = self._link.probe(packet, hold=held is not None)
            states.append(state)
            trailers.append(Trailer.from_bits(trailer))
            steps += self._link.read([STEPS.offset])
        return Recall(
            self._network,
            states=driver.unpack(np.array(states), self._network.units),
            codes=np.array([trailer.status for trailer in trailers], np.uint8),
            flips=np.array([trailer.flips for trailer in trailers]),
            steps=np.array(steps),
        )


def _described(word: int) -> str:
    shape = SHAPE.layout.from_bits(word % 2**SHAPE.layout.size)
    return f"{shape.units} units, {shape.bits}-bit weights and {shape.bias_bits}-bit biases"


@click.command()
@click.argument("net", type=click.Path(path_type=Path))
@click.argument("probes", type=click.Path(path_type=Path), nargs=-1, required=True)
@click.option("--port", required=True, help="The board's UART, such as /dev/ttyUSB1 or COM4.")
@click.option("--load", is_flag=True, help="Write NET to the board first.")
@click.option("--update", type=click.Choice(["async", "sync"]), default="async")
@answering
def main(net: Path, probes: tuple[Path, ...], port: str, load: bool, update: Update) -> Answer:
    """Run PROBES on a board that holds NET."""
    network = hopfab.load(net)
    rows = read_probes(probes, network)
    with serial.Serial(port, BAUD, exclusive=True) as line:
        board = Board(Link(line), network)
        if load:
            board.load()
        elif not board.holds_network():
            raise hopfab.InputError(f"The board does not hold {net}; --load writes it")
        return answers.of_recall(board.recall(rows.values, update), rows)


if __name__ == "__main__":
    main()
