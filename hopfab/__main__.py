"""``python -m hopfab``."""

from hopfab.cli import main

main(prog_name="hopfab")
