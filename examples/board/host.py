"""Recalls probes on the board."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import serial

import hopfab
from hopfab.api.recalling import starts
from hopfab.cli import answers
from hopfab.cli.running import Answer, answering
from hopfab.golden.outcome import Recall
from hopfab.golden.schedule import Schedule, Update
from hopfab.hdl.driver import settings
from hopfab.hdl.registers import LAYOUT, SHAPE, STEPS
from hopfab.readers import Source, read_probes

from .link import Link
from .protocol import BAUD


class Board:
    """A board whose core has the layout for ``network``."""

    def __init__(self, link: Link, network: hopfab.BinaryNetwork) -> None:
        self._link, self._driver = link, hopfab.driver(network)
        plan = self._driver.plan
        layout, shape = link.read([LAYOUT.offset, SHAPE.offset])
        if layout != plan.layout:
            raise hopfab.InputError(
                f"The board has {_described(shape)}, and the network needs "
                f"{_described(plan.shape)}. Build a bitstream for it"
            )

    def load(self) -> None:
        """Writes the network, and checks that it arrived."""
        self._link.write(self._driver.plan.image_addresses, self._driver.image())
        if not self.holds_network():
            raise hopfab.ToolError("The network did not read back as it was written")

    def holds_network(self) -> bool:
        """Reads every weight and bias back."""
        return self._link.read(self._driver.plan.image_addresses) == self._driver.image().tolist()

    def recall(self, probes: Source, update: Update = "async") -> Recall:
        """As `hopfab.recall`: a probe that has unknown units keeps its known ones."""
        words = settings(Schedule(update=update))
        self._link.write([register.offset for register in words], words.values())

        states, held = starts(self._driver.network, probes)
        beats, steps = [], []
        for packet in self._driver.packets(states, held):
            beats.append(self._link.probe(packet, hold=held is not None))
            steps += self._link.read([STEPS.offset])
        return replace(self._driver.results(np.array(beats)), steps=np.array(steps))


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
        return answers.of_recall(board.recall(rows, update), rows)


if __name__ == "__main__":
    main()
