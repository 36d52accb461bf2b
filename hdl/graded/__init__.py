"""The graded array: Euler steps in fixed point, on multipliers and block RAM."""
