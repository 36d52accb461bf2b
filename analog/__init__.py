"""RC-amplifier circuits: their design, their netlists and their simulation in ngspice."""
