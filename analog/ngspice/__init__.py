"""Runs ngspice: its library in worker processes, and the plain program."""
