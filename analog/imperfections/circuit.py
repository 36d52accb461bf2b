"""One circuit as it was built: a crossbar like any other, to the netlist and the simulator."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from hopfab.analog.crossbar import Crossbar, Resistor
from hopfab.analog.imperfections.mesh import Mesh
from hopfab.analog.imperfections.parts import Parts, net_siemens
from hopfab.analog.neurons.measuring import Response
from hopfab.golden.continuous.lagging import LaggingModel
from hopfab.golden.continuous.mismatched import MismatchedModel
from hopfab.golden.fixed import Reals

_FLOATING = 1e-12  # the load of a capacitor that has lost all its resistors


@dataclass(frozen=True, eq=False, kw_only=True)
class ImperfectCrossbar(Crossbar):
    """Its ``model`` and its netlist both follow ``parts``. The other values are the design's."""

    model: MismatchedModel
    parts: Parts
    cell_weights: Reals  # the array as its wires leave it, in the model's units

    @classmethod
    def built(cls, design: Crossbar, parts: Parts) -> Self:
        """Kirchhoff's current law at each capacitor, in the design's time and potential."""
        cells, between = Mesh(parts).reduced()
        ohms = design.scale.tau / design.farads  # the load that every capacitor should have
        loads = cells.sum(axis=1) + parts.leak_siemens
        loads += 0 if between is None else between.sum(axis=1)
        cell_weights = cells * (ohms * design.scale.supply / design.potential_volts)
        drives = net_siemens(cell_weights)
        values = {field.name: getattr(design, field.name) for field in fields(Crossbar)}
        values["model"] = MismatchedModel(
            weights=np.ascontiguousarray(drives[:, :-1]),
            bias=drives[:, -1],
            gain=design.model.gain,
            transfer=design.model.transfer,
            resistance=1 / (ohms * loads).clip(min=_FLOATING),
            gain_ratios=parts.gain_ratios,
            offsets=parts.offset_volts / design.potential_volts,
            crosstalk=None if between is None else ohms * between,
        )
        return cls(**values, parts=parts, cell_weights=cell_weights)

    def _lagging(self, response: Response) -> LaggingModel:
        model, cells = self.model, self.cell_weights[:, :-2]
        crosstalk = 0 if model.crosstalk is None else model.crosstalk
        return replace(
            super()._lagging(response),
            feeds=np.hstack([cells[:, ::2], cells[:, 1::2]]),
            leaks=crosstalk - np.eye(self.units) / model.resistance,
            gain_ratios=model.gain_ratios,
            offsets=model.offsets,
        )

    def resistors(self, unit: int) -> Iterator[Resistor]:
        if leak := self.parts.leak_siemens[unit]:
            yield f"leak{unit}", "0", f"cap{unit}", leak
        yield from self._rows[unit]

    def gain_and_offset(self, unit: int) -> tuple[float, float]:
        return self.gain * self.parts.gain_ratios[unit], self.parts.offset_volts[unit]

    @cached_property
    def _rows(self) -> list[list[Resistor]]:
        return Mesh(self.parts).resistors()
