"""Drives a core, in any of three simulators, from one script."""
