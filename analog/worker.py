"""A script that serves one libngspice to its parent: ``worker.py LIBRARY DESCRIPTOR``.

The parent sends a netlist, then requests: commands to run, and the names of vectors to return.
Each reply is what ngspice complained of, and the vectors as columns, or None if one is missing.
"""

import logging
import os
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import numpy as np
from numpy.typing import NDArray
from PySpice.Spice.NgSpice.Shared import NgSpiceShared, ffi


class Simulator(NgSpiceShared):
    """Keeps ngspice's complaints for the parent, since PySpice takes harmless notes for errors."""

    def __init__(self, library: str) -> None:
        self.LIBRARY_PATH = library.replace("{", "{{").replace("}", "}}")
        self.complaints: list[str] = []
        super().__init__()

    def send_char(self, message: str, ngspice_id: int) -> int:
        stream, _, line = message.partition(" ")
        if stream == "stderr":
            self.complaints.append(line.strip())
        return 0

    def columns(self, names: list[str]) -> NDArray[np.float64] | None:
        """Vectors of the last run, copied straight from ngspice's memory."""
        columns = []
        for name in names:
            vector = self._ngspice_shared.ngGet_Vec_Info(name.encode())
            if vector == ffi.NULL or not vector.v_length:
                return None
            columns.append(np.frombuffer(ffi.buffer(vector.v_realdata, 8 * vector.v_length)))
        return np.column_stack(columns)


def serve(simulator: Simulator, parent: Connection) -> None:
    simulator.complaints.clear()
    with suppress(NameError):  # the base of all PySpice's errors
        simulator.load_circuit(parent.recv())
    while True:
        commands, names = parent.recv()
        for command in commands:
            with suppress(NameError):
                simulator.exec_command(command)
        columns = simulator.columns(names)
        parent.send((simulator.complaints, columns))
        simulator.destroy()
        simulator.complaints.clear()


def follow_parent() -> None:
    """Ends this process when the parent's end of standard input closes, however it died."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    logging.disable()
    threading.Thread(target=follow_parent, daemon=True).start()
    serve(Simulator(sys.argv[1]), Connection(int(sys.argv[2])))
