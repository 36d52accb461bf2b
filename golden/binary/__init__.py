"""Threshold units: recall, partial cues and learning, as the binary core must do them."""

from hopfab.golden.binary.dynamics import fill_in, learn, recall

__all__ = ["fill_in", "learn", "recall"]
