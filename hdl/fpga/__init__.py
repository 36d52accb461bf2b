"""Synthesis, placing and routing, by the YoWASP builds of Yosys and nextpnr."""
