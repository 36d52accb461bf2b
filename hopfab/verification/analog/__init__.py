"""Circuits against the golden model.

`circuit` draws probes by `sampling` and gives the verdict. A `trial` runs them, and `trajectory`
judges each; `annealed`, `cascade` and `mixed` adapt those two. `samples` checks imperfect circuits.
"""
