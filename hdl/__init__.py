"""Amaranth cores, their simulation and their export as Verilog."""
