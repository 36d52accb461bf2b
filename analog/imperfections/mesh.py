"""The array as a network of resistors, and what is left of it when seen from the capacitors.

Each column is driven at its top, above row 0. Each row meets its capacitor at its left end, before
column 0. Only a crossing that has a resistor needs nodes, so a wire may span several.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hopfab.analog.crossbar import Resistor
from hopfab.analog.imperfections.parts import Parts
from hopfab.golden.fixed import Reals

Nodes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Mesh:
    """Nodes are numbered: the capacitors, the drivers, the cells' row ends, their column ends."""

    parts: Parts

    def resistors(self) -> list[list[Resistor]]:
        """For a netlist, row by row."""
        units = range(len(self.parts.cell_siemens))
        drivers = [*(f"{side}{unit}" for unit in units for side in ("out", "inv")), "vdd", "vss"]
        cells = [f"{row}_{drivers[column]}" for row, column in zip(*self._cells, strict=True)]
        nodes = [f"cap{unit}" for unit in units] + drivers
        nodes += [f"{wire}{cell}" for wire in ("row", "col") for cell in cells]
        rows: list[list[Resistor]] = [[] for _ in units]
        for kind, branches in self._branches().items():
            for row, cell, one, other, siemens in zip(
                self._cells[0], cells, *branches, strict=True
            ):
                rows[row].append((f"{kind}{cell}", nodes[one], nodes[other], siemens))
        return rows

    def reduced(self) -> tuple[Reals, Reals | None]:
        """Conductances with no node between them that draw the same currents from the capacitors.

        They are from each driver, as ``cell_siemens`` is, and with wires from each other capacitor.
        """
        cells = self.parts.cell_siemens
        if not self.parts.wire_ohms or not cells.any():
            return cells, None
        from scipy import sparse
        from scipy.sparse.linalg import splu

        units, ports = len(cells), sum(cells.shape)
        one, other, siemens = map(np.concatenate, zip(*self._branches().values(), strict=True))
        links = sparse.csc_array((np.tile(siemens, 2), (np.r_[one, other], np.r_[other, one])))
        inner = sparse.diags_array(links.sum(axis=0)[ports:]) - links[ports:, ports:]
        # Kron's reduction: the inner voltages with one capacitor at 1 V, and the ports' currents.
        factors = splu(inner.tocsc(), permc_spec="MMD_AT_PLUS_A", options={"SymmetricMode": True})
        volts = factors.solve(links[ports:, :units].toarray())
        between = (links[:ports, ports:] @ volts).T
        np.fill_diagonal(between, 0)
        return between[:, units:], between[:, :units]

    @cached_property
    def _cells(self) -> tuple[Nodes, ...]:
        return np.nonzero(self.parts.cell_siemens)

    def _branches(self) -> dict[str, tuple[Nodes, Nodes, Reals]]:
        """For each cell: its resistor, and the pieces of row and of column that lead to it."""
        (rows, columns), cells = self._cells, self.parts.cell_siemens
        drivers, siemens = len(cells) + columns, cells[rows, columns]
        if not self.parts.wire_ohms:
            return {"w": (drivers, rows, siemens)}
        on_row, on_column = sum(cells.shape) + np.arange(2 * len(rows)).reshape(2, -1)
        return {
            "w": (on_column, on_row, siemens),
            "row": self._wire(rows, columns, on_row),
            "col": self._wire(drivers, rows, on_column),
        }

    def _wire(self, ports: Nodes, places: Nodes, nodes: Nodes) -> tuple[Nodes, Nodes, Reals]:
        """Joins each node to the one before it on its port's wire, or else to the port."""
        order = np.lexsort((places, ports))
        before = np.empty_like(order)
        before[order] = np.roll(order, 1)
        follows = (ports[before] == ports) & (places[before] < places)
        pitches = places - np.where(follows, places[before], -1)
        return np.where(follows, nodes[before], ports), nodes, 1 / (self.parts.wire_ohms * pitches)
