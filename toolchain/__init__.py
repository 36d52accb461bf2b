"""Finds or installs the outside programs that hopfab runs."""
