"""Runs what a report shows."""
