"""A script that serves one libngspice to its parent: ``worker.py LIBRARY DESCRIPTOR``.

The parent sends a netlist, then requests: commands to run, the names of vectors to return, a time
at which to pause or None, and the first row wanted. Each reply is what ngspice complained of, and
the vectors as columns, or None if one is missing. A run's vectors last until a request that does
not ``resume``.
"""

import logging
import os
import re
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import numpy as np
from numpy.typing import NDArray
from PySpice.Spice.NgSpice.Shared import NgSpiceShared, ffi

_PAUSED = re.compile(r"(\d+) *: condition met")
_PAUSE_NOTES = re.compile(
    r"condition met|pause requested|simulation interrupted|command 'stop'|bkpt:"
)


class Simulator(NgSpiceShared):
    """Keeps ngspice's complaints for the parent, since PySpice takes harmless notes for errors."""

    NUMBER_OF_EXEC_CALLS_TO_RELEASE_MEMORY = 1000  # ngspice keeps a history of its commands

    def __init__(self, library: str) -> None:
        self.LIBRARY_PATH = library.replace("{", "{{").replace("}", "}}")
        self.complaints: list[str] = []
        super().__init__()

    def send_char(self, message: str, ngspice_id: int) -> int:
        stream, _, line = message.partition(" ")
        if stream == "stderr":
            self.complaints.append(line.strip())
        return 0

    def perform(self, commands: list[str], until: float | None) -> None:
        """Runs ``commands``, and pauses a transient at its first step past ``until`` seconds."""
        # ngspice makes a breakpoint of the time in the first condition, which would add steps.
        pause = [] if until is None else [f"stop when time > 0 when time > {until:.9g}"]
        for command in pause + commands:
            with suppress(NameError):
                self.exec_command(command)
        if pause:
            # By its number, since `delete all` would take the netlist's `.save` cards with it.
            if met := _PAUSED.search("\n".join(self.complaints)):
                self.exec_command(f"delete {met[1]}")
            self.complaints = [line for line in self.complaints if not _PAUSE_NOTES.search(line)]

    def columns(self, names: list[str], since: int) -> NDArray[np.float64] | None:
        """Vectors of the last run from row ``since``, copied straight from ngspice's memory."""
        columns = []
        for name in names:
            vector = self._ngspice_shared.ngGet_Vec_Info(name.encode())
            if vector == ffi.NULL or not vector.v_length:
                return None
            columns.append(np.frombuffer(ffi.buffer(vector.v_realdata, 8 * vector.v_length)))
        return np.column_stack([column[since:] for column in columns])


def serve(simulator: Simulator, parent: Connection) -> None:
    simulator.complaints.clear()
    with suppress(NameError):  # the base of all PySpice's errors
        simulator.load_circuit(parent.recv())
    while True:
        commands, names, until, since = parent.recv()
        if "resume" not in commands:
            simulator.destroy()
        simulator.perform(commands, until)
        columns = simulator.columns(names, since)
        parent.send((simulator.complaints, columns))
        simulator.complaints.clear()


def follow_parent() -> None:
    """Ends this process when the parent's end of standard input closes, however it died."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    logging.disable()
    threading.Thread(target=follow_parent, daemon=True).start()
    try:
        simulator = Simulator(sys.argv[1])
    except OSError:
        sys.exit(os.EX_UNAVAILABLE)
    serve(simulator, Connection(int(sys.argv[2])))
